package index

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

var epoch = time.Date(2027, 1, 2, 12, 0, 0, 0, time.UTC)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func mustOpen(t *testing.T, dir string) *Index {
	t.Helper()
	x, err := Open(t.Context(), dir)
	check(t, err)
	t.Cleanup(func() { x.Close() })
	return x
}

func record(path, body string) Record {
	return Record{Path: path, Stamp: 1, Updated: epoch, Labels: []string{"path:" + path}, Text: Text{Body: body}}
}

func put(ctx context.Context, x *Index, records ...Record) error {
	return x.Update(ctx, func(tx *Tx) error {
		for _, r := range records {
			if err := tx.Put(Prepare(r)); err != nil {
				return err
			}
		}
		return nil
	})
}

// holders returns the paths of the records that have a term.
func holders(ctx context.Context, x *Index, term string) (paths []string, err error) {
	v, err := x.View(ctx, Filter{})
	if err != nil {
		return nil, err
	}
	defer v.Close()
	postings, err := v.Postings(term, All)
	for _, p := range postings {
		e, err := v.Entry(p.ID())
		if err != nil {
			return nil, err
		}
		paths = append(paths, e.Path)
	}
	slices.Sort(paths)
	return paths, err
}

func wantHolders(t *testing.T, x *Index, term string, want ...string) {
	t.Helper()
	if got, err := holders(t.Context(), x, term); err != nil || !slices.Equal(got, want) {
		t.Fatalf("%q is in %q (%v), want %q", term, got, err, want)
	}
}

func randomRecord(r *rand.Rand) Record {
	hours := func() time.Time { return epoch.Add(time.Duration(r.IntN(3)) * time.Hour) }
	rec := Record{
		Path: fmt.Sprint("n", r.IntN(600)), Stamp: r.Uint64(), Version: r.Uint64(), Updated: hours(),
		Class:  Class{Category: fmt.Sprint(r.IntN(3)), Pinned: r.IntN(9) == 0, Hidden: r.IntN(9) == 0},
		Labels: []string{fmt.Sprint("tag:", r.IntN(4)), fmt.Sprint("tag:", r.IntN(4)), fmt.Sprint("Odd \"", r.IntN(2))},
		Text:   Text{Title: fmt.Sprint("t", r.Int()), Body: fmt.Sprint("w", r.IntN(3))},
	}
	if r.IntN(2) == 0 {
		rec.Due = hours()
	}
	return rec
}

func randomFilter(r *rand.Rand) (f Filter) {
	for _, bound := range []*time.Time{&f.Since, &f.Until, &f.DueBy} {
		if r.IntN(4) == 0 {
			*bound = epoch.Add(time.Duration(r.IntN(3)) * time.Hour)
		}
	}
	if r.IntN(3) == 0 {
		f.Class = func(c Class) bool { return c.Category != "1" }
	}
	for range r.IntN(3) {
		f.Labels = append(f.Labels, randomRecord(r).Labels[r.IntN(3):])
	}
	return f
}

func (f Filter) passes(r Record) bool {
	for _, labels := range f.Labels {
		if !slices.ContainsFunc(labels, func(l string) bool { return slices.Contains(r.Labels, l) }) {
			return false
		}
	}
	return (f.Class == nil && !r.Class.Hidden || f.Class != nil && f.Class(r.Class)) &&
		!r.Updated.Before(f.Since) && (f.Until.IsZero() || r.Updated.Before(f.Until)) &&
		(f.DueBy.IsZero() || !r.Due.IsZero() && !r.Due.After(f.DueBy))
}

// Two handles on one database take turns to change it, and both must always
// agree with a map.
func TestIndex_agreesWithAModel(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	dir := t.TempDir()
	handles := []*Index{mustOpen(t, dir), mustOpen(t, dir)}
	model := map[string]Record{}
	errAbandon := errors.New("abandon")
	for range 120 {
		x, next, abandon := handles[r.IntN(2)], maps.Clone(model), r.IntN(6) == 0
		err := x.Update(t.Context(), func(tx *Tx) error {
			for range r.IntN(30) {
				check(t, change(r, tx, next))
			}
			if compare(t, r, x, next); abandon {
				return errAbandon
			}
			return nil
		})
		if abandon != errors.Is(err, errAbandon) || !abandon && err != nil {
			t.Fatal(err)
		} else if !abandon {
			model = next
		}
		if r.IntN(5) == 0 {
			check(t, handles[r.IntN(2)].Tidy(t.Context()))
		}
		x = handles[r.IntN(2)]
		check(t, x.Reload(t.Context()))
		compare(t, r, x, model)
	}
	compare(t, r, mustOpen(t, dir), model)
}

func change(r *rand.Rand, tx *Tx, model map[string]Record) error {
	rec := randomRecord(r)
	switch old, ok := model[rec.Path]; r.IntN(5) {
	case 0:
		delete(model, rec.Path)
		return tx.RemovePath(rec.Path)
	case 1:
		if old.Stamp = rec.Stamp; ok {
			model[rec.Path] = old
		}
		return tx.Restamp(rec.Path, rec.Stamp)
	}
	model[rec.Path] = rec
	return tx.Put(Prepare(rec))
}

