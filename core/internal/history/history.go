// Package history keeps the versions of notes that were overwritten or deleted.
//
// A version is the file <id>/<nanoseconds since 1970>.txt. Its first line is
// "scope branch:path", and the rest is the note's file, byte for byte.
//
// A note keeps its newest 200 versions, or as many as fit in 64 MiB, for 90 days
// each. Its very newest, which for a deleted note is all that is left of it,
// stays for a year.
package history

import (
	"bufio"
	"bytes"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kioku/kioku/core/api"
	"github.com/kioku/kioku/core/internal/disk"
	"github.com/kioku/kioku/core/internal/keys"
	"github.com/kioku/kioku/core/internal/order"
)

const (
	maxVersions = 200
	maxBytes    = 64 << 20
	keepAll     = 90 * 24 * time.Hour
	keepNewest  = 365 * 24 * time.Hour
	suffix      = ".txt"
	maxHeader   = 4 << 10
)

// A Dir is the folder that holds a history. Ids given to it must be valid.
type Dir string

// A Version is an earlier state of a note.
type Version struct {
	ID    string
	Scope api.Scope
	// Branch is where a shared note was replaced.
	Branch   string
	Path     string
	Replaced time.Time

	dir Dir
}

// Read returns the note's file as it was.
func (v Version) Read() ([]byte, error) {
	path := v.dir.abs(v.ID, v.Replaced)
	data, err := disk.ReadFile(path, api.MaxNote+maxHeader)
	_, data, _ = bytes.Cut(data, []byte("\n"))
	return data, disk.Failed("read", path, err)
}

// An Entry is a version to keep, with its file.
type Entry struct {
	Version
	Data []byte
}

// Keep stores versions durably, and drops what their notes have outgrown.
func (d Dir) Keep(versions []Entry, now time.Time) error {
	if len(versions) == 0 {
		return nil
	}
	if err := disk.MkdirAll(string(d), 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(string(d))
	if err != nil {
		return err
	}
	defer root.Close()
	b := disk.NewBatch(root, ".", len(versions))
	defer b.Discard()
	for _, v := range versions {
		at := now
		if times := d.times(v.ID); len(times) > 0 {
			// The order must hold even if the clock stands still or goes back.
			if !at.After(times[0]) {
				at = times[0].Add(time.Microsecond)
			}
			d.prune(v.ID, slices.Insert(times, 0, at), min(maxVersions, maxBytes/max(len(v.Data), 1)), now)
		}
		data := append(fmt.Appendf(nil, "%s %s:%s\n", v.Scope, v.Branch, v.Path), v.Data...)
		if err := b.Add(disk.File{Path: name(v.ID, at), Data: data, Perm: 0o600}); err != nil {
			return err
		}
	}
	return b.Commit(nil, nil)
}

// Versions lists a note's versions, newest first.
func (d Dir) Versions(id string) (versions []Version) {
	for _, at := range d.times(id) {
		versions = append(versions, d.version(id, at))
	}
	return versions
}

// Newest yields the newest version of every note.
func (d Dir) Newest() iter.Seq[Version] {
	return func(yield func(Version) bool) {
		for _, id := range d.ids() {
			if times := d.times(id); len(times) > 0 && !yield(d.version(id, times[0])) {
				return
			}
		}
	}
}

// deletedDir holds an empty file for the id of each note that someone chose to delete.
const deletedDir = "deleted"

// MarkDeleted records that a note was deleted on purpose. The mark holds
// nothing but the id, and outlasts the note's versions.
func (d Dir) MarkDeleted(id string) error {
	return disk.WriteFile(filepath.Join(string(d), deletedDir, id), nil, 0o600)
}

// Deleted lists the ids that [Dir.MarkDeleted] was given.
func (d Dir) Deleted() []string { return list(filepath.Join(string(d), deletedDir)) }

// Forget erases every version of a note.
func (d Dir) Forget(id string) error { return os.RemoveAll(filepath.Join(string(d), id)) }

// Prune drops the versions that are too old.
func (d Dir) Prune(now time.Time) {
	for _, id := range d.ids() {
		d.prune(id, d.times(id), maxVersions, now)
		_ = os.Remove(filepath.Join(string(d), id)) // only if that emptied it
	}
}

func (d Dir) prune(id string, times []time.Time, keep int, now time.Time) {
	for i, at := range times {
		if age := now.Sub(at); i >= keep || age > keepNewest || i > 0 && age > keepAll {
			_ = os.Remove(d.abs(id, at)) // or else next time
		}
	}
}

func (d Dir) ids() []string {
	return slices.DeleteFunc(list(string(d)), func(name string) bool { return !keys.ValidID(name) })
}

// times lists when a note's versions were replaced, newest first.
func (d Dir) times(id string) (times []time.Time) {
	for _, file := range list(filepath.Join(string(d), id)) {
		if nanos, err := strconv.ParseInt(strings.TrimSuffix(file, suffix), 10, 64); err == nil {
			times = append(times, time.Unix(0, nanos).UTC())
		}
	}
	order.Sort(times, func(a, b time.Time) int { return b.Compare(a) })
	return times
}

func (d Dir) abs(id string, at time.Time) string { return filepath.Join(string(d), name(id, at)) }

func name(id string, at time.Time) string {
	return id + "/" + strconv.FormatInt(at.UnixNano(), 10) + suffix
}

func (d Dir) version(id string, at time.Time) Version {
	place, path, _ := strings.Cut(firstLine(d.abs(id, at)), ":") // a branch's name has no space or colon
	scope, branch, _ := strings.Cut(place, " ")
	return Version{ID: id, Scope: api.Scope(scope), Branch: branch, Path: path, Replaced: at, dir: d}
}

// list returns the names in a folder, or none if it cannot be read.
func list(dir string) (names []string) {
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		names = append(names, e.Name())
	}
	return names
}

func firstLine(path string) string {
	f, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer f.Close()
	line, _ := bufio.NewReaderSize(f, maxHeader).ReadSlice('\n')
	return strings.TrimSuffix(string(line), "\n")
}
