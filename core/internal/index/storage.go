package index

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"
)

// A storage keeps a database between processes.
type storage interface {
	// open connects to the stored database, or to a new one if fresh is set or
	// there is none.
	open(ctx context.Context, fresh bool) (*conn, error)
	// gone reports whether the open database has been deleted.
	gone() bool
	// settled reports whether closing the database would leave its files as they are.
	settled() bool
	// save is called when c has changes that are worth keeping.
	save(c *conn)
}

// filePrefix begins the name of every file that a storage makes.
const filePrefix = "index-"

// inMemory keeps nothing.
type inMemory struct{}

func (inMemory) open(ctx context.Context, _ bool) (*conn, error) {
	return connectMemory(ctx, func(c *conn) error { return c.Exec(schema) })
}

func (inMemory) gone() bool    { return false }
func (inMemory) settled() bool { return true }
func (inMemory) save(*conn)    {}

// sharedFile is a database in WAL mode, which native processes share.
//
// SQLite finds a database's journal by name, so a database that took the name
// of a deleted one could share a journal with a process that still has the old
// one open. Hence names are never used twice. They sort by age, and the newest
// is the index.
type sharedFile struct {
	dir  string
	path string // empty if the database is in memory
	info fs.FileInfo
}

const databasePrefix = filePrefix + version + "-"

