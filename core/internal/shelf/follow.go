package shelf

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/kioku/kioku/core/api"
	"github.com/kioku/kioku/core/internal/bundle"
	"github.com/kioku/kioku/core/internal/disk"
	"github.com/kioku/kioku/core/internal/index"
	"github.com/kioku/kioku/core/internal/parallel"
)

// MaxNamed is how many unreadable files of one kind a call names.
const MaxNamed = 3

// progressStep is how many notes pass between reports of progress.
const progressStep = 1000

// Followed counts the files that a refresh indexed and dropped.
type Followed struct{ Indexed, Removed int }

// Refresh brings the index up to date with the files, once in a call.
func (s *Shelf) Refresh(ctx context.Context) error {
	if s.fresh {
		return nil
	}
	_, err := s.refresh(ctx, false)
	return err
}

// Rescan is Refresh with no short cuts: it looks at every file, now.
func (s *Shelf) Rescan(ctx context.Context) (Followed, error) { return s.refresh(ctx, true) }

// refresh follows the files. The index is only a cache, so if it fails it is
// replaced: by a new one, and failing that by one in memory.
func (s *Shelf) refresh(ctx context.Context, thorough bool) (Followed, error) {
	if dir, err := s.Dir(); dir == nil {
		return Followed{}, err
	}
	done, err := s.follow(ctx, thorough)
	if err != nil && ctx.Err() == nil && index.Damaged(err) && s.Heal(ctx) == nil {
		done, err = s.follow(ctx, thorough)
	}
	if err != nil && ctx.Err() == nil {
		if s.index != nil {
			_ = s.index.Close() // it has failed already
		}
		if s.index, err = index.Open(ctx, ""); err == nil {
			done, err = s.follow(ctx, thorough)
		}
	}
	s.fresh = err == nil
	return done, err
}

func (s *Shelf) follow(ctx context.Context, thorough bool) (done Followed, err error) {
	found, err := s.catchUp(ctx)
	if err != nil {
		return done, err
	}
	state := s.index.State()
	// After a failure the index lacks changes that the watch will not repeat.
	defer func() { s.watcher.covered, s.watcher.digest = s.watcher.covered && err == nil, s.index.State().Digest }()

	if paths, next, ok := s.shortcut(); ok && !thorough {
		s.scanned = false
		if len(paths) == 0 && next == state.Cursor && !s.Outdated() {
			return done, nil
		}
		return s.update(ctx, next, func() ([]string, error) { return paths, nil })
	}
	if s.journaled() { // a large scope gets a journal, since writers record only in one that exists
		s.journal().begin()
		found = nil
	}
	if found == nil {
		found = s.survey()
	}
	s.scanned = true
	s.mention(ctx, found.Listing)
	next := s.prepareShortcut(found)
	if found.Digest == state.Digest && next == state.Cursor && !s.Outdated() {
		return done, nil
	}
	return s.update(ctx, next, func() ([]string, error) { return s.differences(found.Listing) })
}

// catchUp opens the index, or reloads it. If it must be opened, and a scan is sure
// to follow, it makes the scan meanwhile. SQLite has this goroutine: its stack has grown.
func (s *Shelf) catchUp(ctx context.Context) (found *survey, err error) {
	if s.index != nil {
		return nil, s.index.Reload(ctx)
	}
	if s.Scope == api.Local && s.journal().exists() {
		return nil, s.openIndex(ctx)
	}
	var wg sync.WaitGroup
	parallel.Go(&wg, func() { found = s.survey() })
	if err = s.openIndex(ctx); err == nil {
		s.index.Ready()
	}
	wg.Wait()
	return found, err
}

// mention names the first few notes that a scan could not get at.
func (s *Shelf) mention(ctx context.Context, listing *bundle.Listing) {
	var notices []string
	for path, err := range listing.Unreadable {
		notices = append(notices, disk.Failed("read", s.Abs(path), err).Error())
	}
	for _, f := range listing.StandIns {
		notices = append(notices, s.Abs(f.Path)+": "+f.Cause+"; "+f.Remedy)
	}
	slices.Sort(notices)
	for _, notice := range notices[:min(len(notices), MaxNamed)] {
		api.Emit(ctx, api.Event{Notice: notice})
	}
}

