package search

import "github.com/kioku/kioku/core/internal/analysis"

// readBest scores the notes by their terms, and reads the best of them.
func (s *search) readBest() error {
	boards := make([]*scoreboard, len(s.parts))
	for i := range boards {
		boards[i] = s.score(i)
		defer boards[i].release()
	}
	depth := s.limit
	if !s.oneWord() {
		depth = max(depth, readDepth)
	}
	// Notes that their source leaves out make room for another round.
	for len(s.read) < s.limit {
		taken, err := s.take(s.shortlist(boards, depth, false))
		if len(taken) == 0 || err != nil {
			return err
		}
		if err := s.readAll(taken); err != nil {
			return err
		}
	}
	return s.readComplete(boards)
}

// readComplete looks for the query as it was typed in more of the notes that
// have all its terms: a long note can have it and yet score low. For a phrase or
// a name it goes on until it has enough, or has read them all.
func (s *search) readComplete(boards []*scoreboard) error {
	if !s.insists() && s.oneWord() && len(s.terms) == 1 {
		return nil // any form of a word is as good
	}
	for depth := s.limit; s.literals() < s.limit; depth *= 8 {
		taken, err := s.take(s.shortlist(boards, depth, true))
		if len(taken) == 0 || err != nil {
			return err
		}
		if err := s.readLiterals(taken, s.limit-s.literals()); err != nil || !s.insists() {
			return err
		}
	}
	return nil
}

// shortlist picks the n best notes that are yet to be read. If complete is set,
// it picks among those that have all the query's terms and punctuation.
func (s *search) shortlist(boards []*scoreboard, n int, complete bool) shortlist {
	var terms uint8
	var punctuation analysis.Punctuation
	if complete {
		punctuation = analysis.PunctuationOf(s.sought())
		for _, t := range s.terms {
			if !t.minor {
				terms++
			}
		}
	}
	list := newShortlist(n)
	for i, p := range s.parts {
		for _, t := range boards[i].tallies {
			if !t.found || t.terms < terms {
				continue
			}
			if score := float64(t.score) * s.weight(p, t.id); list.best.Wants(score) && p.Passes(t.id) && p.Has(t.id, punctuation) {
				list.offer(p, t.id, score)
			}
		}
	}
	return list
}
