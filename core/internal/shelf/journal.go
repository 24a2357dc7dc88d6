package shelf

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/kioku/kioku/core/internal/bundle"
)

// A journal is the file in which writers to the local scope list what they
// changed, so that readers of a large one need not stat every note.
//
// Its first line is a random epoch. Each other line is a number and a quoted
// path: 0 for a note that changed, or a folder's stamp after a change. Writers
// append under the lock, and start a new epoch when it grows long or when a
// writer has died. It is never flushed: a change that it lacks, from a power
// cut or from a person, shows as a folder with an unexpected stamp. In every
// such case readers fall back on a scan. A small scope has no journal.
type journal string

const (
	epochLen   = 27 // rand.Text and a newline
	maxJournal = 1 << 20
)

func (s *Shelf) journal() journal { return journal(filepath.Join(s.State, "journal")) }

// A cursor is a place in the journal, and the folders' stamps at that place.
type cursor struct {
	epoch   string
	offset  int64
	folders map[string]uint64
}

func (c cursor) String() string {
	b := appendLine(nil, uint64(c.offset), c.epoch)
	for _, dir := range slices.Sorted(maps.Keys(c.folders)) {
		b = appendLine(b, c.folders[dir], dir)
	}
	return string(b)
}

func parseCursor(text string) (c cursor, ok bool) {
	head, rest, _ := strings.Cut(text, "\n")
	offset, epoch, ok := parseLine(head)
	c = cursor{epoch: epoch, offset: int64(offset), folders: map[string]uint64{}}
	_, whole := c.replay(rest)
	return c, ok && whole
}

func appendLine(b []byte, n uint64, text string) []byte { return fmt.Appendf(b, "%d %q\n", n, text) }

func parseLine(line string) (n uint64, text string, ok bool) {
	number, quoted, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
	n, numberErr := strconv.ParseUint(number, 10, 64)
	text, textErr := strconv.Unquote(quoted)
	return n, text, numberErr == nil && textErr == nil
}

// replay takes the folders' stamps from some lines, and returns the notes.
func (c cursor) replay(lines string) (notes []string, ok bool) {
	for line := range strings.Lines(lines) {
		switch stamp, name, ok := parseLine(line); {
		case !ok || !filepath.IsLocal(name):
			return nil, false
		case stamp == 0:
			notes = append(notes, name)
		default:
			c.folders[name] = stamp
		}
	}
	return notes, true
}

// read returns the cursor at the end of the last whole line. If from is of the
// same epoch, it also returns the lines since.
func (j journal) read(from cursor) (end cursor, lines string) {
	f, err := os.Open(string(j))
	if err != nil {
		return cursor{}, ""
	}
	defer f.Close()
	epoch, err := bufio.NewReaderSize(f, epochLen).ReadSlice('\n')
	if err != nil {
		return cursor{}, "" // the next writer replaces a torn one
	}
	end = cursor{epoch: string(epoch), offset: epochLen}
	if from.epoch == end.epoch {
		end.offset = from.offset
	}
	tail, _ := io.ReadAll(io.NewSectionReader(f, end.offset, 2*maxJournal)) // a short read is a short journal
	tail = tail[:bytes.LastIndexByte(tail, '\n')+1]
	end.offset += int64(len(tail))
	return end, string(tail)
}

// end returns the cursor at the journal's end, without folders.
func (j journal) end() cursor {
	end, _ := j.read(cursor{})
	return end
}

// since returns the notes that changed after a cursor, and the next cursor. It
// fails if the journal cannot account for the state of the folders.
func (j journal) since(last string, dir *bundle.Dir) (notes []string, next string, ok bool) {
	from, ok := parseCursor(last)
	if !ok {
		return nil, "", false
	}
	end, lines := j.read(from)
	end.folders = from.folders
	if notes, ok = end.replay(lines); !ok || end.epoch != from.epoch {
		return nil, "", false
	}
	for folder, stamp := range end.folders {
		if dir.FolderStamp(folder) != stamp {
			return nil, "", false
		}
	}
	if lines == "" {
		return nil, last, true
	}
	return notes, end.String(), true
}

// record lists files that were just changed. The caller holds the lock.
func (j journal) record(dir *bundle.Dir, paths []string) {
	f, err := os.OpenFile(string(j), os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		j.restart()
		return
	}
	var lines []byte
	folders := map[string]bool{}
	for _, name := range paths {
		if bundle.IsNote(name) {
			lines = appendLine(lines, 0, name)
		}
		for name != "." {
			if name = path.Dir(name); !folders[name] {
				folders[name] = true
				lines = appendLine(lines, dir.FolderStamp(name), name)
			}
		}
	}
	size, err := f.Seek(0, io.SeekEnd)
	fits := err == nil && size >= epochLen && size+int64(len(lines)) <= maxJournal
	if fits {
		_, err = f.Write(lines)
	}
	if f.Close() != nil || err != nil || !fits {
		j.restart()
	}
}

func (j journal) exists() bool {
	_, err := os.Lstat(string(j))
	return err == nil
}

// begin makes a journal unless there is one. Without it, readers go on scanning.
func (j journal) begin() {
	if f, err := os.OpenFile(string(j), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		_, _ = f.WriteString(rand.Text()[:epochLen-1] + "\n")
		_ = f.Close()
	}
}

// restart begins a new epoch if there is a journal, which sends every reader
// back to a scan.
func (j journal) restart() {
	if os.Remove(string(j)) == nil {
		j.begin()
	}
}
