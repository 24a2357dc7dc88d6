package search

import (
	"context"
	"math"
	"slices"

	"github.com/kioku/kioku/core/internal/analysis"
	"github.com/kioku/kioku/core/internal/index"
	"github.com/kioku/kioku/core/internal/index/top"
	"github.com/kioku/kioku/core/internal/order"
)

// A corpus is the sources as one collection, for the length of one call.
type corpus struct {
	ctx      context.Context
	analyzer *analysis.Analyzer
	parts    []*part
	notes    int
	length   int64
}

// A part is a source that has notes.
type part struct {
	*index.View
	source  int
	load    func(index.Entry) *index.Page
	weights []float64 // by class, if they differ from one
	taken   index.Set // the notes that corpus.take has returned
}

func openCorpus(ctx context.Context, sources []Source) (*corpus, error) {
	c := &corpus{ctx: ctx, analyzer: analysis.Borrow()}
	for i, source := range sources {
		if source.Index.State().Files == 0 {
			continue
		}
		v, err := source.Index.View(ctx, source.Filter)
		if err != nil {
			c.close()
			return nil, err
		}
		notes, length := v.Size()
		c.notes, c.length = c.notes+notes, c.length+length
		c.parts = append(c.parts, &part{View: v, source: i, load: source.Load, taken: v.NewSet()})
	}
	return c, nil
}

func (c *corpus) close() {
	for _, p := range slices.Backward(c.parts) {
		p.Close()
	}
	c.analyzer.Release()
}

// lists holds the postings of a term in each part.
type lists [][]index.Posting

// notes returns the number of notes that have the term.
func (l lists) notes() (n int) {
	for _, postings := range l {
		n += len(postings)
	}
	return n
}

// postings returns a term's postings. With more than limit, it may stop early.
func (c *corpus) postings(term string, limit int) (l lists, err error) {
	l = make(lists, len(c.parts))
	for i, p := range c.parts {
		if l[i], err = p.Postings(term, limit); err != nil {
			return nil, err
		}
	}
	return l, nil
}

// union returns the postings of the notes in any of some lists, each at its
// highest frequency.
func (c *corpus) union(all ...lists) lists {
	merged := make(lists, len(c.parts))
	for i := range merged {
		for _, l := range all {
			merged[i] = append(merged[i], l[i]...)
		}
		slices.Sort(merged[i])
		kept := merged[i][:0]
		for n, p := range merged[i] {
			if n+1 == len(merged[i]) || merged[i][n+1].ID() != p.ID() {
				kept = append(kept, p)
			}
		}
		merged[i] = kept
	}
	return merged
}

// rarity is the inverse document frequency of a term that n notes have.
func (c *corpus) rarity(n int) float64 {
	return math.Log(1 + (float64(c.notes-n)+0.5)/(float64(n)+0.5))
}

// A candidate is a note that may be worth reading.
type candidate struct {
	part  *part
	id    index.ID
	score float64
}

// A shortlist keeps the candidates with the highest scores.
type shortlist struct {
	n    int
	best *top.Picker[candidate, float64]
}

func newShortlist(n int) shortlist { return shortlist{n, top.New[candidate, float64](n)} }

// offer considers a note that passes its filter.
func (l shortlist) offer(p *part, id index.ID, score float64) {
	if !p.taken.Has(id) {
		l.best.Add(candidate{p, id, score}, score)
	}
}

// take returns a shortlist's candidates in order. No later one accepts them.
func (c *corpus) take(l shortlist) (taken []candidate, err error) {
	for _, group := range l.best.Groups() {
		if len(group) > 1 {
			if group, err = c.newest(group, min(len(group), l.n-len(taken))); err != nil {
				return nil, err
			}
		}
		taken = append(taken, group...)
	}
	for _, t := range taken {
		t.part.taken.Add(t.id)
	}
	for _, p := range c.parts { // offering and ordering notes may have read the index
		if err := p.Err(); err != nil {
			return nil, err
		}
	}
	return taken, nil
}

// newest returns the first n of some candidates whose scores are equal.
func (c *corpus) newest(tied []candidate, n int) (first []candidate, err error) {
	for _, p := range c.parts {
		var ids []index.ID
		for _, t := range tied {
			if t.part == p {
				ids = append(ids, t.id)
			}
		}
		if ids, err = p.Newest(ids, n); err != nil {
			return nil, err
		}
		for _, id := range ids {
			first = append(first, candidate{p, id, tied[0].score})
		}
	}
	order.Sort(first, func(a, b candidate) int {
		return b.part.Updated(b.id).Compare(a.part.Updated(a.id))
	})
	return first[:n], nil
}

// open reads a candidate. The page is nil if the source leaves it out.
func (c *corpus) open(t candidate) (hit Hit, page *index.Page, err error) {
	if err := c.ctx.Err(); err != nil {
		return hit, nil, err
	}
	hit = Hit{Source: t.part.source, Score: t.score}
	if hit.Entry, err = t.part.Entry(t.id); err != nil {
		return hit, nil, err
	}
	return hit, t.part.load(hit.Entry), nil
}
