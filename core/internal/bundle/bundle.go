// Package bundle reads, lists and changes the files of a folder of notes. It
// never follows a symbolic link out of the folder.
//
// Paths are relative to the folder, with forward slashes.
package bundle

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/kioku/kioku/core/api"
	"github.com/kioku/kioku/core/internal/disk"
	"github.com/kioku/kioku/core/internal/keys"
)

// A Dir is an open bundle. Reading is safe for concurrent use.
type Dir struct {
	root *os.Root
	top  *folder // the same folder, from which a path is quicker to stat
}

// Open opens the bundle in the folder dir.
func Open(dir string) (*Dir, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	top, err := openFolder(dir)
	if err != nil {
		_ = root.Close() // it has not been used
		return nil, err
	}
	return &Dir{root, top}, nil
}

// Close closes the bundle.
func (d *Dir) Close() error {
	d.top.close()
	return d.root.Close()
}

// Root gives access to the folder that cannot leave it.
func (d *Dir) Root() *os.Root { return d.root }

// Abs returns the operating system's name for a path of the bundle.
func (d *Dir) Abs(path string) string {
	return filepath.Join(d.root.Name(), filepath.FromSlash(path))
}

// Info is a file's metadata.
type Info struct {
	Size     int64
	Modified time.Time
	// Changed is when the file system last saw any change to the file. Unlike
	// Modified, programs cannot set it, except on Windows.
	Changed time.Time
	// Type is 0 for a regular file.
	Type fs.FileMode
	// Perm is the permission bits, on systems that have them.
	Perm fs.FileMode

	inode uint64
}

// Stamp is a hash of the file's path and metadata. It changes when the file
// does, unless the file is [Info.Recent].
func (i Info) Stamp(filePath string) uint64 {
	dir, name := path.Split(filePath)
	return i.stamp(xxhash.Sum64String(dir), name)
}

func (i Info) stamp(dir uint64, name string) uint64 {
	h := dir
	for _, v := range [...]uint64{xxhash.Sum64String(name), uint64(i.Size), uint64(i.Modified.UnixNano()), uint64(i.Changed.UnixNano()), i.inode} {
		h = (h ^ v) * 0x9e3779b97f4a7c15
		h ^= h >> 32
	}
	return h
}

// Recent reports whether the file could change again within the same tick of
// the file system's clock, and so without a new stamp.
func (i Info) Recent() bool {
	tick := 20 * time.Millisecond
	if i.Changed.Nanosecond() == 0 {
		tick = 2 * time.Second // FAT and HFS+
	}
	return time.Since(i.Changed).Abs() < tick
}

// Stat returns the metadata of a file, or of a symbolic link itself.
// A leading slash, as in a link, stands for the bundle's root, and nothing is above that.
func (d *Dir) Stat(name string) (Info, error) {
	name = path.Clean(strings.TrimLeft(name, "/"))
	if first, _, _ := strings.Cut(name, "/"); first == ".." {
		return Info{}, fs.ErrNotExist
	}
	return d.top.stat(name)
}

// Has reports whether anything exists at path.
func (d *Dir) Has(path string) bool {
	_, err := d.Stat(path)
	return err == nil
}

// Read returns a regular file of at most limit bytes, and its metadata from
// before it was read. The metadata may be set even if reading fails. A
// symbolic link counts as missing.
func (d *Dir) Read(path string, limit int64) (data []byte, info Info, err error) {
	if info, err = d.Stat(path); err != nil {
		return nil, info, err
	}
	if info.Type != 0 {
		return nil, info, fs.ErrNotExist
	}
	err = disk.Patiently(func() error {
		f, err := d.root.OpenFile(path, disk.ReadFlags, 0)
		if err != nil {
			return err
		}
		defer f.Close()
		data, err = disk.ReadAll(f, limit)
		return err
	})
	return data, info, err
}

// Peek is a quicker [Dir.Read] for a file whose metadata is as expected. It takes
// no care over links or a file that changes meanwhile, so the caller must check
// the content too.
func (d *Dir) Peek(path string, expected func(Info) bool) (data []byte, info Info, ok bool) {
	info, err := d.Stat(path)
	if err != nil || info.Type != 0 || !expected(info) {
		return nil, info, false
	}
	data = make([]byte, info.Size)
	n, err := d.top.read(path, data)
	return data, info, err == nil && n == len(data)
}

// Folders checks the folders that new files are about to go into, and
// remembers those that it has seen. The zero value is ready to use.
type Folders struct {
	spelling map[string]string // by folded path
}

// Respell returns filePath with its folders spelled as the ones that exist,
// where those differ only by case or Unicode form. It refuses a path that goes
// through a symbolic link or a file.
func (f *Folders) Respell(d *Dir, filePath string) (string, error) {
	if f.spelling == nil {
		f.spelling = map[string]string{}
	}
	dir, name := path.Split(filePath)
	at := "."
	for part := range strings.SplitSeq(path.Clean(dir), "/") {
		parent := at
		if at = path.Join(parent, part); at == "." {
			break
		}
		folded := keys.Fold(at)
		if known, ok := f.spelling[folded]; !ok || known != at {
			f.list(d, parent)
		}
		if known, ok := f.spelling[folded]; ok {
			at = known
		}
		f.spelling[folded] = at
		if info, err := d.Stat(at); err == nil && info.Type != fs.ModeDir {
			return "", api.Errorf(api.Invalid, "%s is a link or a file, not a folder, so no note can go under it; choose another key", d.Abs(at))
		}
	}
	return path.Join(at, name), nil
}

// list records the folders in dir.
func (f *Folders) list(d *Dir, dir string) {
	entries, _ := fs.ReadDir(d.root.FS(), dir) // a folder that is yet to be made has none
	for _, e := range entries {
		if e.IsDir() {
			sub := path.Join(dir, e.Name())
			f.spelling[keys.Fold(sub)] = sub
		}
	}
}
