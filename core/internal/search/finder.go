package search

import (
	"math/bits"
	"unicode/utf8"
)

// A finder looks for all the needles of a query in one pass over a text.
type finder struct {
	seekers []seeker
	// Bit i%32 of ends[n][c] is set if seeker i's key may have c, n bytes before
	// its last. Three bytes rule out nearly every place in any script.
	ends [3][256]uint32
}

// A seeker is a needle, and how far it has got in one text.
type seeker struct {
	needle
	key  string // what a match begins with
	term int
	from int // where the next match may begin
	left int // how many more are wanted
}

func newFinder(terms []*term) *finder {
	f := new(finder)
	for i, t := range terms {
		for _, n := range t.needles {
			key := n.text
			if !n.anywhere && len(key) > looseLength && key[looseLength] < utf8.RuneSelf {
				key = key[:looseLength]
			}
			f.add(seeker{needle: n, key: key, term: i})
		}
	}
	return f
}

func (f *finder) add(s seeker) {
	bit := uint32(1) << (len(f.seekers) % 32)
	for n := range f.ends {
		if n < len(s.key) {
			f.ends[n][s.key[len(s.key)-1-n]] |= bit
			continue
		}
		for c := range f.ends[n] {
			f.ends[n][c] |= bit
		}
	}
	f.seekers = append(f.seekers, s)
}

// anyTerm makes [search.appendMatches] look for all the terms.
const anyTerm = -1

// appendMatches appends the matches of a term that begin at or after from, up
// to maxMatches for each needle.
func (s *search) appendMatches(found []match, text string, from, term int) []match {
	f := s.finder
	for i := range f.seekers {
		k := &f.seekers[i]
		if k.from, k.left = from, maxMatches; term != anyTerm && term != k.term {
			k.left = 0
		}
	}
	two, one := ^uint32(0), ^uint32(0) // the seekers that the last two bytes suit, and the last one
	for i := from; i < len(text); i++ {
		c := text[i]
		three := two & f.ends[0][c]
		two, one = one&f.ends[1][c], f.ends[2][c]
		for ; three != 0; three &= three - 1 {
			for n := bits.TrailingZeros32(three); n < len(f.seekers); n += 32 {
				found = s.appendMatch(found, text, i+1, &f.seekers[n])
			}
		}
	}
	return found
}

// appendMatch appends a seeker's match, if it has one whose key ends at end.
func (s *search) appendMatch(found []match, text string, end int, k *seeker) []match {
	at := end - len(k.key)
	if k.left == 0 || at < k.from || text[at:end] != k.key {
		return found
	}
	m, ok := s.matchAt(text, at, k.needle)
	if m.term, k.from = k.term, max(m.end, end); !ok {
		return found
	}
	k.left--
	return append(found, m)
}
