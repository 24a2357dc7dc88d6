// Package search ranks the notes of several indexes as one collection.
//
// [Find] scores every note that has one of the query's terms from the index
// alone. It then reads the best few, to reward literal matches and terms that
// stand close together, and to cut their snippets. If that leaves room, it adds
// the notes that have the query inside their words.
//
// No result depends on the order in which notes were indexed, or on notes that
// have been removed.
package search

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/kioku/kioku/core/internal/index"
	"github.com/kioku/kioku/core/internal/order"
)

// A Source is an index to search, and the way to its notes.
type Source struct {
	Index *index.Index
	// Filter selects the notes that may be returned. The others still count in
	// the statistics.
	Filter index.Filter
	// Load reads a note, or returns nil to leave it out. It may read Index,
	// but not update it.
	Load func(index.Entry) *index.Page
}

// A Query is what to look for.
type Query struct {
	// Text is any text. Quotes mark a phrase, and a "*" after a word a prefix.
	Text string
	// Limit is the most hits to return.
	Limit int
	// Now gives words like "yesterday" their meaning, and dates their time zone.
	Now time.Time
	// Weight, if set, returns a positive factor for the scores of a class.
	Weight func(index.Class) float64
}

// A Hit is a note that was found.
type Hit struct {
	// Source is the note's place among the sources.
	Source int
	Entry  index.Entry
	Score  float64
	// Snippet is the passage that matched, on one line.
	Snippet string
	// Highlights are the byte ranges of the matches in Snippet.
	Highlights [][2]int
}

// Find returns the notes that best match q, best first. Among equals, the newer
// comes first.
//
// If it returns fewer than q.Limit, they include every note that has q.Text in
// a field, whatever the case. Hits that have it come before those that do not.
func Find(ctx context.Context, sources []Source, q Query) ([]Hit, error) {
	c, err := openCorpus(ctx, sources)
	if err != nil {
		return nil, err
	}
	defer c.close()
	s := newSearch(c, q)
	if s.limit <= 0 || s.literal == "" {
		return nil, nil
	}
	for _, step := range []func() error{s.fetchTerms, s.readBest, s.readSubstrings} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return s.hits(), nil
}

// A search is one run of [Find].
type search struct {
	*corpus
	*plan
	limit  int
	period period

	guesses    int              // unknown words looked into
	containers map[string]lists // by part of a word
	finder     *finder
	read       []*reading
	scratch    []match
}

func newSearch(c *corpus, q Query) *search {
	s := &search{corpus: c, plan: newPlan(c.analyzer, q.Text), limit: min(q.Limit, c.notes), containers: map[string]lists{}}
	s.period = periodIn(s.literal, q.Now)
	if q.Weight != nil {
		for _, p := range c.parts {
			for _, class := range p.Classes() {
				p.weights = append(p.weights, q.Weight(class))
			}
		}
	}
	return s
}

// weight returns the factor that the query gives to a note, whatever its text.
func (s *search) weight(p *part, id index.ID) float64 {
	w := 1.0
	if p.weights != nil {
		w = p.weights[p.ClassOf(id)]
	}
	if !s.period.until.IsZero() && s.period.has(p.Updated(id)) {
		w *= periodFactor
	}
	return w
}

// hits ranks what has been read.
func (s *search) hits() []Hit {
	// The scores of literal matches begin where the others' end.
	base := 0.0
	for _, r := range s.read {
		if !r.literal {
			base = max(base, r.Score)
		}
	}
	for _, r := range s.read {
		if r.literal {
			r.Score += base
		}
	}
	order.Sort(s.read, func(a, b *reading) int { return compareHits(&a.Hit, &b.Hit) })
	hits := make([]Hit, min(s.limit, len(s.read)))
	for i := range hits {
		hits[i] = s.read[i].Hit
		hits[i].Snippet, hits[i].Highlights = s.snippet(s.read[i])
	}
	return hits
}

func compareHits(a, b *Hit) int {
	if a.Score != b.Score {
		return cmp.Compare(b.Score, a.Score)
	}
	return cmp.Or(b.Entry.Updated.Compare(a.Entry.Updated), a.Source-b.Source, strings.Compare(a.Entry.Path, b.Entry.Path))
}
