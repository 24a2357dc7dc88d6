package shelf

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/kioku/kioku/core/api"
	"github.com/kioku/kioku/core/internal/bundle"
	"github.com/kioku/kioku/core/internal/disk"
	"github.com/kioku/kioku/core/internal/history"
	"github.com/kioku/kioku/core/internal/lock"
	"github.com/kioku/kioku/core/internal/note"
	"github.com/kioku/kioku/core/layout"
)

// ErrRaced reports that a change was not made because someone else got in
// first. The operation can start again.
var ErrRaced = errors.New("the note changed while it was being written")

// Lock takes the shelf's write lock until the call ends, and makes the folder
// if need be. It keeps other writers out from now on; a change that they made
// before, and that the index has not seen, shows when a write is refused.
func (s *Shelf) Lock(ctx context.Context) error {
	if s.lock != nil {
		return nil
	}
	if _, err := s.Dir(); err != nil {
		return err
	}
	l, err := lock.Acquire(ctx, s.Place.Lock)
	if err != nil {
		return errors.Join(ctx.Err(), disk.Failed("write", s.State, err))
	}
	s.lock, s.scanned = l, false
	if s.dir == nil || s.Removable {
		if err := s.Claim(); err != nil {
			return err
		}
	}
	if dir, err := s.Dir(); dir == nil {
		return disk.Failed("write", s.Notes, errors.Join(err, fs.ErrNotExist))
	}
	s.ignoreTemps()
	if l.TakenOver {
		return s.Fence()
	}
	return nil
}

// Locked reports whether this call holds the write lock.
func (s *Shelf) Locked() bool { return s.lock != nil }

// Unlock releases the write lock, if it is held.
func (s *Shelf) Unlock() {
	if s.lock != nil {
		s.lock.Release()
		s.lock = nil
	}
}

// Fence stops the lock's last holder, who may be slow rather than dead, from
// finishing a write, and makes readers look for any that it did finish.
func (s *Shelf) Fence() error {
	for _, temp := range s.Leftovers() {
		if err := os.Remove(temp); err != nil && !disk.Missing(err) {
			return disk.Failed("write", temp, err)
		}
	}
	if s.Scope == api.Local {
		s.journal().restart()
	}
	return nil
}

// Leftovers lists the temporary files of writes that have not finished. While
// the lock is held, they are all of writes that never will.
func (s *Shelf) Leftovers() (paths []string) {
	entries, _ := os.ReadDir(s.Abs(s.staging())) // no folder, no files
	for _, e := range entries {
		if strings.HasPrefix(e.Name(), disk.TempPrefix) {
			paths = append(paths, s.Abs(path.Join(s.staging(), e.Name())))
		}
	}
	return paths
}

// staging is the folder of temporary files, which must be on the bundle's own
// file system. In the local scope it is one that the journal does not watch.
func (s *Shelf) staging() string {
	if s.Scope == api.Local {
		return layout.StateDir
	}
	return "."
}

// perm is the mode of a new file.
func (s *Shelf) perm() fs.FileMode {
	if s.Scope == api.Shared {
		return 0o666 // less the umask, like the rest of the checkout
	}
	return 0o600
}

// Past returns the shelf's history, which the two scopes of a project share.
func (s *Shelf) Past() history.Dir { return history.Dir(s.History) }

// Respell is [bundle.Folders.Respell], for a new file on a locked shelf.
func (s *Shelf) Respell(path string) (string, error) { return s.folders.Respell(s.dir, path) }

// CheckFree fails if a new file cannot go at path on a locked shelf.
func (s *Shelf) CheckFree(filePath string) error {
	switch info, err := s.dir.Stat(filePath); {
	case err == nil && info.Type == 0:
		s.suspects = append(s.suspects, filePath)
		return ErrRaced
	case err == nil:
		return api.Errorf(api.Invalid, "%s is a link or a folder, which kioku does not write through; choose another key", s.Abs(filePath))
	case s.dir.Has(bundle.Placeholder(filePath)):
		return api.Errorf(api.Unavailable, "%s exists, but iCloud has not downloaded it; download the folder and try again", s.Abs(filePath))
	}
	return nil
}

// A Change creates, replaces or removes one file.
type Change struct {
	Path string
	// Data is the new content, or nil to remove the file.
	Data []byte
	// Old is the note that is replaced or removed, or nil if the file is new.
	// It goes to history.
	Old *note.Note
	// Forget keeps Old out of history.
	Forget bool
	// Modified, if set, becomes the file's modification time.
	Modified time.Time
}

