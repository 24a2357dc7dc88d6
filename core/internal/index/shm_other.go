//go:build !linux || sqlite3_flock || sqlite3_dotlk

package index

import "github.com/ncruces/go-sqlite3/vfs"

// reuseShm leaves the -shm file to SQLite.
func reuseShm(_ string, journal vfs.File) vfs.File { return journal }
