package search

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/kioku/kioku/core/internal/analysis"
	"github.com/kioku/kioku/core/internal/order"
)

const (
	// maxMatches is how many matches of one needle are looked at in one text.
	maxMatches = 48
	// Words that share looseLength bytes at their start match loosely.
	looseLength = 4
)

// A needle finds a term in folded text, much faster than analysing the text.
type needle struct {
	text string
	// A word that begins with text is the term if it has this stem.
	stem string
	// anyEnding makes every word that begins with text the term.
	anyEnding bool
	// anywhere makes text the term, even within a word.
	anywhere bool
}

func needlesOf(t analysis.Term) []needle {
	if t.Role != analysis.Word && t.Role != analysis.Part {
		return []needle{{text: t.Form, anywhere: true}}
	}
	var needles []needle
	forms := analysis.IrregularForms(t)
	for _, form := range forms {
		if !strings.HasPrefix(form, t.Text) {
			needles = append(needles, needle{text: form, stem: t.Text})
		}
	}
	root := t.Text
	if forms == nil {
		// Stems end in "i" for "y", and in an "e" that endings replace.
		root = analysis.CommonPrefix(t.Form, t.Text)
		if len(root) > 3 && strings.ContainsAny(root[len(root)-1:], "ie") {
			root = root[:len(root)-1]
		}
	}
	if root == "" {
		root = t.Form
	}
	return append(needles, needle{text: root, stem: t.Text})
}

// A match is a place where a text has a term, or something like it.
type match struct {
	start, end int
	term       int // in plan.terms
	exact      bool
}

// matches returns the matches of the query's terms in folded text, in order.
func (s *search) matches(text string) []match {
	found := s.appendMatches(s.scratch[:0], text, 0, anyTerm)
	if len(found) >= maxMatches {
		found = s.appendNeighbours(found, text)
	}
	order.Sort(found, func(a, b match) int { return cmp.Or(a.start-b.start, a.term-b.term, a.end-b.end) })
	s.scratch = found
	return slices.Clone(found)
}

// appendNeighbours goes on with the terms that have too many matches in a long
// text. They matter where they stand beside a rare term's first or last.
func (s *search) appendNeighbours(found []match, text string) []match {
	type span struct {
		n           int
		first, last match
	}
	spans := make([]span, len(s.terms))
	for _, m := range found {
		t := &spans[m.term]
		if t.n, t.last = t.n+1, m; t.n == 1 {
			t.first = m
		}
	}
	var rare, cut []match
	for _, t := range spans {
		if t.n >= maxMatches {
			cut = append(cut, t.last)
		} else if t.n > 0 && len(rare) < maxMatches {
			rare = append(rare, t.first, t.last)
		}
	}
	for _, m := range slices.Compact(rare) {
		for _, last := range cut {
			from, to := max(last.end, m.start-snippetSize), min(len(text), m.end+snippetSize)
			found = s.appendMatches(found, text[:to], from, last.term)
		}
	}
	return found
}

// matchAt judges a place in text that begins like a needle.
func (s *search) matchAt(text string, at int, n needle) (m match, ok bool) {
	if n.anywhere {
		return match{start: at, end: at + len(n.text), exact: true}, true
	}
	whole, telling := strings.HasPrefix(text[at:], n.text), len(n.text) >= looseLength
	if before, _ := utf8.DecodeLastRuneInString(text[:at]); analysis.KindOf(before) == analysis.Letter {
		if !whole || !telling {
			return m, false
		}
		return match{start: at, end: at + len(n.text)}, true
	}
	m = match{start: at, end: analysis.RunEnd(text, at, analysis.Letter)}
	word := text[m.start:m.end]
	m.exact = whole && (n.anyEnding || word == n.stem || s.analyzer.Stem(word) == n.stem)
	return m, m.exact || telling
}

// bestWindow returns the run of matches within width bytes whose distinct terms
// are worth most.
func (s *search) bestWindow(matches []match, width int) (best []match) {
	var counts [maxTerms]int
	sum, worth, first := 0.0, 0.0, 0
	for last, m := range matches {
		if counts[m.term]++; counts[m.term] == 1 {
			sum += s.terms[m.term].value()
		}
		for ; first < last && (m.end-matches[first].start > width || counts[matches[first].term] > 1); first++ {
			gone := matches[first].term
			if counts[gone]--; counts[gone] == 0 {
				sum -= s.terms[gone].value()
			}
		}
		if sum > worth+1e-9 {
			best, worth = matches[first:last+1], sum
		}
	}
	return best
}
