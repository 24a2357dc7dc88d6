package shelf

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"github.com/kioku/kioku/core/api"
	"github.com/kioku/kioku/core/internal/briefing"
	"github.com/kioku/kioku/core/internal/disk"
	"github.com/kioku/kioku/core/internal/index"
	"github.com/kioku/kioku/core/internal/okf"
	"github.com/kioku/kioku/core/internal/secret"
)

// MaxViewItems is the most notes that a view lists.
const MaxViewItems = 500

const (
	ignoreFile = ".gitignore"
	ignoreMark = "# Written by kioku, to keep what it generates out of git.\n"
)

// ignoreList is a .gitignore for the given views. It ignores itself too, so
// that sharing a note adds that one file to a commit.
func ignoreList(views []string) []byte {
	names := append([]string{ignoreFile, disk.TempPrefix + "*"}, views...)
	return []byte(ignoreMark + "/" + strings.Join(names, "\n/") + "\n")
}

func (s *Shelf) writeIgnore(list []byte) error {
	path := s.Abs(ignoreFile)
	return disk.Failed("write", path, disk.WriteFile(path, list, s.perm()))
}

// ownRepository reports whether the shared folder is a git repository itself,
// and so gets no generated files.
func (s *Shelf) ownRepository() bool { return s.Scope == api.Shared && s.dir.Has(".git") }

// ignoreTemps makes sure that git overlooks the temporary files of the views,
// which are written after the reply, when the caller may be running git.
func (s *Shelf) ignoreTemps() {
	if s.Scope == api.Shared && !s.dir.Has(ignoreFile) && !s.ownRepository() {
		_ = s.writeIgnore(ignoreList(nil)) // the write itself will say what is wrong
	}
}

// ViewItem is how a view lists a note: on a line of bounded length, and without
// any secret that its file's name may hold.
func ViewItem(e index.Entry) okf.ViewItem {
	const maxText = 400
	path, _ := secret.Redact(e.Path)
	return okf.ViewItem{Path: path, Title: briefing.Excerpt(e.Title, maxText), Description: briefing.Excerpt(e.Description, maxText), Updated: e.Updated}
}

// ViewsDue reports whether a note was written since the views were.
func (s *Shelf) ViewsDue() bool { return s.viewsDue }

// WriteViews regenerates index.md and log.md. It leaves alone any that someone
// else wrote. It writes none where it could not keep them out of git, or in a
// folder that may be synced, where two machines' views would conflict.
func (s *Shelf) WriteViews(ctx context.Context) error {
	s.viewsDue = false
	if dir, err := s.Dir(); dir == nil || s.Removable || s.ownRepository() {
		return err
	}
	oldIgnore, ours := s.generated(ignoreFile, func(data []byte) bool { return bytes.HasPrefix(data, []byte(ignoreMark)) })
	if !ours && s.Scope != api.Local {
		return nil
	}
	if err := s.Refresh(ctx); err != nil {
		return err
	}
	entries, total, err := s.Select(index.Filter{}, MaxViewItems)
	if err != nil {
		return err
	}
	items := make([]okf.ViewItem, len(entries))
	for i, e := range entries {
		items[i] = ViewItem(e)
	}

	var files []disk.File
	var views []string
	add := func(name string, old, data []byte) {
		if !bytes.Equal(old, data) {
			files = append(files, disk.File{Path: name, Data: data, Perm: s.perm(), Disposable: true})
		}
	}
	if old, ours := s.generated(okf.IndexFile, okf.IsView); ours {
		views = append(views, okf.IndexFile)
		add(okf.IndexFile, old, okf.IndexView(items, total, old))
	}
	if old, ours := s.generated(okf.LogFile, okf.IsView); ours {
		views = append(views, okf.LogFile)
		add(okf.LogFile, old, okf.LogView(items, total))
	}
	if s.Scope != api.Local {
		add(ignoreFile, oldIgnore, ignoreList(views))
	}
	if len(files) == 0 {
		return nil
	}
	if err := s.Lock(ctx); err != nil {
		return err
	}
	slices.Reverse(files) // the list of what to ignore goes first
	return s.commit(files, func() error { return nil }, func([]string) {})
}

// generated returns a file's content, and whether kioku may write it: it is
// missing, is marked as kioku's, or was left empty by a power cut.
func (s *Shelf) generated(name string, marked func([]byte) bool) (data []byte, ours bool) {
	if !s.dir.Has(name) {
		return nil, true
	}
	data, _, err := s.dir.Read(name, api.MaxNote)
	return data, err == nil && (marked(data) || len(data) == 0 && s.Scope == api.Local)
}
