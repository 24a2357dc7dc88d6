package index

import (
	"encoding/binary"
	"math"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/kioku/kioku/core/internal/analysis"
)

// details are the part of the catalog that most searches need for few records.
// They are stored as their fields, in order and little-endian.
type details struct {
	stamp        uint64
	updated, due int64 // Unix microseconds
	punctuation  analysis.Punctuation
}

const detailsSize = 28

const never = math.MaxInt64

// micros returns t in the catalog's unit, or unset if t is zero.
func micros(t time.Time, unset int64) int64 {
	if t.IsZero() {
		return unset
	}
	return t.UnixMicro()
}

// detailsOf returns a record's details, within a transaction.
func (x *Index) detailsOf(id ID) (*details, error) {
	c := &x.chunks[id/chunkLen]
	if c.details == nil {
		all, digest := new([chunkLen]details), uint64(0)
		err := x.db.each(`SELECT data FROM details WHERE n = ?`, func(row *sqlite3.Stmt) bool {
			digest = decodeDetails(all[:], row.ColumnRawBlob(0))
			return false
		}, id/chunkLen)
		if err != nil {
			return nil, err
		} else if digest != c.digest {
			return nil, errDamaged
		}
		c.details = all
	}
	return &c.details[id%chunkLen], nil
}

// decodeDetails fills the start of all, and returns the sum of the stamps.
func decodeDetails(all []details, data []byte) (digest uint64) {
	le := binary.LittleEndian
	for i := range min(len(all), len(data)/detailsSize) {
		d := data[i*detailsSize:][:detailsSize]
		all[i] = details{le.Uint64(d), int64(le.Uint64(d[8:])), int64(le.Uint64(d[16:])), analysis.Punctuation(le.Uint32(d[24:]))}
		digest += all[i].stamp
	}
	return digest
}

func encodeDetails(all []details) []byte {
	le := binary.LittleEndian
	data := make([]byte, 0, len(all)*detailsSize)
	for _, d := range all {
		data = le.AppendUint64(data, d.stamp)
		data = le.AppendUint64(data, uint64(d.updated))
		data = le.AppendUint64(data, uint64(d.due))
		data = le.AppendUint32(data, uint32(d.punctuation))
	}
	return data
}