// A Writing is some changes, and how to make them.
type Writing struct {
	Changes []Change
	// Now and Branch are for history to note.
	Now    time.Time
	Branch string
	// Release frees the lock as soon as others can see the changes.
	Release bool
	// Meanwhile, if set, runs on another goroutine while the disk is busy, and has
	// the index to itself. The index does not have the changes yet.
	Meanwhile func()
	Indexing  Indexing
}

// Indexing says when the index learns of a write.
type Indexing int

// The times to index.
const (
	AtOnce    Indexing = iota // before Write returns
	ByTheEnd                  // before End returns; until then the shelf must not be used
	WhenAsked                 // at the next Absorb or refresh
)

// Write makes changes, in order, on a locked shelf. Each is atomic, and all are
// on disk when it returns. If a file is not as its change expects, or the lock
// was lost, it returns [ErrRaced].
func (s *Shelf) Write(w Writing) (err error) {
	// Flushing takes as long as all the rest, so the index's work is done beside it.
	visible, done := make(chan []string, 1), make(chan struct{})
	if w.Indexing == WhenAsked {
		drafts := make(chan map[string]draft)
		go func() { drafts <- s.draftAll(w.Changes) }()
		defer func() { s.drafts = <-drafts }() // once Meanwhile is done with those before
	}
	s.indexing.Go(func() {
		if w.Meanwhile != nil {
			w.Meanwhile()
		}
		close(done)
		s.suspects = append(s.suspects, slices.DeleteFunc(<-visible, func(path string) bool { return !bundle.IsNote(path) })...)
		if w.Indexing != WhenAsked {
			s.Absorb(context.Background()) // this may outlast the call
		}
	})
	defer func() {
		close(visible)
		<-done
		if err != nil || w.Indexing != ByTheEnd {
			s.indexing.Wait()
		}
	}()

	changes := w.Changes
	var old []history.Entry
	files := make([]disk.File, len(changes))
	for i, c := range changes {
		files[i] = disk.File{Path: c.Path, Data: c.Data, Perm: s.perm(), Modified: c.Modified, Remove: c.Data == nil}
		if c.Old != nil {
			files[i].Perm = cmp.Or(c.Old.Info.Perm, s.perm())
		}
		if c.Old != nil && !c.Forget {
			old = append(old, history.Entry{Version: history.Version{ID: c.Old.ID, Scope: s.Scope, Branch: w.Branch, Path: c.Old.Path}, Data: c.Old.Data})
		}
	}
	if err := s.Past().Keep(old, w.Now); err != nil {
		return disk.Failed("write", s.History, err)
	}
	s.viewsDue = true
	check := func() error {
		if slices.ContainsFunc(changes, func(c Change) bool { return !s.expected(c) }) {
			return ErrRaced
		}
		return nil
	}
	return s.commit(files, check, func(paths []string) {
		if w.Release {
			s.Unlock()
		}
		visible <- paths
	})
}

// expected reports whether the file is still as it was read. The lock keeps
// kioku out, but not an editor, git or a sync client.
func (s *Shelf) expected(c Change) bool {
	info, err := s.dir.Stat(c.Path)
	if c.Old == nil {
		return err != nil
	}
	return err == nil && info.Stamp(c.Path) == c.Old.Info.Stamp(c.Path)
}

// commit writes files under the lock, once check has passed at the last moment.
// It calls visible as soon as others can see them.
func (s *Shelf) commit(files []disk.File, check func() error, visible func(paths []string)) error {
	if len(files) == 0 {
		return nil
	}
	b := disk.NewBatch(s.dir.Root(), s.staging(), len(files))
	defer b.Discard()
	paths := make([]string, len(files))
	for i, f := range files {
		if err := b.Add(f); err != nil {
			return disk.Failed("write", s.Abs(f.Path), err)
		}
		paths[i] = f.Path
	}
	err := b.Commit(
		func() error { return errors.Join(s.lock.Renew(), check()) },
		func() {
			if s.Scope == api.Local {
				s.journal().record(s.dir, paths)
			}
			visible(slices.Clone(paths))
		},
	)
	if errors.Is(err, ErrRaced) || errors.Is(err, lock.ErrLost) || disk.Missing(err) {
		return ErrRaced
	}
	return disk.Failed("write", s.Abs(paths[0]), err)
}

// Absorb indexes what this call has written, without looking at other files.
// If it fails nothing is lost: the next refresh does the work.
func (s *Shelf) Absorb(ctx context.Context) {
	switch {
	case !s.Outdated() || s.openIndex(ctx) != nil:
	case len(s.suspects) < progressStep && (s.journaled() || s.watcher.covered):
		_, _ = s.follow(ctx, false) // which keeps the short cut open
	default:
		_, _ = s.update(ctx, "", func() ([]string, error) { return nil, nil })
	}
}
