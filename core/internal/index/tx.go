package index

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/ncruces/go-sqlite3"
)

// A Tx changes an index. It is valid during one call of [Index.Update].
type Tx struct {
	x       *Index
	changes int
	chunks  map[int]bool // of the catalog, to store
	// removed records keep their terms until the end: FTS5 writes a segment
	// each time that row ids fall.
	removed []ID
	words   map[uint64]string // by hash; those that may be new to the vocabulary
}

// Update runs f in a transaction, which it commits if f succeeds. It waits for
// other writers for as long as ctx allows. Within f, the index shows what they
// committed, and f's own changes.
func (x *Index) Update(ctx context.Context, f func(*Tx) error) error {
	if x.depth > 0 {
		panic("index: Update within a read or an update")
	}
	if x.db == nil || x.storage.gone() {
		if err := x.reopen(ctx, false); err != nil {
			return err
		}
	}
	x.growCache()
	if err := x.update(ctx, f); err != nil {
		return err
	}
	// A snapshot costs as much as the index is large, so wait for a share of it.
	if x.unsaved >= max(500, x.state.Files/2) {
		x.storage.save(x.db)
		x.unsaved = 0
	}
	return nil
}

func (x *Index) update(ctx context.Context, f func(*Tx) error) error {
	end, err := x.begin(ctx, `BEGIN IMMEDIATE`)
	if err != nil {
		return err
	}
	tx := &Tx{x: x, chunks: map[int]bool{}, words: map[uint64]string{}}
	x.tx = tx
	committed := false
	defer func() {
		x.tx = nil
		end()
		if !committed && tx.changes > 0 {
			x.forget()
			_ = x.read(context.WithoutCancel(ctx), func() error { return nil }) // or else the next call reports it
		}
	}()
	if err := f(tx); err != nil || tx.changes == 0 {
		return err
	}
	if err := tx.commit(); err != nil {
		return err
	}
	committed = true
	x.unsaved += tx.changes
	return nil
}

func (tx *Tx) commit() error {
	x := tx.x
	slices.Sort(tx.removed)
	for _, id := range tx.removed {
		if err := x.removeTerms(id); err != nil {
			return err
		}
	}
	if err := tx.storeWords(); err != nil {
		return err
	}
	if err := x.store(x.db, slices.Sorted(maps.Keys(tx.chunks))); err != nil {
		return err
	}
	return x.db.exec(`COMMIT`)
}

// Put adds a record, in place of any that has its path.
func (tx *Tx) Put(p Prepared) error {
	x, r := tx.x, &p.record
	if err := tx.RemovePath(r.Path); err != nil {
		return err
	}
	tx.changes++
	class, err := x.classNumber(r.Class)
	if err != nil {
		return err
	}
	id := ID(x.ids())
	if id > maxID {
		return errDamaged // a new index counts from zero
	}
	x.extend(x.ids() + 1)
	d, err := tx.edit(id)
	if err != nil {
		return err
	}
	*d = details{r.Stamp, r.Updated.UnixMicro(), micros(r.Due, never), p.punctuation}
	x.lengths[id], x.classOf[id] = p.length, class
	x.count(id, d.stamp, +1)
	err = x.db.exec(`INSERT INTO records VALUES (?, ?, ?, ?, ?, ?, ?, ?)`,
		id, r.Path, d.updated, int64(r.Stamp), int64(r.Version), r.Text.Title, r.Text.Description, joinLabels(r.Labels))
	if err != nil {
		return err
	}
	tx.addWords(p.words)
	return x.addTerms(id, &p.terms)
}

// RemovePath removes the record at path, if there is one.
func (tx *Tx) RemovePath(path string) error {
	id, d, err := tx.uncount(path)
	if d == nil {
		return err
	}
	*d, tx.x.lengths[id], tx.x.classOf[id] = details{}, 0, 0
	tx.removed = append(tx.removed, id)
	return tx.x.db.exec(`DELETE FROM records WHERE id = ?`, id)
}

// Restamp changes the stamp of the record at path, if there is one.
func (tx *Tx) Restamp(path string, stamp uint64) error {
	id, d, err := tx.uncount(path)
	if d == nil {
		return err
	}
	d.stamp = stamp
	tx.x.count(id, stamp, +1)
	return tx.x.db.exec(`UPDATE records SET stamp = ? WHERE id = ?`, int64(stamp), id)
}

// uncount takes the record at path out of the totals, to change or remove it.
// Its details are nil if there is none.
func (tx *Tx) uncount(path string) (ID, *details, error) {
	id, ok, err := tx.x.find(path)
	if !ok {
		return 0, nil, err
	}
	d, err := tx.edit(id)
	if err == nil {
		tx.x.count(id, d.stamp, -1)
	}
	return id, d, err
}

// SetCursor stores a value for [State].
func (tx *Tx) SetCursor(cursor string) {
	if cursor != tx.x.state.Cursor {
		tx.changes++
		tx.x.state.Cursor = cursor
	}
}

// edit notes that a record is about to change, and returns its details.
func (tx *Tx) edit(id ID) (*details, error) {
	tx.changes++
	tx.chunks[int(id/chunkLen)] = true
	delete(tx.x.entries, id)
	return tx.x.detailsOf(id)
}

func (x *Index) find(path string) (id ID, ok bool, err error) {
	err = x.db.each(`SELECT id FROM records WHERE path = ?`, func(row *sqlite3.Stmt) bool {
		id, ok = ID(row.ColumnInt64(0)), true
		return false
	}, path)
	if ok && !x.has(id) {
		return 0, false, errDamaged
	}
	return id, ok, err
}

// classNumber returns the place of c among the classes, adding it if need be.
func (x *Index) classNumber(c Class) (uint32, error) {
	if x.classNumbers == nil {
		x.classNumbers = map[Class]uint32{}
	}
	for n := len(x.classNumbers) + 1; n < len(x.classes); n++ {
		x.classNumbers[x.classes[n]] = uint32(n)
	}
	if n, ok := x.classNumbers[c]; ok {
		return n, nil
	}
	n := len(x.classes)
	x.classes = append(x.classes, c)
	return uint32(n), x.db.exec(`INSERT INTO classes VALUES (?, ?, ?, ?, ?, ?, ?)`,
		n, c.Namespace, c.Category, c.Status, c.Pinned, c.Cites, c.Hidden)
}

// labelEnd ends each stored label. It is not valid in UTF-8.
const labelEnd = "\xff"

func joinLabels(labels []string) []byte {
	labels = slices.Compact(slices.Sorted(slices.Values(labels)))
	return []byte(strings.Join(append(labels, ""), labelEnd))
}
