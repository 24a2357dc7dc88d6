package search

import (
	"cmp"
	"slices"

	"github.com/kioku/kioku/core/internal/analysis"
	"github.com/kioku/kioku/core/internal/index"
	"github.com/kioku/kioku/core/internal/order"
)

// substringScore is the score of a note that has the query but none of its terms.
const substringScore = 0.001

// maxClues is the most pieces of a query that are looked up to narrow down the
// notes that can contain it.
const maxClues = 8

// readSubstrings fills the room that is left with notes that contain the query,
// newest first.
func (s *search) readSubstrings() error {
	if len(s.read) >= s.limit {
		return nil
	}
	suspects, err := s.suspects(s.sought())
	if err != nil {
		return err
	}
	punctuation := analysis.PunctuationOf(s.sought())
	for batch := s.limit; len(s.read) < s.limit; batch *= 4 {
		next := newShortlist(batch)
		for i, p := range s.parts {
			for id := range suspects[i].All() {
				if p.Has(id, punctuation) {
					next.offer(p, id, substringScore*s.weight(p, id))
				}
			}
		}
		taken, err := s.take(next)
		if len(taken) == 0 || err != nil {
			return err
		}
		if err := s.readLiterals(taken, s.limit-len(s.read)); err != nil {
			return err
		}
	}
	return nil
}

// A clue is something that every note containing a text must have.
type clue struct {
	text string
	// If inWord is set, text is as for [index.View.Words]. Or else it is a term.
	inWord bool
}

// suspects returns, for each part, a set that includes the notes that pass the
// filter and contain text.
func (s *search) suspects(text string) ([]index.Set, error) {
	var suspects []index.Set
	for _, c := range s.clues(text) {
		var l lists
		var err error
		if c.inWord {
			l, err = s.containing(c.text)
		} else {
			l, err = s.postings(c.text, index.All)
		}
		if err != nil {
			return nil, err
		}
		if l == nil { // too common to be a clue
			continue
		}
		left := 0
		narrowed := make([]index.Set, len(s.parts))
		for i, p := range s.parts {
			narrowed[i] = p.NewSet()
			for _, posting := range l[i] {
				if id := posting.ID(); (suspects == nil || suspects[i].Has(id)) && !p.taken.Has(id) && p.Passes(id) {
					narrowed[i].Add(id)
					left++
				}
			}
		}
		if suspects = narrowed; left <= 2 { // reading them costs less than asking again
			break
		}
	}
	if suspects == nil {
		for _, p := range s.parts {
			all := p.NewSet()
			for id := range p.Passing() {
				all.Add(id)
			}
			suspects = append(suspects, all)
		}
	}
	return suspects, nil
}

// clues returns the best clues to folded text. Long ones are rare, and terms are
// quicker to look up than parts of words.
func (s *search) clues(text string) (clues []clue) {
	for t := range analysis.Tokens(text) {
		piece := text[t.Start:t.End]
		switch {
		case t.Kind != analysis.Letter:
			s.analyzer.Terms(piece, func(t analysis.Term) { clues = append(clues, clue{text: t.Text}) })
		case t.Start > 0 && t.End < len(text):
			clues = append(clues, clue{text: s.analyzer.Stem(piece)})
		case t.Start > 0: // the note's word may go on
			clues = append(clues, clue{" " + piece, true})
		case t.End < len(text):
			clues = append(clues, clue{piece + " ", true})
		default:
			clues = append(clues, clue{piece, true})
		}
	}
	cost := func(c clue) int {
		if c.inWord {
			return -min(len(c.text)-2, 3)
		}
		return -len(c.text)
	}
	order.Sort(clues, func(a, b clue) int { return cmp.Or(cost(a)-cost(b), cmp.Compare(a.text, b.text)) })
	clues = slices.Compact(clues)
	return clues[:min(len(clues), maxClues)]
}
