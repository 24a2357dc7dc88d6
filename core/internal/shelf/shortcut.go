package shelf

import (
	"context"

	"github.com/kioku/kioku/core/api"
	"github.com/kioku/kioku/core/internal/bundle"
)

// Only kioku writes to the local scope, so there a call need not stat every
// file. A large scope is followed by its journal. A small one, where people may
// well edit by hand, is followed by a watch in a process that keeps coming back.
const (
	journalFrom = 2001 // notes
	watchFrom   = 4    // scans
)

// A watcher is a watch, and what it takes to trust it.
type watcher struct {
	bundle.Watch
	scans int
	// covered is set if the watch knows of every change since the index had
	// this digest.
	covered bool
	digest  uint64
}

// Watch starts the watch, if one suits the shelf, without waiting to see whether
// calls keep coming. The shelf must have been refreshed.
func (s *Shelf) Watch(ctx context.Context) (err error) {
	if s.Scope != api.Local || s.journaled() {
		return nil
	}
	s.watcher.scans = watchFrom
	for range 2 { // one scan finds the folders, and the next sees that nothing was missed
		if err == nil && !s.watcher.covered {
			_, err = s.Rescan(ctx)
		}
	}
	return err
}

func (s *Shelf) journaled() bool { return s.Scope == api.Local && s.index.State().Files >= journalFrom }

// shortcut returns the notes that may have changed, and the index's next cursor,
// if it can tell without a scan.
func (s *Shelf) shortcut() (notes []string, cursor string, ok bool) {
	state := s.index.State()
	if s.journaled() {
		s.watcher.covered = false
		return s.journal().since(state.Cursor, s.dir)
	}
	notes, ok = s.watcher.Changes(s.dir)
	s.watcher.covered = s.watcher.covered && ok && s.watcher.digest == state.Digest
	return notes, "", s.watcher.covered
}

// A survey is a scan, with the place in the journal at which it began: what is
// written during the scan is then looked at again next time.
type survey struct {
	*bundle.Listing
	start cursor
}

func (s *Shelf) survey() *survey {
	var start cursor
	if s.Scope == api.Local {
		start = s.journal().end()
	}
	return &survey{s.dir.Scan(), start}
}

// prepareShortcut readies the short cut that suits what a survey found, and
// returns the index's next cursor.
func (s *Shelf) prepareShortcut(found *survey) (cursor string) {
	s.watcher.covered = false
	s.watcher.scans++
	switch {
	case s.Scope != api.Local || len(found.Unreadable)+len(found.StandIns) > 0:
	case found.Count() < journalFrom:
		s.watcher.covered = s.watcher.scans >= watchFrom && s.watcher.Cover(s.dir, found.Listing)
	case found.start.epoch != "":
		found.start.folders = found.Folders
		return found.start.String()
	}
	return ""
}