func (f *sharedFile) open(ctx context.Context, fresh bool) (*conn, error) {
	// Another process may replace the database at any moment.
	for range 8 {
		c, err := f.openNewest(ctx, fresh)
		if err == nil {
			return c, nil
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if errors.Is(err, fs.ErrPermission) {
			break
		}
		fresh = fresh || Damaged(err)
	}
	f.path = "" // the folder is read-only or full
	if names := f.databases(); len(names) > 0 && !fresh {
		if c, err := copyOf(ctx, filepath.Join(f.dir, names[len(names)-1])); err == nil {
			return c, nil
		}
	}
	return inMemory{}.open(ctx, true)
}

// copyOf reads a database into memory, which is far quicker than making it anew.
func copyOf(ctx context.Context, path string) (*conn, error) {
	return connectMemory(ctx, func(c *conn) error { return c.Restore("main", fileURI(path, "ro")) })
}

func (f *sharedFile) openNewest(ctx context.Context, fresh bool) (_ *conn, err error) {
	names := f.databases()
	if fresh || len(names) == 0 {
		if err := f.create(ctx, names); err != nil {
			return nil, err
		}
		if names = f.databases(); len(names) == 0 {
			return nil, fs.ErrNotExist
		}
	}
	for _, old := range names[:len(names)-1] {
		_ = removeFiles(f.dir, old) // on Windows, the last process to use it succeeds
	}
	f.path = filepath.Join(f.dir, names[len(names)-1])
	c, err := connect(ctx, fileURI(f.path, "rw"))
	if err != nil {
		return nil, err
	}
	if err := f.attach(ctx, c); err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

// attach makes c open the journal, and checks that the database outlived that.
func (f *sharedFile) attach(ctx context.Context, c *conn) (err error) {
	if readOnly, _ := c.ReadOnly("main"); readOnly {
		return fs.ErrPermission
	}
	defer c.SetInterrupt(c.SetInterrupt(ctx))
	// Setting the cache's size reads the schema, and so the journal.
	if err := c.Exec(`PRAGMA journal_size_limit = 8000000; PRAGMA cache_size = 20`); err != nil {
		return err
	}
	for _, journal := range []string{"-wal", "-shm"} {
		_ = os.Chmod(f.path+journal, 0o600) // the folder is private as well
	}
	f.info, err = os.Stat(f.path)
	return err
}

// databases returns the names of this version's databases, oldest first.
func (f *sharedFile) databases() (names []string) {
	entries, _ := os.ReadDir(f.dir) // a folder that cannot be read cannot be written either
	removeAbandoned(f.dir, entries)
	for _, e := range entries {
		if _, ok := birth(e.Name()); ok {
			names = append(names, e.Name())
		}
	}
	return names
}

// birth returns the time in a database's name.
func birth(name string) (int64, bool) {
	rest, ok := strings.CutPrefix(name, databasePrefix)
	digits, _, _ := strings.Cut(rest, "-")
	n, err := strconv.ParseInt(digits, 16, 64)
	return n, ok && err == nil && strings.HasSuffix(name, ".db")
}

// create adds an empty database that is newer than the named ones. Others see
// it only when it is complete.
func (f *sharedFile) create(ctx context.Context, older []string) error {
	temp, err := createTemp(f.dir)
	if err != nil {
		return err
	}
	defer func() { _ = removeFiles(f.dir, filepath.Base(temp.Name())) }()
	if err := temp.Close(); err != nil {
		return err
	}
	c, err := connect(ctx, fileURI(temp.Name(), "rw"))
	if err != nil {
		return err
	}
	err = errors.Join(initialize(c), c.close())
	if err != nil {
		return err
	}
	born := time.Now().UnixMicro()
	for _, name := range older {
		n, _ := birth(name)
		born = max(born, n+1)
	}
	if len(older) == 0 && len(f.databases()) > 0 {
		return nil // another process was quicker
	}
	name := fmt.Sprintf("%s%016x-%08x.db", databasePrefix, born, rand.Uint32())
	return os.Rename(temp.Name(), filepath.Join(f.dir, name))
}

func initialize(c *conn) error {
	// A file that is cut short by a crash is damaged, and so rebuilt.
	if err := c.Exec(`PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF`); err != nil {
		return err
	}
	// Eight reserved bytes on each page turn on checksums.
	if _, err := c.FileControl("main", sqlite3.FCNTL_RESERVE_BYTES, 8); err != nil {
		return err
	}
	return c.Exec(`BEGIN;` + schema + `COMMIT; PRAGMA journal_mode = WAL`)
}

func (f *sharedFile) gone() bool {
	if f.path == "" {
		return false
	}
	info, err := os.Stat(f.path)
	return err != nil || !os.SameFile(info, f.info)
}

// settled holds unless the journal has changes, which the last to close moves
// into the database.
func (f *sharedFile) settled() bool {
	if f.path == "" {
		return true
	}
	info, err := os.Stat(f.path + "-wal")
	return err == nil && info.Size() == 0
}

func (*sharedFile) save(*conn) {}

// fileURI names an existing database, which opening it must not create.
func fileURI(path, mode string) string {
	return "file:" + (&url.URL{Path: filepath.ToSlash(path)}).EscapedPath() + "?mode=" + mode + "&vfs=" + checkedVFS()
}

// createTemp creates dir, and a private file in it.
func createTemp(dir string) (*os.File, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	return os.CreateTemp(dir, filePrefix+"*.tmp")
}

// removeFiles deletes the files in dir whose names begin with prefix. A database
// goes before its journal, since its name sorts first.
func removeFiles(dir, prefix string) (failed error) {
	entries, _ := os.ReadDir(dir) // no folder, no files
	for _, e := range entries {
		if !strings.HasPrefix(e.Name(), prefix) {
			continue
		}
		if err := os.Remove(filepath.Join(dir, e.Name())); !errors.Is(err, fs.ErrNotExist) {
			failed = errors.Join(failed, err)
		}
	}
	return failed
}

// removeAbandoned deletes those of dir's entries that other versions and killed
// processes have left, once none of them has changed for a week.
func removeAbandoned(dir string, entries []fs.DirEntry) {
	var left []string
	for _, e := range entries {
		rest, ours := strings.CutPrefix(e.Name(), filePrefix)
		if !ours || strings.HasPrefix(rest, version+"-") || strings.HasPrefix(rest, version+".") {
			continue
		}
		if info, err := e.Info(); err != nil || time.Since(info.ModTime()) < 7*24*time.Hour {
			return
		}
		left = append(left, e.Name())
	}
	for _, name := range left {
		_ = os.Remove(filepath.Join(dir, name)) // it only takes up room
	}
}

// removeAll deletes the files of every index in dir.
func removeAll(dir string) error { return removeFiles(dir, filePrefix) }
