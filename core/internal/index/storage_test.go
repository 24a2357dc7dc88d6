package index

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"
)

func files(t *testing.T, dir, pattern string) []string {
	t.Helper()
	entries, err := os.ReadDir(dir)
	check(t, err)
	var paths []string
	for _, e := range entries {
		if ok, _ := filepath.Match(pattern, e.Name()); ok {
			paths = append(paths, filepath.Join(dir, e.Name()))
		}
	}
	return paths
}

func skipOnWindows(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs Unix's permissions, or to delete an open file")
	}
}

func TestOpen_keepsPrivateFiles(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "a b#%20&記", "cache")
	x := mustOpen(t, dir)
	check(t, put(t.Context(), x, record("n", "word")))
	for _, path := range append(files(t, dir, "*"), dir) {
		if info, err := os.Stat(path); err != nil || runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s: %v, %v", path, info.Mode(), err)
		}
	}
	check(t, x.Close())
	wantHolders(t, mustOpen(t, dir), "word", "n")
}

func TestOpen_removesOtherVersionsAfterAWeek(t *testing.T) {
	dir := t.TempDir()
	check(t, put(t.Context(), mustOpen(t, dir), record("n", "word")))
	others := []string{filepath.Join(dir, "index-v0-1.db"), filepath.Join(dir, "index-v0-1.db-wal")}
	for _, path := range others {
		check(t, os.WriteFile(path, nil, 0o600))
	}
	for i, want := range []int{2, 0} {
		check(t, os.Chtimes(others[i], time.Time{}, time.Now().AddDate(0, 0, -8)))
		wantHolders(t, mustOpen(t, dir), "word", "n")
		if left := files(t, dir, "index-v0-*"); len(left) != want {
			t.Errorf("with %d of them old, %q are left", i+1, left)
		}
	}
}

func TestOpen_worksWithoutAFolder(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	check(t, os.WriteFile(file, nil, 0o600))
	x := mustOpen(t, filepath.Join(file, "cache"))
	check(t, put(t.Context(), x, record("n", "word")))
	check(t, x.Reload(t.Context()))
	wantHolders(t, x, "word", "n")
}

func TestOpen_manyAtOnce(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "cache")
	handles := make([]*Index, 8)
	together := func(f func(i int) error) {
		var wg sync.WaitGroup
		for i := range handles {
			wg.Go(func() {
				if err := f(i); err != nil {
					t.Error(err)
				}
			})
		}
		wg.Wait()
	}
	together(func(i int) (err error) {
		handles[i], err = Open(t.Context(), dir)
		return err
	})
	if runtime.GOOS != "windows" { // there, each keeps the database that it opened
		together(func(i int) error { return put(t.Context(), handles[i], record(fmt.Sprint(i), "word")) })
		wantHolders(t, handles[0], "word", "0", "1", "2", "3", "4", "5", "6", "7")
	}
	together(func(i int) error { return handles[i].Close() })
	check(t, mustOpen(t, dir).Close())
	if left := files(t, dir, "*.db"); len(left) != 1 {
		t.Errorf("left %q", left)
	}
}

// A power cut can leave a -shm file that is sound, but older than the journal.
func TestOpen_distrustsALeftoverShm(t *testing.T) {
	skipOnWindows(t)
	dir, after := t.TempDir(), t.TempDir()
	x := mustOpen(t, dir)
	leave := func(pattern string) {
		for _, path := range files(t, dir, pattern) {
			data, err := os.ReadFile(path)
			check(t, errors.Join(err, os.WriteFile(filepath.Join(after, filepath.Base(path)), data, 0o600)))
		}
	}
	check(t, put(t.Context(), x, record("a", "word")))
	leave("*-shm")
	check(t, put(t.Context(), x, record("b", "word")))
	leave("*.db")
	leave("*-wal")

	first := mustOpen(t, after)
	wantHolders(t, first, "word", "a", "b")
	check(t, put(t.Context(), mustOpen(t, after), record("c", "word")))
	wantHolders(t, first, "word", "a", "b", "c")
}

func TestIndex_Settled(t *testing.T) {
	dir := t.TempDir()
	writer, reader := mustOpen(t, dir), mustOpen(t, dir)
	check(t, put(t.Context(), writer, record("n", "word")))
	check(t, writer.Close())
	if reader.Settled() {
		t.Error("the last to close must take in what others have written")
	}
	check(t, reader.Close())
	if !mustOpen(t, dir).Settled() {
		t.Error("an index that was closed, and is only read, has nothing to write")
	}
}

func TestReload_noticesADeletedDatabase(t *testing.T) {
	skipOnWindows(t)
	for name, remove := range map[string]func(dir string) error{
		"folder": os.RemoveAll,
		"file":   func(dir string) error { return os.Remove(files(t, dir, "*.db")[0]) },
		"reset":  func(dir string) error { return mustOpen(t, dir).Reset(t.Context()) },
	} {
		dir := filepath.Join(t.TempDir(), name)
		x := mustOpen(t, dir)
		check(t, put(t.Context(), x, record("old", "word")))
		check(t, remove(dir))
		if check(t, x.Reload(t.Context())); x.State() != (State{}) {
			t.Errorf("%s: state %+v", name, x.State())
		}
		check(t, put(t.Context(), x, record("new", "word")))
		wantHolders(t, mustOpen(t, dir), "word", "new")
	}
}

