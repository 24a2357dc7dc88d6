package index

import (
	"math"
	"slices"
	"strings"
)

// A Posting says that a record has a term, and about how often.
//
// It is a row id of the FTS5 table. A record has one row for each level of
// frequency, which lists the terms at that level. So the row ids that match a
// term are all that ranking needs, and FTS5 stores and reads nothing else.
type Posting uint32

const (
	levelBits = 4
	levels    = 1 << levelBits
	maxID     = math.MaxUint32 >> levelBits
)

// frequencies are the least weighted count of a term at each level. Ranking
// saturates, so that large counts need not be exact.
var frequencies = [levels]int{1, 2, 3, 4, 5, 6, 7, 9, 11, 14, 18, 24, 32, 48, 80, 160}

func levelOf(weight int) (level int) {
	for level+1 < levels && frequencies[level+1] <= weight {
		level++
	}
	return level
}

func posting(id ID, level int) Posting { return Posting(id)<<levelBits | Posting(level) }

// ID returns the record.
func (p Posting) ID() ID { return ID(p >> levelBits) }

// Frequency returns the term's count in the record, weighted by field.
func (p Posting) Frequency() int { return frequencies[p%levels] }

func (x *Index) addTerms(id ID, terms *[levels]string) error {
	for level, text := range terms {
		if text == "" {
			continue
		}
		p := posting(id, level)
		if err := x.db.exec(`INSERT INTO terms(rowid, text) VALUES (?, ?)`, int64(p), text); err != nil {
			return err
		}
		x.lists.extend(text, p)
	}
	return nil
}

func (x *Index) removeTerms(id ID) error {
	return x.db.exec(`DELETE FROM terms WHERE rowid BETWEEN ? AND ?`, int64(posting(id, 0)), int64(posting(id, levels-1)))
}

const selectPostings = `SELECT 1 FROM terms WHERE terms MATCH ? AND collect(rowid)`

// postings returns the postings of a term, or of all that begin with it if it
// ends in "*", by ascending ID. If there are more than limit, it returns some
// number above limit of the first. The result is valid until the next update.
func (x *Index) postings(term string, limit int) ([]Posting, error) {
	if l := x.lists.byTerm[term]; l != nil {
		if l.removals != x.removals() {
			l.postings = slices.DeleteFunc(l.postings, func(p Posting) bool { return !x.has(p.ID()) })
			l.removals = x.removals()
		}
		if l.complete || len(l.postings) > limit {
			return l.postings, nil
		}
	}
	found, intact := x.scratch[:0], x.removals() == 0
	x.db.collect = func(rowid int64) bool {
		if p := Posting(rowid); intact && int(p.ID()) < x.ids() || x.has(p.ID()) {
			found = append(found, p)
		}
		return len(found) > limit
	}
	text, prefix := strings.CutSuffix(term, "*")
	match := `"` + text + `"` + term[len(text):]
	if err := x.db.exec(selectPostings, match); err != nil {
		return nil, err
	}
	x.scratch, found = found, slices.Clone(found)
	if !prefix {
		x.lists.add(term, &postingList{found, len(found) <= limit, x.removals()})
	}
	return found, nil
}

// removals counts the records that have ever been removed.
func (x *Index) removals() int { return x.ids() - x.state.Files }

// All is the limit that lets [View.Postings] return everything.
const All = math.MaxInt

// A postingCache holds the postings that were read since another process last
// changed the index. It follows this process's own changes.
type postingCache struct {
	byTerm map[string]*postingList
	size   int // roughly, in postings
}

type postingList struct {
	postings []Posting
	complete bool
	removals int // Index.removals when the removed records were last left out
}

const (
	maxCachedPostings = 1 << 19
	listOverhead      = 16
)

func (c *postingCache) add(term string, l *postingList) {
	if c.byTerm == nil || c.size > maxCachedPostings {
		*c = postingCache{byTerm: map[string]*postingList{}}
	}
	c.byTerm[strings.Clone(term)] = l
	c.size += cap(l.postings) + listOverhead
}

// extend adds a new record's posting to the lists of its terms.
func (c *postingCache) extend(terms string, p Posting) {
	if c.size > maxCachedPostings {
		*c = postingCache{}
	}
	if len(c.byTerm) == 0 {
		return
	}
	for term := range strings.SplitSeq(terms, " ") {
		// Every look-up counts, so that a long import soon drops the cache.
		c.size++
		if l := c.byTerm[term]; l != nil && l.complete {
			l.postings = append(l.postings, p)
		}
	}
}
