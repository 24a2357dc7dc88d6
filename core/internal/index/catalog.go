package index

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/ncruces/go-sqlite3"
)

// An ID names one version of a record. IDs count from zero and are never reused.
type ID uint32

// The catalog holds what filters and ranking need to know of every record, so
// that they take no SQL for each.
//
// It is stored in chunks of consecutive IDs, and a change rewrites one. Every
// search needs the records' lengths and classes, so those are always in memory.
// Their [details] are several times larger, and are read when they are asked for.
type catalog struct {
	generation int64 // counts commits; -1 before the first load
	seq        int64 // of the last chunk loaded
	state      State
	length     int64 // of all the records that are not hidden

	lengths []uint16 // by ID, in words
	classOf []uint32 // by ID, a place in classes
	classes []Class  // classes[0] stands for no record
	chunks  []chunk
}

const (
	chunkLen = 144 // records, whose details fill a page
	// MaxLength stands for any longer record, as the highest level of a
	// [Posting] does for any higher count.
	MaxLength = math.MaxUint16
)

// A chunk is stored as each record's length, little-endian, and class, a varint,
// less any removed records at its end. Each rewrite gets a higher sequence number.
type chunk struct {
	digest  uint64             // the wrapping sum of its stamps
	details *[chunkLen]details // nil until they are read
}

func newCatalog() catalog {
	return catalog{generation: -1, classes: []Class{{Hidden: true}}}
}

// ids returns a number above every ID.
func (c *catalog) ids() int { return len(c.classOf) }

func (c *catalog) has(id ID) bool { return int(id) < c.ids() && c.classOf[id] != 0 }

// extend makes room for the IDs below n.
func (c *catalog) extend(n int) {
	c.lengths, c.classOf = extend(c.lengths, n), extend(c.classOf, n)
	c.chunks = extend(c.chunks, (n+chunkLen-1)/chunkLen)
}

func extend[T any](s []T, n int) []T { return slices.Grow(s, n-len(s))[:n] }

// count adds a record to the totals, or with a sign of -1 takes it out.
func (c *catalog) count(id ID, stamp uint64, sign int) {
	c.chunks[id/chunkLen].digest += uint64(sign) * stamp
	c.state.Digest += uint64(sign) * stamp
	c.state.Files += sign
	if c.classes[c.classOf[id]].Hidden {
		c.state.Hidden += sign
	} else {
		c.length += int64(sign) * int64(c.lengths[id])
	}
}

// load catches up with the database, within a transaction, and reports whether
// that had changed.
func (c *catalog) load(db *conn) (changed bool, err error) {
	generation, ids, length, state := int64(-1), 0, int64(0), State{}
	err = db.each(`SELECT * FROM meta`, func(row *sqlite3.Stmt) bool {
		generation, ids, length = row.ColumnInt64(0), row.ColumnInt(1), row.ColumnInt64(2)
		state = State{uint64(row.ColumnInt64(3)), row.ColumnInt(4), row.ColumnInt(5), row.ColumnText(6)}
		return false
	})
	switch {
	case err != nil:
		return false, err
	case generation < max(c.generation, 0) || ids < c.ids():
		return false, errDamaged
	case generation == c.generation && state == c.state:
		return false, nil
	}
	c.extend(ids)
	if err := c.loadClasses(db); err != nil {
		return true, err
	}
	if err := c.loadChunks(db); err != nil {
		return true, err
	}
	var digest uint64
	for _, chunk := range c.chunks {
		digest += chunk.digest
	}
	if digest != state.Digest { // commits that were loaded before have been lost
		return true, errDamaged
	}
	c.generation, c.length, c.state = generation, length, state
	return true, nil
}

// store writes the chunks that have changed, and the totals.
func (c *catalog) store(db *conn, changed []int) error {
	for _, n := range changed {
		if err := c.storeChunk(db, n); err != nil {
			return err
		}
	}
	c.generation++
	return db.exec(`UPDATE meta SET generation = ?, ids = ?, length = ?, digest = ?, files = ?, hidden = ?, cursor = ?`,
		c.generation, c.ids(), c.length, int64(c.state.Digest), c.state.Files, c.state.Hidden, c.state.Cursor)
}

func (c *catalog) loadClasses(db *conn) error {
	return db.each(`SELECT * FROM classes WHERE id >= ?`, func(row *sqlite3.Stmt) bool {
		c.classes = append(c.classes, Class{
			Namespace: row.ColumnText(1), Category: row.ColumnText(2), Status: row.ColumnText(3),
			Pinned: row.ColumnBool(4), Cites: row.ColumnBool(5), Hidden: row.ColumnBool(6),
		})
		return true
	}, len(c.classes))
}

func (c *catalog) loadChunks(db *conn) error {
	sound := true
	err := db.each(`SELECT * FROM chunks WHERE seq > ?`, func(row *sqlite3.Stmt) bool {
		c.seq = row.ColumnInt64(0)
		sound = c.decodeChunk(row.ColumnInt(1), uint64(row.ColumnInt64(2)), row.ColumnRawBlob(3))
		return sound
	}, c.seq)
	if !sound {
		return errDamaged
	}
	return err
}

// span returns the IDs of the nth chunk.
func (c *catalog) span(n int) (from, to int) { return n * chunkLen, min((n+1)*chunkLen, c.ids()) }

func (c *catalog) decodeChunk(n int, digest uint64, data []byte) (sound bool) {
	if n < 0 || n >= len(c.chunks) {
		return false
	}
	c.chunks[n] = chunk{digest: digest}
	for id, end := c.span(n); id < end; id++ {
		var length uint16
		var class uint64
		if len(data) > 2 {
			var size int
			length = binary.LittleEndian.Uint16(data)
			if class, size = binary.Uvarint(data[2:]); size <= 0 || class >= uint64(len(c.classes)) {
				return false
			}
			data = data[2+size:]
		}
		c.lengths[id], c.classOf[id] = length, uint32(class)
	}
	return len(data) == 0
}

func (c *catalog) storeChunk(db *conn, n int) error {
	from, to := c.span(n)
	for to > from && c.classOf[to-1] == 0 {
		to--
	}
	var data []byte
	for id := from; id < to; id++ {
		data = binary.AppendUvarint(binary.LittleEndian.AppendUint16(data, c.lengths[id]), uint64(c.classOf[id]))
	}
	// The new row is numbered before the old one goes, so numbers only rise.
	if err := db.exec(`REPLACE INTO chunks VALUES (NULL, ?, ?, ?)`, n, int64(c.chunks[n].digest), data); err != nil {
		return err
	}
	c.seq = db.LastInsertRowID()
	return db.exec(`REPLACE INTO details VALUES (?, ?)`, n, encodeDetails(c.chunks[n].details[:to-from]))
}
