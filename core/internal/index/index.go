// Package index keeps what is needed to find the notes of one folder, in an
// SQLite database. It is a cache: all of it can be made again from the files.
//
// The database has four parts: records by path; a catalog of what filters and
// ranking need to know of them; an FTS5 table from terms and labels to records;
// and the vocabulary, an FTS5 trigram table of the distinct words.
package index

import (
	"context"
	"errors"
	"fmt"
	"runtime"
)

// An Index is one folder's index. Any number of processes may have it open, but
// one Index is not safe for concurrent use.
type Index struct {
	dir     string
	storage storage
	db      *conn // nil after Close, or if reopening failed
	catalog
	cache
	depth   int  // how many reads and updates are under way
	tx      *Tx  // the update that is under way
	unsaved int  // changes since storage.save
	grown   bool // SQLite's cache
}

// State sums up an index, so that its user can tell whether it is current.
type State struct {
	// Digest is the wrapping sum of all records' stamps.
	Digest uint64
	// Files counts the records, and Hidden those of them that are hidden.
	Files, Hidden int
	// Cursor is the value last given to [Tx.SetCursor].
	Cursor string
}

// Open opens the index that is kept in dir, a folder for its use alone. An index
// that is missing or damaged starts empty. If dir is empty or cannot be written,
// the index is kept in memory.
func Open(ctx context.Context, dir string) (*Index, error) {
	switch {
	case dir == "":
		return open(ctx, dir, inMemory{})
	case runtime.GOOS == "wasip1":
		return open(ctx, dir, &snapshot{dir: dir})
	}
	return open(ctx, dir, &sharedFile{dir: dir})
}

func open(ctx context.Context, dir string, s storage) (*Index, error) {
	x := &Index{dir: dir, storage: s}
	err := x.reopen(ctx, false)
	if Damaged(err) {
		err = x.reopen(ctx, true)
	}
	if err != nil {
		x.Close()
		return nil, err
	}
	return x, nil
}

func (x *Index) reopen(ctx context.Context, fresh bool) error {
	_ = x.disconnect() // what it held is given up
	db, err := x.storage.open(ctx, fresh)
	if err != nil {
		return fmt.Errorf("open the index: %w", err)
	}
	x.db = db
	return x.read(ctx, func() error { return nil })
}

// Ready compiles the statements that most calls need, for a caller with time to spare.
func (x *Index) Ready() {
	for _, sql := range []string{selectPostings, selectEntry} {
		_, _ = x.db.prepare(sql) // a failure comes again when it is run
	}
}

// growCache is for a write, or a process that keeps calling. A short one reads
// most pages once, and a small cache spares it touching new memory for each.
func (x *Index) growCache() {
	if !x.grown {
		x.grown = x.db.exec(`PRAGMA cache_size = 1500`) == nil // a small one works too
	}
}

// disconnect closes the database, and forgets what was read from it.
func (x *Index) disconnect() (err error) {
	if x.db != nil {
		err = x.db.close()
	}
	x.db, x.unsaved, x.grown = nil, 0, false
	x.forget()
	return err
}

func (x *Index) forget() { x.catalog, x.cache = newCatalog(), cache{} }

// Close releases the index.
func (x *Index) Close() error {
	if x.unsaved > 0 {
		x.storage.save(x.db)
	}
	return x.disconnect()
}

// Settled reports whether [Index.Close] would have nothing to write.
func (x *Index) Settled() bool { return x.unsaved == 0 && x.storage.settled() }

// Reload makes [Index.State] show what other processes have committed.
// If the database has been deleted, it opens the next one.
func (x *Index) Reload(ctx context.Context) error {
	if x.depth == 0 && (x.db == nil || x.storage.gone()) {
		return x.reopen(ctx, false)
	}
	x.growCache()
	return x.read(ctx, func() error { return nil })
}

// ErrLeftovers means that [Index.Reset] left old files behind.
var ErrLeftovers = errors.New("could not delete the old index")

// Reset deletes every database in the folder, of any version or platform, and
// starts empty. If a file cannot be deleted, as on Windows while another process
// has it open, the error is [ErrLeftovers] and the index is usable all the same.
func (x *Index) Reset(ctx context.Context) error {
	_ = x.disconnect() // what it held is given up
	var kept error
	if x.dir != "" {
		kept = removeAll(x.dir)
	}
	if err := x.reopen(ctx, true); err != nil {
		return err
	}
	if kept != nil {
		return fmt.Errorf("%w: %w", ErrLeftovers, kept)
	}
	return nil
}

// State returns the state as of the last call that reached the database.
func (x *Index) State() State { return x.state }

// Stamps returns every record by its stamp, hidden ones included.
func (x *Index) Stamps() (map[uint64]ID, error) {
	v, err := x.View(context.Background(), Filter{Class: AnyClass})
	if err != nil {
		return nil, err
	}
	defer v.Close()
	stamps := make(map[uint64]ID, x.state.Files)
	for id := range v.Passing() {
		stamps[v.details(id).stamp] = id
	}
	return stamps, v.Err()
}

// read runs f on one state of the database, the newest.
func (x *Index) read(ctx context.Context, f func() error) error {
	end, err := x.begin(ctx, `BEGIN`)
	if err != nil {
		return err
	}
	defer end()
	return f()
}

// begin starts a transaction, unless one is under way, and brings the catalog
// up to date with it. Calling end rolls back whatever was not committed.
func (x *Index) begin(ctx context.Context, statement string) (end func(), err error) {
	if x.depth > 0 {
		return func() {}, nil
	}
	if x.db == nil {
		return nil, errDamaged
	}
	x.depth++
	x.db.SetInterrupt(ctx)
	end = func() {
		x.depth--
		x.db.SetInterrupt(context.Background())
		if !x.db.GetAutocommit() && x.db.exec(`ROLLBACK`) != nil {
			_ = x.disconnect() // the next Reload connects again
		}
	}
	changed := false
	if err = x.db.exec(statement); err == nil {
		changed, err = x.load(x.db)
	}
	if changed {
		x.lists, x.entries = postingCache{}, nil
	}
	if err != nil {
		end()
		return nil, err
	}
	return end, nil
}