func compare(t *testing.T, r *rand.Rand, x *Index, model map[string]Record) {
	t.Helper()
	f, limit := randomFilter(r), r.IntN(12)-1
	state, classes, tags := State{Files: len(model)}, map[Class]int{}, map[string]int{}
	var entries []Entry
	var w0 []string
	for _, rec := range model {
		state.Digest += rec.Stamp
		if rec.Class.Hidden {
			rec.Text = Text{}
			state.Hidden++
		} else {
			for _, tag := range slices.Compact(slices.Clone(rec.Labels[:2])) {
				tags[tag]++
			}
		}
		if rec.Text.Body == "w0" {
			w0 = append(w0, rec.Path)
		}
		if f.passes(rec) {
			classes[rec.Class]++
			entries = append(entries, Entry{Path: rec.Path, Stamp: rec.Stamp, Version: rec.Version, Updated: rec.Updated, Title: rec.Text.Title})
		}
	}
	stamps, err := x.Stamps()
	check(t, err)
	sum := uint64(0)
	for stamp := range stamps {
		sum += stamp
	}
	if x.State() != state || sum != state.Digest {
		t.Fatalf("state %v with stamps %d, want %v", x.State(), sum, state)
	}
	slices.Sort(w0)
	wantHolders(t, x, "w0", w0...)

	slices.SortFunc(entries, func(a, b Entry) int { return cmp.Or(b.Updated.Compare(a.Updated), cmp.Compare(a.Path, b.Path)) })
	page := entries
	if limit != 0 {
		page = page[:min(max(limit, 0), len(page))]
	}
	if got, total, err := x.Select(f, limit); err != nil || total != len(entries) || !slices.Equal(got, page) {
		t.Fatalf("Select(%+v, %d) = %v, %d, %v; want %v, %d", f, limit, got, total, err, page, len(entries))
	}
	for _, want := range page {
		if got, ok, err := x.Lookup(want.Path); !ok || got != want {
			t.Fatalf("Lookup = %v, %v; want %v", got, err, want)
		}
	}
	if got, err := x.Classes(f); err != nil || !maps.Equal(got, classes) {
		t.Fatalf("Classes = %v, %v; want %v", got, err, classes)
	}
	if got, err := x.LabelCounts("tag:"); err != nil || !maps.Equal(got, tags) {
		t.Fatalf("LabelCounts = %v, %v; want %v", got, err, tags)
	}
}

func TestIndex_cursor(t *testing.T) {
	dir := t.TempDir()
	a, b := mustOpen(t, dir), mustOpen(t, dir)
	check(t, a.Update(t.Context(), func(tx *Tx) error { tx.SetCursor("42"); return nil }))
	if check(t, b.Reload(t.Context())); b.State().Cursor != "42" {
		t.Errorf("got %+v", b.State())
	}
}

func TestView_ignoresLaterCommits(t *testing.T) {
	dir := t.TempDir()
	a, b := mustOpen(t, dir), mustOpen(t, dir)
	check(t, put(t.Context(), a, record("n", "old")))
	v, err := a.View(t.Context(), Filter{})
	check(t, err)
	check(t, put(t.Context(), b, record("n", "new")))
	wantHolders(t, a, "old", "n")
	wantHolders(t, a, "new")
	v.Close()
	wantHolders(t, a, "new", "n")
	if _, err := a.Entry(0); !errors.Is(err, ErrNoRecord) {
		t.Errorf("the replaced record gives %v", err)
	}
}

func TestView_Words(t *testing.T) {
	x := mustOpen(t, "")
	check(t, put(t.Context(), x, record("a", "pgBouncer bounce bounced"), record("b", "debounce, bounce! Кэш")))
	v, err := x.View(t.Context(), Filter{})
	check(t, err)
	defer v.Close()
	for part, want := range map[string][]string{
		"bounce": {"bounce", "bounced", "debounce", "pgbouncer"}, " bounce": {"bounce", "bounced"},
		"ce ": {"bounce", "debounce"}, " d": {"debounce"}, "gb": {"pgbouncer"}, "э": {"кэш"}, "ouch": nil,
	} {
		var got []string
		check(t, v.Words(part, func(word string) bool { got = append(got, word); return true }))
		if slices.Sort(got); !slices.Equal(got, want) {
			t.Errorf("%q is in %q, want %q", part, got, want)
		}
	}
}

func TestUpdate_stopsWaitingWhenTheContextEnds(t *testing.T) {
	dir := t.TempDir()
	a, b := mustOpen(t, dir), mustOpen(t, dir)
	check(t, a.Update(t.Context(), func(*Tx) error {
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		defer cancel()
		if err := put(ctx, b, record("n", "word")); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
		return nil
	}))
	check(t, put(t.Context(), b, record("n", "word")))
	wantHolders(t, a, "word", "n")
}
