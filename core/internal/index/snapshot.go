package index

import (
	"context"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"

	"github.com/cespare/xxhash/v2"
	"github.com/ncruces/go-sqlite3/ext/serdes"
)

// snapshot is the storage for systems without file locks, which is to say WASI.
// Each process works on its own database in memory, and replaces the stored copy
// whole, so that none can corrupt another's. The file is the database followed
// by its 64-bit hash.
type snapshot struct {
	dir    string
	stored bool // the file has been read or written
}

const hashSize = 8

func (s *snapshot) path() string { return filepath.Join(s.dir, filePrefix+version+".snapshot") }

func (s *snapshot) open(ctx context.Context, fresh bool) (*conn, error) {
	data, err := os.ReadFile(s.path())
	size := len(data) - hashSize
	s.stored = !fresh && err == nil && size > 0 && xxhash.Sum64(data[:size]) == binary.LittleEndian.Uint64(data[size:])
	if !s.stored {
		return inMemory{}.open(ctx, true)
	}
	return connectMemory(ctx, func(c *conn) error { return serdes.Deserialize(c.Conn, "main", data[:size]) })
}

func (s *snapshot) gone() bool {
	if !s.stored {
		return false
	}
	_, err := os.Stat(s.path())
	return err != nil
}

// save gives up quietly: without a snapshot, the next start is only slower.
func (s *snapshot) save(c *conn) {
	if s.gone() {
		return // what was deleted must not come back
	}
	temp, err := createTemp(s.dir)
	if err != nil {
		return
	}
	defer os.Remove(temp.Name())
	data, err := serdes.Serialize(c.Conn, "main")
	if err == nil {
		_, err = temp.Write(binary.LittleEndian.AppendUint64(data, xxhash.Sum64(data)))
	}
	if errors.Join(err, temp.Close()) == nil && os.Rename(temp.Name(), s.path()) == nil {
		s.stored = true
	}
	entries, _ := os.ReadDir(s.dir) // it was just written to
	removeAbandoned(s.dir, entries)
}

func (*snapshot) settled() bool { return true }
