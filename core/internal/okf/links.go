package okf

import (
	"net/url"
	"path"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kioku/kioku/core/internal/order"
)

// A Link is a reference to a file.
type Link struct {
	// Dest is the destination as written. For a Markdown link it includes any
	// #fragment; for a wiki link it is the name, without heading or label.
	Dest string
	// Line counts from 1, within the body for [Links] and within the file for
	// [Doc.PathFields].
	Line int
	// Start and End are the range of Dest in the body. They are 0 for a field.
	Start, End int
	Wiki       bool
	// Field is the key of the frontmatter that holds a path field.
	Field string
}

// Links returns, in order, the links of a Markdown body that may lead to a file
// of the bundle: inline links, images, reference definitions and [[wiki links]].
// It leaves out URLs, links within the page, and all that stands in code.
func Links(body string) []Link { return findReferences(body).links }

// isLocal reports whether dest names a file, and not a URL or its own page.
func isLocal(dest string) bool {
	if dest == "" || dest[0] == '#' || dest[0] == '?' || strings.HasPrefix(dest, "//") {
		return false
	}
	i := strings.IndexAny(dest, ":/#?")
	return i < 0 || dest[i] != ':'
}

// Resolve returns the path within the bundle that dest leads to from the file
// at fromPath. It returns false for a URL, and for anything that does not lead
// to a file or folder below the bundle's root.
func Resolve(fromPath, dest string) (target string, ok bool) {
	if !isLocal(dest) {
		return "", false
	}
	if i := strings.IndexAny(dest, "#?"); i >= 0 {
		dest = dest[:i]
	}
	for _, c := range [...]string{"(", ")", "_"} {
		dest = strings.ReplaceAll(dest, `\`+c, c)
	}
	if decoded, err := url.PathUnescape(dest); err == nil {
		dest = decoded
	}
	if strings.HasPrefix(dest, "/") {
		fromPath = ""
	}
	target = path.Join(path.Dir(fromPath), dest)
	if target == "." || target == ".." || strings.HasPrefix(target, "../") || strings.ContainsAny(target, "\\\x00") {
		return "", false
	}
	return target, true
}

// Href returns the destination of a link from one file of a bundle to another.
func Href(fromPath, toPath string) string {
	from, to := strings.Split(fromPath, "/"), strings.Split(toPath, "/")
	for len(from) > 1 && len(to) > 1 && from[0] == to[0] {
		from, to = from[1:], to[1:]
	}
	for i, name := range to {
		name = strings.ReplaceAll(url.PathEscape(name), ":", "%3A") // or it would end a scheme
		to[i] = strings.ReplaceAll(name, "&", "%26")                // or it would start an entity
	}
	return strings.Repeat("../", len(from)-1) + strings.Join(to, "/")
}

// PathFields returns the values in the frontmatter that name files, in order.
// It leaves out URLs, and resources that describe something in words.
func (d *Doc) PathFields() []Link {
	var links []Link
	add := func(field string, n *yaml.Node) {
		dest := scalar(n)
		inWords := (field == "resource" || field == "sources") &&
			(strings.Contains(dest, " ") && path.Ext(dest) != ".md" || !strings.ContainsAny(dest, "./"))
		if isLocal(dest) && !inWords {
			links = append(links, Link{Dest: dest, Line: d.fileLine(n.Line), Field: field})
		}
	}
	for _, field := range [...]string{"resource", "computation", "superseded_by"} {
		add(field, lookup(d.root, field))
	}
	for _, field := range [...]string{"sources", "executor", "attester"} {
		for _, item := range items(lookup(d.root, field)) {
			add(field, lookup(item, "resource"))
		}
	}
	order.Sort(links, func(a, b Link) int { return a.Line - b.Line })
	return links
}
