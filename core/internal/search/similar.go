package search

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/kioku/kioku/core/internal/index"
	"github.com/kioku/kioku/core/internal/order"
)

const (
	maxSimilar = 3

	// A note's maxProbes most telling terms are looked up. Those that more than
	// commonProbe notes have tell nothing, unless the note has few others.
	maxProbes   = 8
	commonProbe = 200
	// A note is read if it has minProbeShare of the probes by rarity, and if its
	// length is within a factor of maxLengthRatio.
	minProbeShare  = 0.5
	maxLengthRatio = 3
)

// Similar returns the notes that say much the same as t, most alike first. A
// hit's score is the share of their terms that the two have in common.
func Similar(ctx context.Context, sources []Source, t index.Text) ([]Hit, error) {
	c, err := openCorpus(ctx, sources)
	if err != nil {
		return nil, err
	}
	defer c.close()
	if c.notes == 0 {
		return nil, nil
	}
	mine := profileOf(c.analyzer, t)
	candidates, err := c.lookAlikes(mine)
	if err != nil {
		return nil, err
	}
	var hits []Hit
	for _, candidate := range candidates {
		hit, page, err := c.open(candidate)
		if err != nil {
			return nil, err
		}
		if page == nil {
			continue
		}
		if hit.Score = likeness(mine, profileOf(c.analyzer, page.Text)); hit.Score > 0 {
			hit.Snippet = excerpt(page.Body, 0)
			hits = append(hits, hit)
		}
	}
	order.Sort(hits, func(a, b Hit) int { return compareHits(&a, &b) })
	return hits[:min(len(hits), maxSimilar)], nil
}

// lookAlikes returns the notes that have most of a sample of p's terms.
func (c *corpus) lookAlikes(p profile) ([]candidate, error) {
	probes, total, err := c.probe(p)
	if err != nil {
		return nil, err
	}
	best := newShortlist(maxSimilar + 1)
	for i, part := range c.parts {
		shares := map[index.ID]float64{}
		for _, probe := range probes {
			for _, posting := range probe.lists[i] {
				shares[posting.ID()] += probe.value / total
			}
		}
		for id, share := range shares {
			if share < minProbeShare || !part.Passes(id) {
				continue
			}
			// The slack is for tags, which only the index counts.
			mine, theirs := float64(min(p.length, index.MaxLength)+10), float64(part.Length(id)+10)
			if ratio := max(mine/theirs, theirs/mine); ratio <= maxLengthRatio {
				best.offer(part, id, share/math.Sqrt(ratio))
			}
		}
	}
	return c.take(best)
}

// probe looks up the most telling of p's terms, and sums their values.
func (c *corpus) probe(p profile) (probes []sense, total float64, err error) {
	topics := slices.Clone(p.topics)
	order.Sort(topics, func(a, b topic) int { return cmp.Compare(b.promise(), a.promise()) })
	common := commonProbe
	if len(topics) <= maxProbes {
		common *= 20
	}
	for i, t := range topics {
		if i >= 2*maxProbes || i >= maxProbes && len(probes) >= maxProbes/2 {
			break
		}
		l, err := c.postings(t.Text, common)
		if err != nil {
			return nil, 0, err
		}
		if n := l.notes(); 0 < n && n <= common {
			probes = append(probes, sense{l, c.rarity(n)})
			total += c.rarity(n)
		}
	}
	return probes, total, nil
}

// promise guesses how well a term tells its note from others.
func (t topic) promise() int {
	n := min(len(t.Text), 12) + 2*min(t.count, 3)
	if t.inTitle {
		n += 2
	}
	if t.Name {
		n += 6
	}
	return n
}
