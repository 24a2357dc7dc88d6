package index

import (
	"bytes"
	"path/filepath"
	"sync"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/util/vfsutil"
	"github.com/ncruces/go-sqlite3/vfs"
)

// checkedVFS returns the name of a VFS that closes two gaps in the driver's page
// checksums. A page of zeros has a valid checksum, and a checkpoint panics if a
// file with checksums offers memory mapping.
var checkedVFS = sync.OnceValue(func() string {
	const name = "kioku"
	vfs.Register(name, checked{vfs.Find("os")})
	return name
})

type checked struct{ vfs.VFS }

// FullPathname follows no links. Paths are absolute, and a link to a folder takes
// the journal along with the database.
func (checked) FullPathname(path string) (string, error) { return filepath.Abs(path) }

func (c checked) OpenFilename(name *vfs.Filename, flags vfs.OpenFlag) (vfs.File, vfs.OpenFlag, error) {
	if name.URIParameter("mode") == "ro" { // SQLite asks to write the journal even then
		flags = flags&^(vfs.OPEN_READWRITE|vfs.OPEN_CREATE) | vfs.OPEN_READONLY
	}
	file, flags, err := vfsutil.WrapOpenFilename(c.VFS, name, flags)
	switch {
	case err != nil:
	case flags&vfs.OPEN_MAIN_DB != 0:
		file = checkedFile{file}
	case flags&vfs.OPEN_WAL != 0:
		file = reuseShm(name.Database(), file)
	}
	return file, flags, err
}

// checkedFile has only those optional methods that WAL mode needs.
type checkedFile struct{ vfs.File }

var zeroPage [4096]byte

func (f checkedFile) ReadAt(p []byte, offset int64) (int, error) {
	n, err := f.File.ReadAt(p, offset)
	if bytes.Equal(p[:n], zeroPage[:]) {
		return 0, sqlite3.IOERR_DATA
	}
	return n, err
}

func (f checkedFile) SharedMemory() vfs.SharedMemory { return vfsutil.WrapSharedMemory(f.File) }

// PersistWAL keeps the journal's files between processes, empty. Making and
// deleting them is a large part of a short process's work, and a process that
// cannot write to the folder needs them to read.
func (checkedFile) PersistWAL() bool   { return true }
func (checkedFile) SetPersistWAL(bool) {}

// HasMoved keeps SQLite from checkpointing a database that has been deleted.
func (f checkedFile) HasMoved() (bool, error) { return vfsutil.WrapHasMoved(f.File) }

func (f checkedFile) DeviceCharacteristics() vfs.DeviceCharacteristic {
	return f.File.DeviceCharacteristics() &^ vfs.IOCAP_BATCH_ATOMIC
}
