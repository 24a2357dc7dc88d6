// Package shelf is one scope's notes: the files, the index that follows them,
// and the lock and history that make changing them safe.
//
// A shelf lives across calls, and is not safe for concurrent use. Each call
// ends with [Shelf.End].
package shelf

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"

	"github.com/kioku/kioku/core/api"
	"github.com/kioku/kioku/core/internal/bundle"
	"github.com/kioku/kioku/core/internal/disk"
	"github.com/kioku/kioku/core/internal/index"
	"github.com/kioku/kioku/core/internal/lock"
	"github.com/kioku/kioku/core/internal/note"
	"github.com/kioku/kioku/core/layout"
)

// A Shelf is one scope's notes.
type Shelf struct {
	layout.Place

	index   *index.Index
	watcher watcher
	parsed  parsedNotes
	hidden  hiddenFiles
	folders bundle.Folders
	// suspects are files that were seen to differ from the index.
	suspects []string
	// viewsDue is set when a note has changed since the views were written.
	viewsDue bool
	// calls counts the calls that have ended.
	calls int

	// The rest lasts for one call.
	dir      *bundle.Dir // nil if the folder is not open, or not there
	lock     *lock.Lock
	drafts   map[string]draft // of a write that is yet to be indexed
	indexing sync.WaitGroup   // of what was written
	opening  chan opened      // if the index is being opened
	fresh    bool             // the index has been brought up to date
	scanned  bool             // and by looking at every file
}

// New returns the shelf at a place. Nothing is opened until it is needed.
func New(place layout.Place) *Shelf { return &Shelf{Place: place} }

// End finishes a call: it releases the lock and lets go of the folder.
func (s *Shelf) End() {
	s.Unlock()
	s.indexing.Wait()
	if s.opening != nil {
		s.index, s.opening = (<-s.opening).index, nil
	}
	if s.dir != nil {
		_ = s.dir.Close() // nothing is written through it
	}
	s.dir, s.drafts, s.fresh, s.scanned = nil, nil, false, false
	s.calls++
}

// Close releases the index.
func (s *Shelf) Close() error {
	s.End()
	s.watcher.Close()
	if s.index == nil {
		return nil
	}
	err := s.index.Close()
	s.index = nil
	return err
}

// Settled reports whether [Shelf.Close] would have nothing to write.
func (s *Shelf) Settled() bool { return s.index == nil || s.index.Settled() }

// Dir returns the shelf's folder, or nil if there is none yet.
func (s *Shelf) Dir() (*bundle.Dir, error) {
	if s.dir != nil {
		return s.dir, nil
	}
	if err := s.checkMounted(); err != nil {
		return nil, err
	}
	dir, err := bundle.Open(s.Notes)
	if disk.Missing(err) {
		return nil, nil
	}
	s.dir = dir
	return dir, disk.Failed("read", s.Notes, err)
}

// Abs returns the operating system's name for a file of the shelf.
func (s *Shelf) Abs(path string) string { return filepath.Join(s.Notes, filepath.FromSlash(path)) }

// Index returns the index, which [Shelf.Refresh] must have brought up to date.
// It is nil if the shelf has no folder.
func (s *Shelf) Index() *index.Index {
	if s.dir == nil {
		return nil
	}
	return s.index
}

// Select is [index.Index.Select], on a shelf that may have no folder.
func (s *Shelf) Select(f index.Filter, limit int) ([]index.Entry, int, error) {
	if s.Index() == nil {
		return nil, 0, nil
	}
	return s.index.Select(f, limit)
}

// Labelled lists the files with any of the labels, conflict copies included.
func (s *Shelf) Labelled(labels ...string) ([]index.Entry, error) {
	entries, _, err := s.Select(index.Filter{Class: index.AnyClass, Labels: [][]string{labels}}, 0)
	return entries, err
}

// Read reads a note from its file, without the index. The note is nil if there
// is no such file.
func (s *Shelf) Read(path string) (*note.Note, error) {
	dir, err := s.Dir()
	if dir == nil {
		return nil, err
	}
	n, _, err := ReadNote(dir, s.Scope, path)
	if disk.Missing(err) {
		return nil, nil
	}
	return n, disk.Failed("read", s.Abs(path), err)
}

