package okf

import (
	"fmt"
	"path"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/kioku/kioku/core/internal/order"
)

// A Problem is a departure from the specification. Its message never quotes
// the file, which may hold a secret.
type Problem struct {
	Line int
	// Error says that the bundle does not conform. Otherwise this is a warning.
	Error   bool
	Rule    string
	Message string
}

// Check returns the problems of a Markdown file, by line. file is its path in
// the bundle, and version is what the bundle declares, if anything. What takes
// more than one file to see, such as a broken link, is left to the caller, and
// so is [Doc.ConflictLine].
func Check(file string, data []byte, version string) []Problem {
	c := checker{Doc: Parse(data)}
	c.encoding(data)
	switch {
	case c.Err != nil:
		c.fail(c.Err.Line, "frontmatter", "%s", c.Err.Msg)
	case path.Base(file) == IndexFile:
		c.index(file == IndexFile)
	case path.Base(file) == LogFile:
		c.log()
	default:
		c.concept(version)
	}
	order.Sort(c.problems, func(a, b Problem) int { return a.Line - b.Line })
	return c.problems
}

type checker struct {
	*Doc
	problems []Problem
}

func (c *checker) warn(line int, rule, format string, args ...any) {
	c.problems = append(c.problems, Problem{Line: max(line, 1), Rule: rule, Message: fmt.Sprintf(format, args...)})
}

func (c *checker) fail(line int, rule, format string, args ...any) {
	c.warn(line, rule, format, args...)
	c.problems[len(c.problems)-1].Error = true
}

func (c *checker) bodyLine(l line) int { return c.BodyLine + l.number - 1 }

func (c *checker) encoding(data []byte) {
	number := 0
	for text := range strings.Lines(string(data)) {
		if number++; !utf8.ValidString(text) {
			c.warn(number, "encoding", "the file is not in UTF-8; save it as UTF-8")
			return
		}
	}
	if c.fileLine(0) > 1 {
		c.warn(1, "frontmatter", "other tools read frontmatter only at the first line; remove the blank lines above it")
	}
}

func (c *checker) index(root bool) {
	if !root && c.HasFrontmatter() {
		c.warn(1, "index", "only the root index.md may have frontmatter; remove it")
	}
	switch c.String("okf_version") {
	case "", "0.1", "0.2", "0.3":
	default:
		c.warn(c.Line("okf_version"), "index", "okf_version is not 0.1, 0.2 or 0.3, so the bundle is read as 0.3")
	}
	headed := false
	for l := range lines(c.Body) {
		if level, _ := l.heading(); level > 0 {
			headed = true
		}
		if l.fenced || !strings.HasPrefix(l.text, "* ") && !strings.HasPrefix(l.text, "- ") {
			continue
		}
		if !headed {
			c.warn(c.bodyLine(l), "index", "the entries of an index stand under headings; add one")
			headed = true
		}
		if !strings.Contains(l.text, "](") {
			c.warn(c.bodyLine(l), "index", `the entry has no link; write it as "* [Title](file.md) - description"`)
		}
	}
}

func (c *checker) log() {
	if c.HasFrontmatter() {
		c.warn(1, "log", "log.md has no frontmatter in OKF; remove it")
	}
	var previous time.Time
	for l := range lines(c.Body) {
		level, text := l.heading()
		if level != 2 {
			continue
		}
		day, err := time.Parse(time.DateOnly, text)
		if err != nil {
			c.fail(c.bodyLine(l), "log", `the heading is not a date; write it as "## YYYY-MM-DD"`)
			continue
		}
		if !previous.IsZero() && day.After(previous) {
			c.warn(c.bodyLine(l), "log", "the date is later than the one above it; put the newest first")
		}
		previous = day
	}
}
