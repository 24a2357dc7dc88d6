package index

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/kioku/kioku/core/internal/index/top"
	"github.com/kioku/kioku/core/internal/order"
)

// ErrNoRecord is returned for an ID whose record has been removed or replaced.
var ErrNoRecord = errors.New("no such record in the index")

// cache holds what was read from the database, beside the catalog.
type cache struct {
	lists        postingCache
	entries      map[ID]Entry
	classNumbers map[Class]uint32
	knownWords   map[uint64]struct{}
	scratch      []Posting
}

const maxCachedEntries = 2048

// Entry returns a record's entry. Outside [Index.Update], another process may
// have removed it since its ID was read: the error is then [ErrNoRecord].
func (x *Index) Entry(id ID) (e Entry, err error) {
	err = x.read(context.Background(), func() error {
		e, err = x.entry(id)
		return err
	})
	return e, err
}

// Entry returns a record's entry.
func (v *View) Entry(id ID) (Entry, error) { return v.x.entry(id) }

const selectEntry = `SELECT path, stamp, version, updated, title, description FROM records WHERE id = ?`

func (x *Index) entry(id ID) (Entry, error) {
	if !x.has(id) {
		return Entry{}, ErrNoRecord
	}
	e, ok := x.entries[id]
	if !ok {
		err := x.db.each(selectEntry, func(row *sqlite3.Stmt) bool {
			e, ok = Entry{
				Path: row.ColumnText(0), Stamp: uint64(row.ColumnInt64(1)), Version: uint64(row.ColumnInt64(2)),
				Updated: time.UnixMicro(row.ColumnInt64(3)).UTC(), Title: row.ColumnText(4), Description: row.ColumnText(5),
			}, true
			return false
		}, id)
		if err != nil {
			return Entry{}, err
		} else if !ok {
			return Entry{}, errDamaged
		}
		if x.entries == nil || len(x.entries) >= maxCachedEntries {
			x.entries = map[ID]Entry{}
		}
		x.entries[id] = e
	}
	return e, nil
}

// Lookup returns the entry of the record at path, hidden or not.
func (x *Index) Lookup(path string) (e Entry, ok bool, err error) {
	err = x.read(context.Background(), func() error {
		var id ID
		if id, ok, err = x.find(path); ok {
			e, err = x.entry(id)
		}
		return err
	})
	return e, ok && err == nil, err
}

// Select returns the entries that pass f, newest first and then by path, and
// their total. It returns at most limit: all if limit is zero, none if it is
// negative.
func (x *Index) Select(f Filter, limit int) (entries []Entry, total int, err error) {
	v, err := x.View(context.Background(), f)
	if err != nil {
		return nil, 0, err
	}
	defer v.Close()
	if limit == 0 || limit > v.IDs() {
		limit = v.IDs()
	}
	if limit <= 0 {
		for range v.Passing() {
			total++
		}
		return nil, total, v.Err()
	}
	newest := top.New[ID, int64](limit)
	for id := range v.Passing() {
		newest.Add(id, v.details(id).updated)
		total++
	}
	ids, err := v.inOrder(newest, limit)
	if err != nil {
		return nil, 0, err
	}
	for _, id := range ids {
		e, err := x.entry(id)
		if err != nil {
			return nil, 0, err
		}
		entries = append(entries, e)
	}
	return entries, total, nil
}

// Newest returns the first n of ids, newest first and then by path.
func (v *View) Newest(ids []ID, n int) ([]ID, error) {
	newest := top.New[ID, int64](n)
	for _, id := range ids {
		newest.Add(id, v.details(id).updated)
	}
	return v.inOrder(newest, n)
}

// inOrder returns the first n of the newest records, with ties broken by path.
func (v *View) inOrder(newest *top.Picker[ID, int64], n int) (first []ID, err error) {
	for _, group := range newest.Groups() {
		if group, err = v.byPath(group, n-len(first)); err != nil {
			return nil, err
		}
		first = append(first, group...)
	}
	return first, v.Err()
}

// byPath returns the first n by path of some records that are equally new.
func (v *View) byPath(ids []ID, n int) ([]ID, error) {
	if len(ids) == 1 {
		return ids, nil
	}
	if len(ids) > 2*n+64 {
		return v.walkByPath(ids, n)
	}
	paths := make(map[ID]string, len(ids))
	for _, id := range ids {
		e, err := v.x.entry(id)
		if err != nil {
			return nil, err
		}
		paths[id] = e.Path
	}
	order.Sort(ids, func(a, b ID) int { return strings.Compare(paths[a], paths[b]) })
	return ids[:min(n, len(ids))], nil
}

// walkByPath is [View.byPath] for the large groups that an import leaves.
func (v *View) walkByPath(ids []ID, n int) (first []ID, err error) {
	wanted := v.NewSet()
	for _, id := range ids {
		wanted.Add(id)
	}
	v.x.db.collect = func(id int64) bool {
		if v.x.has(ID(id)) && wanted.Has(ID(id)) {
			first = append(first, ID(id))
		}
		return len(first) == n
	}
	err = v.x.db.exec(`SELECT 1 FROM records INDEXED BY recency WHERE updated = ? AND collect(id) ORDER BY path`,
		v.details(ids[0]).updated)
	return first, err
}

// Classes counts the records that pass f, by class.
func (x *Index) Classes(f Filter) (map[Class]int, error) {
	v, err := x.View(context.Background(), f)
	if err != nil {
		return nil, err
	}
	defer v.Close()
	counts := make([]int, len(x.classes))
	for id := range v.Passing() {
		counts[x.classOf[id]]++
	}
	classes := map[Class]int{}
	for n, count := range counts {
		if count > 0 {
			classes[x.classes[n]] = count
		}
	}
	return classes, v.Err()
}

// LabelCounts counts the records that are not hidden, by each of their labels
// that begins with prefix. The keys include the prefix. It reads every record.
func (x *Index) LabelCounts(prefix string) (map[string]int, error) {
	v, err := x.View(context.Background(), Filter{})
	if err != nil {
		return nil, err
	}
	defer v.Close()
	counts := map[string]int{}
	return counts, x.db.each(`SELECT id, labels FROM records`, func(row *sqlite3.Stmt) bool {
		if id := ID(row.ColumnInt64(0)); !x.has(id) || !v.Passes(id) {
			return true
		}
		for label := range strings.SplitSeq(row.ColumnText(1), labelEnd) {
			if label != "" && strings.HasPrefix(label, prefix) {
				counts[label]++
			}
		}
		return true
	})
}
