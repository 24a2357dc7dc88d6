// Package cite ties notes to the code that they are about.
//
// A reference is a file, some lines of a file, or a glob. It records hashes of
// what it covers and never the text. Hashes ignore line endings and a
// byte-order mark, so that they hold on any clone.
package cite

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/kioku/kioku/core/api"
)

// A Ref is a reference as a note's frontmatter stores it.
type Ref struct {
	// Path is a file or a glob, relative to the project's root.
	Path string `yaml:"path"`
	// Lines is "first-last", where the cited lines stood when last confirmed.
	Lines string `yaml:"lines"`
	// Hash covers the file or the lines. A reference written by hand has none.
	Hash string `yaml:"hash"`
	// Copies is how often the lines occur in the file, if more than once.
	Copies int `yaml:"copies"`
	// Above and Below are hashes of the nearest lines with text, by which the
	// place is found again after the cited lines have changed.
	Above string `yaml:"above"`
	Below string `yaml:"below"`
	// Files holds the hash of each file that a glob matched.
	Files map[string]string `yaml:"files"`
}

var linesSuffix = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(.+)(?::|#L)(\d{1,9})(?:-L?(\d{1,9}))?$`)
})

// Parse splits "path", "path:10" or "path:10-40" into a reference with no hash.
func Parse(spec string) Ref {
	m := linesSuffix().FindStringSubmatch(spec)
	switch {
	case m == nil:
		return Ref{Path: spec}
	case m[3] == "":
		return Ref{Path: m[1], Lines: m[2] + "-" + m[2]}
	}
	return Ref{Path: m[1], Lines: m[2] + "-" + m[3]}
}

// String gives the reference as a user would write it.
func (r Ref) String() string {
	if r.Lines == "" {
		return r.Path
	}
	return r.Path + ":" + r.Lines
}

// Hashed reports whether a change to the cited code would be noticed.
func (r Ref) Hashed() bool { return r.Hash != "" || len(r.Files) > 0 }

// IsGlob reports whether the reference may cover several files.
func (r Ref) IsGlob() bool {
	return len(r.Files) > 0 || r.Hash == "" && r.Lines == "" && strings.ContainsAny(r.Path, "*?[{")
}

// Covers reports whether the reference is about the file, or about a file in
// the folder, of the given name.
func (r Ref) Covers(name string) bool {
	if name == "." || r.Path == name || strings.HasPrefix(r.Path, name+"/") {
		return true
	}
	if !r.IsGlob() {
		return false
	}
	for file := range r.Files {
		if strings.HasPrefix(file, name+"/") {
			return true
		}
	}
	ok, _ := doublestar.Match(r.Path, name) // a malformed glob matches nothing
	return ok
}

// span returns the cited lines as the bounds of a slice.
func (r Ref) span() (from, to int, ok bool) {
	first, last, _ := strings.Cut(r.Lines, "-")
	from, _ = strconv.Atoi(first) // zero is refused below
	to, _ = strconv.Atoi(last)
	return from - 1, to, from > 0 && to >= from
}

// Cite makes a reference, with its hashes, from what a user wrote. A folder
// stands for every file under it.
func (t *Tree) Cite(spec string) (Ref, error) {
	r := Parse(spec)
	var err error
	if r.Path, err = t.Rel(r.Path); err != nil {
		return r, err
	}
	if t.isDir(r.Path) {
		r.Path = path.Join(escapeGlob(r.Path), "**")
	}
	return t.hash(r)
}

// Renew returns r with the hashes of the code as it is now. It follows lines
// that have moved.
func (t *Tree) Renew(r Ref) (Ref, error) {
	if f, err := t.file(r.Path); err == nil && r.Lines != "" && r.Hash != "" {
		from, to, ok := f.follow(r)
		if !ok {
			return r, api.Errorf(api.NotFound, "the cited lines, %s, are gone; correct or drop that reference", r)
		}
		r.Lines = fmt.Sprintf("%d-%d", from+1, to)
	}
	return t.hash(Ref{Path: r.Path, Lines: r.Lines})
}

func (t *Tree) hash(r Ref) (Ref, error) {
	f, err := t.file(r.Path)
	if err != nil && r.IsGlob() {
		if r.Files, err = t.glob(r.Path); err == nil && len(r.Files) == 0 {
			err = api.Errorf(api.NotFound, "no file in the project matches %s; correct or drop that reference", r.Path)
		}
		return r, err
	}
	if err != nil {
		return r, err
	}
	if r.Lines == "" {
		r.Hash = f.hash(0, len(f))
		return r, nil
	}
	from, to, ok := r.span()
	if !ok || from >= len(f) {
		return r, api.Errorf(api.Invalid, "cannot cite %s: the file has lines 1 to %d; correct the range", r, len(f))
	}
	to = min(to, len(f))
	r.Lines = fmt.Sprintf("%d-%d", from+1, to)
	r.Hash = f.hash(from, to)
	r.Above, r.Below = f.neighbour(from-1, -1), f.neighbour(to, +1)
	if n := len(f.find(r.Hash, to-from)); n > 1 {
		r.Copies = n
	}
	return r, nil
}

// Check says how the cited code differs from what r recorded, or returns "".
func (t *Tree) Check(r Ref) string {
	if r.IsGlob() {
		return t.checkGlob(r)
	}
	f, err := t.file(r.Path)
	_, _, isRange := r.span()
	switch {
	case err != nil && api.AsError(err).Code == api.NotFound:
		if t.isDir(r.Path) && !r.Hashed() {
			return ""
		}
		return r.Path + " is gone"
	case err != nil:
		return r.Path + " cannot be checked"
	case r.Hash == "",
		isRange && len(f.intact(r)) > 0,
		!isRange && f.hash(0, len(f)) == r.Hash:
		return ""
	}
	return r.String() + " has changed"
}

func (t *Tree) checkGlob(r Ref) string {
	now, err := t.glob(r.Path)
	if err != nil {
		return r.Path + " cannot be checked"
	}
	if len(now) == 0 && !r.Hashed() {
		return "no file matches " + r.Path
	}
	var changes []string
	for _, name := range slices.Sorted(maps.Keys(r.Files)) {
		if hash, ok := now[name]; !ok {
			changes = append(changes, name+" is gone")
		} else if hash != r.Files[name] {
			changes = append(changes, name+" has changed")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(now)) {
		if _, ok := r.Files[name]; !ok && r.Hashed() {
			changes = append(changes, name+" is new")
		}
	}
	const named = 3
	if more := len(changes) - named; more > 0 {
		changes = append(changes[:named], fmt.Sprintf("and %d more", more))
	}
	return strings.Join(changes, ", ")
}

func escapeGlob(name string) string {
	return strings.NewReplacer("*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`).Replace(name)
}
