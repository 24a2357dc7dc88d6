package search

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kioku/kioku/core/internal/index"
)

var storeSize = flag.Int("size", 10000, "how many of -notes the benchmarks store")

// BenchmarkStore times what this package and the index add to each operation.
// It takes its queries from queries.txt beside -notes.
func BenchmarkStore(b *testing.B) {
	if *notesFile == "" {
		b.Skip("needs -notes")
	}
	const spare = 100
	all := records(readRows(b, *notesFile, *storeSize+spare))
	data, err := os.ReadFile(filepath.Join(filepath.Dir(*notesFile), "queries.txt"))
	if err != nil {
		b.Fatal(err)
	}
	queries := strings.Split(strings.TrimSpace(string(data)), "\n")
	dir := b.TempDir()
	s := newStoreIn(b, dir)
	b.Run("build", func(b *testing.B) {
		for b.Loop() {
			if err := s.index.Reset(b.Context()); err != nil {
				b.Fatal(err)
			}
			for batch := range slices.Chunk(all[:len(all)-spare], 2000) {
				s.put(batch...)
			}
		}
	})
	s.index.Close()
	reopen := func() *store {
		fresh := newStoreIn(b, dir)
		fresh.texts = s.texts
		return fresh
	}
	// each times n calls on a newly opened index, so that no cache is warmer than
	// it would be in use.
	each := func(name string, n int, call func(s *store, i int)) {
		b.Run(name, func(b *testing.B) {
			var times []time.Duration
			for b.Loop() {
				s := reopen()
				for i := range n {
					start := time.Now()
					call(s, i)
					times = append(times, time.Since(start))
				}
				s.index.Close()
			}
			slices.Sort(times)
			b.ReportMetric(float64(times[len(times)/2].Microseconds()), "p50-µs")
			b.ReportMetric(float64(times[len(times)*95/100].Microseconds()), "p95-µs")
		})
	}
	each("find", len(queries), func(s *store, i int) { s.find(queries[i]) })
	each("open+find", 100, func(s *store, i int) {
		s.index.Close()
		*s = *reopen()
		s.find(queries[i])
	})
	each("list", 20, func(s *store, _ int) {
		if _, _, err := s.index.Select(index.Filter{}, 20); err != nil {
			b.Fatal(err)
		}
	})
	others := all[len(all)-spare:]
	each("similar", spare, func(s *store, i int) { s.similar(others[i].Text) })
	each("keywords", spare, func(s *store, i int) {
		if _, err := Keywords(b.Context(), []Source{s.source()}, others[i].Text); err != nil {
			b.Fatal(err)
		}
	})
	each("put", spare, func(s *store, i int) { s.put(others[i]) })
}
