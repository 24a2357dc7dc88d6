package search

import (
	"strings"

	"github.com/kioku/kioku/core/internal/index"
)

// A reading is a note whose text has been held against the query.
type reading struct {
	Hit
	*index.Page
	literal bool // it has the query as it was typed
	matches []match
}

// readAll reads some candidates.
func (s *search) readAll(candidates []candidate) error {
	for _, c := range candidates {
		r, err := s.open(c)
		if err != nil {
			return err
		}
		if r != nil {
			s.keep(r, c)
		}
	}
	return nil
}

// readLiterals reads candidates until n of them have had the query literally,
// and keeps only those.
func (s *search) readLiterals(candidates []candidate, n int) error {
	for _, c := range candidates {
		r, err := s.open(c)
		if err != nil {
			return err
		}
		if r != nil && r.literal {
			s.keep(r, c)
			if n--; n == 0 {
				break
			}
		}
	}
	return nil
}

// literals counts the notes read so far that have the query literally.
func (s *search) literals() (n int) {
	for _, r := range s.read {
		if r.literal {
			n++
		}
	}
	return n
}

// open reads a candidate. It returns nil if the source leaves the note out.
func (s *search) open(c candidate) (*reading, error) {
	hit, page, err := s.corpus.open(c)
	if page == nil {
		return nil, err
	}
	return &reading{Hit: hit, Page: page, literal: strings.Contains(page.Folded, s.sought())}, nil
}

// keep refines the score of a reading, and makes it a possible hit.
func (s *search) keep(r *reading, c candidate) {
	r.matches = s.matches(r.Folded)
	r.Score += s.bonus(r) * s.weight(c.part, c.id)
	for _, phrase := range s.phrases {
		if strings.Contains(phrase, " ") && strings.Contains(r.Folded, phrase) {
			r.Score *= 1 + 1/float64(len(s.phrases))
		}
	}
	s.read = append(s.read, r)
}

// A sighting is how a note has one term.
type sighting struct {
	loosely, exactly, verbatim bool
	inTitle, near, followed    bool
	lead                       float64 // from 1 at the start of the body, down to 0
}

// bonus returns what a note earns for the form and the places of its matches.
func (s *search) bonus(r *reading) (bonus float64) {
	var seen [maxTerms]sighting
	title := strings.IndexByte(r.Folded, '\n')
	covered, coveredTo := 0, 0
	for i, m := range r.matches {
		t := &seen[m.term]
		t.loosely, t.exactly = true, t.exactly || m.exact
		t.verbatim = t.verbatim || r.Folded[m.start:m.end] == s.terms[m.term].Form
		if m.start < title {
			t.inTitle = true
			covered += max(0, m.end-max(m.start, coveredTo))
			coveredTo = max(coveredTo, m.end)
		} else if m.start >= r.BodyAt && t.lead == 0 {
			t.lead = leadLength / float64(leadLength+m.start-r.BodyAt)
		}
		for _, next := range r.matches[i+1:] {
			if next.start > m.end+nearGap {
				break
			}
			if next.start >= m.end && next.term != m.term {
				t.near, seen[next.term].near = true, true
				t.followed = t.followed || next.term == m.term+1
			}
		}
	}
	for i, t := range s.terms {
		bonus += t.value() * seen[i].share(float64(covered)/float64(max(title, 1)))
		if seen[i].followed {
			bonus += followsBonus * (t.value() + s.terms[i+1].value()) / 2
		}
	}
	return bonus
}

// share returns how much of its value a term adds, given how much of the title
// the query covers.
func (t sighting) share(ofTitle float64) float64 {
	share := leadBonus * t.lead
	if t.loosely && !t.exactly {
		share += looseBonus
	}
	if t.verbatim {
		share += formBonus
	}
	if t.inTitle {
		share += titleBonus * ofTitle
	}
	if t.near {
		share += nearBonus
	}
	return share
}