func TestReset_leavesNoTrace(t *testing.T) {
	dir := t.TempDir()
	native, guest := mustOpen(t, dir), openGuest(t, dir)
	for _, x := range []*Index{native, guest} {
		check(t, put(t.Context(), x, record("n", "swordfish")))
	}
	check(t, guest.Close())
	check(t, native.Reset(t.Context()))
	for _, path := range files(t, dir, "*") {
		if data, _ := os.ReadFile(path); bytes.Contains(data, []byte("swordfish")) {
			t.Errorf("%s has the word", path)
		}
	}
	wantHolders(t, native, "swordfish")
}

// dump reads all that an index knows.
func dump(ctx context.Context, x *Index) (string, error) {
	entries, _, err := x.Select(Filter{}, 0)
	if err != nil {
		return "", err
	}
	labels, err := x.LabelCounts("")
	if err != nil {
		return "", err
	}
	out := fmt.Sprint(x.State(), entries, labels)
	for _, term := range []string{"w0", "w1", "w2", "long"} {
		paths, err := holders(ctx, x, term)
		if err != nil {
			return "", err
		}
		out += fmt.Sprint(paths)
	}
	v, err := x.View(ctx, Filter{})
	if err != nil {
		return "", err
	}
	defer v.Close()
	words := 0
	err = v.Words("1", func(string) bool { words++; return true })
	return fmt.Sprint(out, words), err
}

func TestDamage_isNeverAWrongAnswer(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	dir := t.TempDir()
	x := mustOpen(t, dir)
	records := []Record{{Path: "long", Text: Text{Description: strings.Repeat("long ", 2000)}}}
	for range 200 {
		records = append(records, randomRecord(r))
	}
	check(t, put(t.Context(), x, records...))
	want, err := dump(t.Context(), x)
	check(t, err)
	check(t, x.Close())
	path := files(t, dir, "*.db")[0]
	sound, err := os.ReadFile(path)
	check(t, err)

	const page = 4096
	for at := 0; at < len(sound); at += page {
		zeroed, flipped := bytes.Clone(sound), bytes.Clone(sound)
		clear(zeroed[at : at+page])
		flipped[at+r.IntN(page)] ^= 1 << r.IntN(8)
		for kind, data := range map[string][]byte{"zeroed": zeroed, "flipped": flipped, "cut": sound[:at]} {
			check(t, removeAll(dir))
			check(t, os.WriteFile(path, data, 0o600))
			x := mustOpen(t, dir)
			got, err := dump(t.Context(), x)
			if Damaged(err) {
				check(t, x.Reset(t.Context()))
			} else if err != nil || got != want && x.State().Files > 0 {
				t.Errorf("%s at %d: wrong answer, error %v", kind, at, err)
			}
			check(t, x.Close())
		}
	}
}

func TestDamage_underAnOpenIndex(t *testing.T) {
	skipOnWindows(t)
	for _, pattern := range []string{"*.db", "*-wal", "*-shm", "*"} {
		dir := t.TempDir()
		x := mustOpen(t, dir)
		check(t, put(t.Context(), x, record("a", "word")))
		for _, path := range files(t, dir, pattern) {
			f, err := os.OpenFile(path, os.O_WRONLY, 0)
			check(t, err)
			_, err = f.Write(make([]byte, 4096))
			check(t, errors.Join(err, f.Close()))
		}
		// Each handle either works, or says that it is damaged, or has started over.
		for _, x := range []*Index{mustOpen(t, dir), x} {
			err := x.Reload(t.Context())
			if err == nil {
				err = put(t.Context(), x, record("b", "word"))
			}
			got, unread := holders(t.Context(), x, "word")
			if err = errors.Join(err, unread); Damaged(err) {
				check(t, x.Reset(t.Context()))
			} else if err != nil || len(got) != x.State().Files {
				t.Errorf("%s: %q of %d records, %v", pattern, got, x.State().Files, err)
			}
		}
	}
}

func openGuest(t *testing.T, dir string) *Index {
	t.Helper()
	x, err := open(t.Context(), dir, &snapshot{dir: dir})
	check(t, err)
	t.Cleanup(func() { x.Close() })
	return x
}

func TestSnapshot(t *testing.T) {
	dir := t.TempDir()
	a, b := openGuest(t, dir), openGuest(t, dir)
	check(t, put(t.Context(), a, record("a", "word")))
	check(t, put(t.Context(), b, record("b", "word")))
	check(t, a.Close())
	check(t, b.Close())
	c := openGuest(t, dir)
	wantHolders(t, c, "word", "b")
	wantHolders(t, mustOpen(t, dir), "word")

	path := files(t, dir, "*.snapshot")[0]
	data, err := os.ReadFile(path)
	check(t, err)
	data[len(data)/2]++
	check(t, os.WriteFile(path, data, 0o600))
	wantHolders(t, openGuest(t, dir), "word")

	check(t, put(t.Context(), c, record("c", "word")))
	check(t, os.Remove(path))
	check(t, c.Reload(t.Context()))
	wantHolders(t, c, "word")
}

func TestCopyOf(t *testing.T) {
	dir := t.TempDir()
	x := mustOpen(t, dir)
	check(t, put(t.Context(), x, record("n", "word")))
	for _, state := range []string{"open", "closed"} {
		c, err := copyOf(t.Context(), files(t, dir, "*.db")[0])
		check(t, err)
		mine := &Index{storage: inMemory{}, db: c, catalog: newCatalog()}
		check(t, put(t.Context(), mine, record(state, "word")))
		if got, err := holders(t.Context(), mine, "word"); len(got) != 2 {
			t.Errorf("a copy of the %s database has %q, %v", state, got, err)
		}
		check(t, errors.Join(mine.Close(), x.Close()))
	}
}