// differences lists the paths on which a listing and the index disagree.
func (s *Shelf) differences(listing *bundle.Listing) ([]string, error) {
	indexed, err := s.index.Stamps()
	if err != nil {
		return nil, err
	}
	var paths []string
	for path := range listing.Notes(func(stamp uint64) bool {
		_, known := indexed[stamp]
		delete(indexed, stamp)
		return !known
	}) {
		paths = append(paths, path)
	}
	for _, id := range indexed {
		e, err := s.index.Entry(id)
		if err != nil {
			return nil, err
		}
		paths = append(paths, e.Path)
	}
	return paths, nil
}

// update reads some files into the index and moves its cursor. Paths are
// chosen and read inside the transaction, so that when processes race to follow
// a change the work is done once, and an older reading never replaces a newer.
func (s *Shelf) update(ctx context.Context, cursor string, changed func() ([]string, error)) (done Followed, err error) {
	err = s.index.Update(ctx, func(tx *index.Tx) error {
		paths, err := changed()
		if err != nil {
			return err
		}
		files, err := s.withKnown(append(paths, s.suspects...))
		if err != nil {
			return err
		}
		for r := range parallel.Map(files, s.examine) {
			switch {
			case r.gone && r.known.Path != "":
				err = tx.RemovePath(r.path)
				done.Removed++
			case r.changed:
				err = tx.Put(r.prepared)
				done.Indexed++
				if done.Indexed%progressStep == 0 {
					api.Emit(ctx, api.Event{Task: "indexing", Done: done.Indexed})
				}
			case !r.gone && r.stamp != r.known.Stamp:
				err = tx.Restamp(r.path, r.stamp)
			}
			if err = errors.Join(err, ctx.Err()); err != nil {
				return err
			}
		}
		tx.SetCursor(cursor)
		return nil
	})
	if err == nil {
		s.suspects, s.drafts = nil, nil
	}
	return done, err
}

// A file is a path, with what the index holds for it, if anything.
type file struct {
	path  string
	known index.Entry
}

// withKnown pairs paths with their entries. It adds the files that are named
// like conflict copies of those, since what they are depends on their original.
func (s *Shelf) withKnown(paths []string) ([]file, error) {
	if s.index.State().Files == 0 {
		return distinct(paths), nil
	}
	copies, err := s.copiesOf(paths)
	if err != nil {
		return nil, err
	}
	paths = append(paths, copies...)
	files := distinct(paths)
	for i, f := range files {
		if files[i].known, _, err = s.index.Lookup(f.path); err != nil {
			return nil, err
		}
	}
	return files, nil
}

func distinct(paths []string) (files []file) {
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		files = append(files, file{path: path})
	}
	return files
}

// A reading is what a file turned out to be.
type reading struct {
	file
	gone, changed bool
	stamp         uint64
	prepared      index.Prepared // if changed
}

// examine reads one file. It runs on several goroutines at once.
func (s *Shelf) examine(f file) reading {
	if r, ok := s.drafted(f); ok {
		return r
	}
	n, info, err := ReadNote(s.dir, s.Scope, f.path)
	if disk.Missing(err) {
		return reading{file: f, gone: true}
	}
	r := reading{file: f, stamp: s.stamp(f.path, info)}
	if err != nil && !errors.Is(err, api.TooLarge) {
		r.stamp++ // so that the next call tries again
	}

	var record index.Record
	mayBeCopy := false
	if err != nil {
		record = unreadable(f.path)
	} else {
		record = n.Record()
		mayBeCopy = markCopy(s.dir, n, &record)
	}
	record.Stamp = r.stamp
	r.changed = mayBeCopy || f.known.Path == "" || record.Version != f.known.Version || !record.Updated.Equal(f.known.Updated)
	if r.changed {
		r.prepared = index.Prepare(record)
	}
	return r
}

// stamp returns the stamp to index a file under. If the file could yet change
// without getting a new one, it matches no file, so that the next call looks again.
func (s *Shelf) stamp(path string, info bundle.Info) uint64 {
	if s.Scope != api.Local && info.Recent() {
		return info.Stamp(path) + 1
	}
	return info.Stamp(path)
}