// ReadNote reads a note of any bundle. The metadata may be set even if it fails.
func ReadNote(dir *bundle.Dir, scope api.Scope, path string) (*note.Note, bundle.Info, error) {
	data, info, err := dir.Read(path, api.MaxNote)
	if err := cmp.Or(err, checkText(data)); err != nil {
		return nil, info, err
	}
	return note.Parse(scope, path, data, info), info, nil
}

// checkText refuses a file whose space a sync client has reserved, but not filled.
func checkText(data []byte) error {
	if bytes.HasSuffix(data, []byte{0, 0, 0, 0}) {
		return api.Errorf(api.Unavailable, "it is not text, or has not finished syncing; wait for the sync, or remove it")
	}
	return nil
}

// Load returns the note that an entry stands for, as its file is now, or nil
// if that has gone. If the file differs from the index, [Shelf.Outdated] says so.
func (s *Shelf) Load(e index.Entry) *note.Note {
	if c := s.parsed.byPath[e.Path]; c != nil && c.Hash == e.Version && c.Info.Stamp(e.Path) == e.Stamp && s.unchanged(c) {
		return c.Note
	}
	n := s.read(e)
	if n == nil || n.Hash != e.Version {
		s.suspects = append(s.suspects, e.Path)
	}
	if n != nil {
		s.parsed.add(&parsedNote{n, s.calls})
	}
	return n
}

// read reads an entry's file, which is nearly always as it was indexed.
func (s *Shelf) read(e index.Entry) *note.Note {
	asIndexed := func(info bundle.Info) bool { return info.Size <= api.MaxNote && info.Stamp(e.Path) == e.Stamp }
	if data, info, ok := s.dir.Peek(e.Path, asIndexed); ok {
		if n := note.Parse(s.Scope, e.Path, data, info); n.Hash == e.Version {
			return n
		}
	}
	n, _, _ := ReadNote(s.dir, s.Scope, e.Path) // the next refresh says what is wrong
	return n
}

// unchanged reports whether a note's file is as it was read, looking once in a call.
func (s *Shelf) unchanged(n *parsedNote) bool {
	if s.scanned || n.seen == s.calls {
		return true
	}
	info, err := s.dir.Stat(n.Path)
	if err != nil || info.Stamp(n.Path) != n.Info.Stamp(n.Path) {
		return false
	}
	n.seen = s.calls
	return true
}

// Outdated reports whether a file was found to have changed since the index
// was refreshed, so that asking again could give a better answer.
func (s *Shelf) Outdated() bool { return len(s.suspects) > 0 }

// parsedNotes spares a long-running process the parsing of notes that it has
// shown before.
type parsedNotes struct {
	byPath map[string]*parsedNote
	size   int
}

type parsedNote struct {
	*note.Note
	seen int // the last call that found its file unchanged
}

func (p *parsedNotes) add(n *parsedNote) {
	const budget, overhead = 6 << 20, 3 << 10
	size := 3*len(n.Data) + overhead // as bytes, as text, and folded
	p.size += size
	if p.byPath == nil || p.size > budget {
		p.byPath, p.size = map[string]*parsedNote{}, size
	}
	p.byPath[n.Path] = n
}

// Heal is Reset for a damaged index, which is content to leave behind files
// that another process has open.
func (s *Shelf) Heal(ctx context.Context) error {
	if err := s.Reset(ctx); !errors.Is(err, index.ErrLeftovers) {
		return err
	}
	return nil
}

// Reset throws the index away. The next refresh builds it again.
func (s *Shelf) Reset(ctx context.Context) error {
	s.fresh, s.scanned, s.watcher.covered, s.parsed, s.hidden = false, false, false, parsedNotes{}, hiddenFiles{}
	if _, err := os.Stat(s.Cache); s.index == nil && err != nil {
		return nil
	}
	if err := s.openIndex(ctx); err != nil {
		return err
	}
	return s.index.Reset(ctx)
}
