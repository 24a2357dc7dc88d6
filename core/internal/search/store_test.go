package search

import (
	"testing"
	"time"

	"github.com/kioku/kioku/core/internal/index"
)

var epoch = time.Date(2027, 1, 2, 12, 0, 0, 0, time.UTC)

// A store is an index, and the texts that stand in for its files.
type store struct {
	tb    testing.TB
	index *index.Index
	texts map[string]index.Text
}

func newStore(tb testing.TB, records ...index.Record) *store {
	tb.Helper()
	return newStoreIn(tb, "", records...)
}

func newStoreIn(tb testing.TB, dir string, records ...index.Record) *store {
	tb.Helper()
	x, err := index.Open(tb.Context(), dir)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { x.Close() })
	s := &store{tb, x, map[string]index.Text{}}
	s.put(records...)
	return s
}

func note(path, body string) index.Record {
	return index.Record{Path: path, Updated: epoch, Text: index.Text{Body: body}}
}

func (s *store) update(f func(*index.Tx) error) {
	s.tb.Helper()
	if err := s.index.Update(s.tb.Context(), f); err != nil {
		s.tb.Fatal(err)
	}
}

func (s *store) put(records ...index.Record) {
	s.tb.Helper()
	s.update(func(tx *index.Tx) error {
		for _, r := range records {
			s.texts[r.Path] = r.Text
			if err := tx.Put(index.Prepare(r)); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *store) remove(path string) {
	s.tb.Helper()
	delete(s.texts, path)
	s.update(func(tx *index.Tx) error { return tx.RemovePath(path) })
}

func (s *store) source() Source {
	return Source{Index: s.index, Load: func(e index.Entry) *index.Page {
		if text, ok := s.texts[e.Path]; ok {
			return text.Page()
		}
		return nil
	}}
}

func (s *store) find(query string) []Hit {
	s.tb.Helper()
	return find(s.tb, Query{Text: query, Limit: 10, Now: epoch}, s.source())
}

func find(tb testing.TB, q Query, sources ...Source) []Hit {
	tb.Helper()
	hits, err := Find(tb.Context(), sources, q)
	if err != nil {
		tb.Fatalf("Find(%q): %v", q.Text, err)
	}
	return hits
}

func paths(hits []Hit) []string {
	var list []string
	for _, h := range hits {
		list = append(list, h.Entry.Path)
	}
	return list
}
