package search

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/kioku/kioku/core/internal/analysis"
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
func (s *search) matches(text string) (found []match) {
	var rare []match
	var cut []match // the last match of each frequent term
	for i, t := range s.terms {
		before := len(found)
		for _, n := range t.needles {
			found = s.appendMatches(found, text, 0, n, i)
		}
		if n := len(found) - before; n >= maxMatches {
			cut = append(cut, found[len(found)-1])
		} else if n > 0 && len(rare) < maxMatches {
			rare = append(rare, found[before], found[len(found)-1])
		}
	}
	// In a long text, frequent terms matter where they stand beside rare ones.
	for _, m := range slices.Compact(rare) {
		for _, last := range cut {
			from, to := max(last.end, m.start-snippetSize), min(len(text), m.end+snippetSize)
			for _, n := range s.terms[last.term].needles {
				found = s.appendMatches(found, text[:to], min(from, to), n, last.term)
			}
		}
	}
	slices.SortFunc(found, func(a, b match) int { return cmp.Or(a.start-b.start, a.term-b.term, a.end-b.end) })
	return found
}

func (s *search) appendMatches(found []match, text string, from int, n needle, term int) []match {
	key := n.text
	if !n.anywhere && len(key) > looseLength && key[looseLength] < utf8.RuneSelf {
		key = key[:looseLength]
	}
	for limit := len(found) + maxMatches; len(found) < limit; {
		at := indexOf(text[from:], key)
		if at < 0 {
			break
		}
		m, ok := s.matchAt(text, from+at, n)
		if m.term, from = term, max(m.end, from+at+len(key)); ok {
			found = append(found, m)
		}
	}
	return found
}

// indexOf is [strings.Index], but looks for a key outside ASCII by its last byte:
// the characters of a script have their first in common.
func indexOf(text, key string) int {
	const longest = 12 // with longer keys, a false start could cost much
	if key == "" || key[0] < utf8.RuneSelf || len(key) > longest {
		return strings.Index(text, key)
	}
	for end := len(key) - 1; end < len(text); {
		n := strings.IndexByte(text[end:], key[len(key)-1])
		if n < 0 {
			break
		}
		if end += n + 1; strings.HasSuffix(text[:end], key) {
			return end - len(key)
		}
	}
	return -1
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
