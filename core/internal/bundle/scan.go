package bundle

import (
	"io/fs"
	"iter"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/cespare/xxhash/v2"

	"github.com/kioku/kioku/core/internal/disk"
	"github.com/kioku/kioku/core/internal/okf"
)

// A Listing is what one pass over a bundle found. Dot-files and dot-folders
// are outside the bundle.
type Listing struct {
	// Digest is the wrapping sum of the notes' stamps.
	Digest uint64
	// Folders holds the stamp of each folder by its path, the root's being ".".
	Folders map[string]uint64
	// Assets are the regular files that are neither notes nor Reserved, which
	// are index.md and log.md. Links are symbolic links, which are not followed.
	Assets, Reserved, Links []string
	// StandIns are what sync clients have left in place of notes.
	StandIns []StandIn
	// Unreadable holds the folders and files that could not be examined.
	Unreadable map[string]error

	batches []batch
}

// A batch holds some of the notes of one folder.
type batch struct {
	dir    string // "" or ending in a slash
	names  []string
	stamps []uint64
}

// Count returns the number of notes.
func (l *Listing) Count() (n int) {
	for _, b := range l.batches {
		n += len(b.names)
	}
	return n
}

// Notes yields the path of each note whose stamp want accepts, in no
// particular order. A nil want accepts all.
func (l *Listing) Notes(want func(stamp uint64) bool) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, b := range l.batches {
			for i, stamp := range b.stamps {
				if (want == nil || want(stamp)) && !yield(b.dir+b.names[i]) {
					return
				}
			}
		}
	}
}

// Scan lists the bundle with one stat per file, on all processors if it is large.
func (d *Dir) Scan() *Listing {
	s := scanner{
		dir:     d,
		listing: Listing{Folders: map[string]uint64{}},
		spare:   make(chan struct{}, 2*(runtime.GOMAXPROCS(0)-1)),
	}
	s.folder(".", d.FolderStamp("."))
	return &s.listing
}

// FolderStamp returns the stamp of a folder, or 0 if it is not there. It
// changes when an entry is added, replaced or removed.
func (d *Dir) FolderStamp(path string) uint64 {
	info, err := d.Stat(path)
	if err != nil {
		return 0
	}
	return info.folderStamp()
}

// folderStamp is the one time that native programs and WASI guests agree on.
func (i Info) folderStamp() uint64 { return uint64(i.Modified.UnixNano()) }

type scanner struct {
	dir   *Dir
	spare chan struct{} // holds a token for each goroutine at work
	seen  atomic.Int64  // names

	mu      sync.Mutex
	listing Listing
}

// share runs work on another goroutine if one can be spared, or else here.
func (s *scanner) share(wg *sync.WaitGroup, work func()) {
	const small = 500 // names, which take less time than threads take to wake
	if s.seen.Load() < small {
		work()
		return
	}
	select {
	case s.spare <- struct{}{}:
		wg.Go(func() {
			defer func() { <-s.spare }()
			work()
		})
	default:
		work()
	}
}

// folder lists a folder, given its stamp from before.
func (s *scanner) folder(path string, stamp uint64) {
	s.record(func(l *Listing) { l.Folders[path] = stamp })
	f, err := openFolder(s.dir.Abs(path))
	if err != nil {
		s.fail(path, err)
		return
	}
	defer f.close()
	var wg sync.WaitGroup
	defer wg.Wait()

	prefix := strings.TrimPrefix(path+"/", "./")
	for {
		names, err := f.next()
		if err != nil {
			s.fail(path, err)
		}
		if len(names) == 0 {
			return
		}
		if s.seen.Add(int64(len(names))); len(names) < 32 {
			s.examine(f, prefix, names) // not worth waking another thread
		} else {
			s.share(&wg, func() { s.examine(f, prefix, names) })
		}
	}
}

// examine stats some of a folder's entries, and descends into its folders.
func (s *scanner) examine(f *folder, dir string, names []string) {
	var wg sync.WaitGroup
	defer wg.Wait()
	b := batch{dir: dir, names: names[:0], stamps: make([]uint64, 0, len(names))}
	dirHash, sum := xxhash.Sum64String(dir), uint64(0)
	for _, name := range names {
		if standIn, ok := standInAt(dir, name); ok {
			s.record(func(l *Listing) { l.StandIns = append(l.StandIns, standIn) })
			continue
		}
		if name[0] == '.' {
			continue
		}
		switch info, err := f.stat(name); {
		case err != nil:
			s.fail(dir+name, err)
		case info.Type == fs.ModeDir && len(names) == 1:
			s.folder(dir+name, info.folderStamp())
		case info.Type == fs.ModeDir:
			s.share(&wg, func() { s.folder(dir+name, info.folderStamp()) })
		case info.Type == fs.ModeSymlink:
			s.record(func(l *Listing) { l.Links = append(l.Links, dir+name) })
		case info.Type != 0:
		case !strings.HasSuffix(name, ".md"):
			s.record(func(l *Listing) { l.Assets = append(l.Assets, dir+name) })
		case okf.Reserved(name):
			s.record(func(l *Listing) { l.Reserved = append(l.Reserved, dir+name) })
		default:
			stamp := info.stamp(dirHash, name)
			b.names, b.stamps = append(b.names, name), append(b.stamps, stamp)
			sum += stamp
		}
	}
	s.record(func(l *Listing) {
		l.batches = append(l.batches, b)
		l.Digest += sum
	})
}

func (s *scanner) fail(path string, err error) {
	if disk.Missing(err) {
		return // it went away while we looked
	}
	s.record(func(l *Listing) {
		if l.Unreadable == nil {
			l.Unreadable = map[string]error{}
		}
		l.Unreadable[path] = err
	})
}

func (s *scanner) record(change func(*Listing)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.listing)
}

// IsNote reports whether a file at path would be a note.
func IsNote(path string) bool {
	return strings.HasSuffix(path, ".md") && !okf.Reserved(path) && path[0] != '.' && !strings.Contains(path, "/.")
}
