//go:build !sqlite3_flock && !sqlite3_dotlk

package index

import (
	"github.com/ncruces/go-sqlite3/vfs"
	"golang.org/x/sys/unix"
)

// Places in the -shm file: https://sqlite.org/walformat.html
const (
	shmHeaders = 96  // the size of the two copies of its header
	shmInUse   = 128 // every connection holds a shared lock on this byte
)

// reuseShm readies the -shm file of a database whose journal has just been opened.
//
// A first connection must distrust that file. SQLite truncates it, and so has the
// file system free its blocks and find new ones, which takes as long as reading
// the schema. Blanking the header does as well: SQLite then makes the rest anew.
// If this fails, or the connection is not the first, SQLite goes its own way.
func reuseShm(database string, journal vfs.File) vfs.File {
	fd, err := unix.Open(database+"-shm", unix.O_RDWR|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return journal
	}
	lock := func(kind int16) bool {
		return unix.FcntlFlock(uintptr(fd), unix.F_OFD_SETLK, &unix.Flock_t{Type: kind, Start: shmInUse, Len: 1}) == nil
	}
	if lock(unix.F_WRLCK) {
		if n, _ := unix.Pwrite(fd, zeroPage[:shmHeaders], 0); n == shmHeaders && lock(unix.F_RDLCK) {
			return shmHolder{journal, fd}
		}
	}
	_ = unix.Close(fd)
	return journal
}

// A shmHolder is a journal that keeps the -shm file in use. While a journal is
// open SQLite holds a lock on the database, so no other connection can close as
// the last one, and leave a header that the next would wrongly trust.
type shmHolder struct {
	vfs.File
	shm int
}

func (f shmHolder) Close() error {
	_ = unix.Close(f.shm) // it only holds a lock
	return f.File.Close()
}
