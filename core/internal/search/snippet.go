package search

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/kioku/kioku/core/internal/analysis"
	"github.com/kioku/kioku/core/internal/order"
)

const (
	snippetSize = 180 // bytes, marks of omission included
	leadIn      = 40  // bytes shown before the first match
	omission    = "…"
)

// snippet returns the passage of a note that matched best, or else its start,
// and the places of the matches in that.
func (s *search) snippet(r *reading) (string, [][2]int) {
	text, at := r.Body, 0
	if start, ok := s.passage(r); ok {
		offset := []int{start}
		analysis.Unfold(text, offset)
		at = offset[0]
	} else if d := r.Description; d != "" {
		text = d
	}
	line := excerpt(text, at)
	return line, s.highlights(line)
}

// passage returns where in the folded body the best matches begin.
func (s *search) passage(r *reading) (start int, ok bool) {
	for _, text := range append([]string{s.sought()}, s.phrases...) {
		// A single word is better found whole, among the matches.
		if at := strings.Index(r.Folded[r.BodyAt:], text); at >= 0 && (len(s.terms) > 1 || s.words != 1 || len(r.matches) == 0) {
			return at, true
		}
	}
	inBody := slices.DeleteFunc(r.matches, func(m match) bool { return m.start < r.BodyAt })
	if slices.ContainsFunc(inBody, func(m match) bool { return m.exact }) {
		inBody = slices.DeleteFunc(inBody, func(m match) bool { return !m.exact })
	}
	window := s.bestWindow(inBody, snippetSize-leadIn-2*len(omission))
	if len(window) == 0 {
		return 0, false
	}
	return window[0].start - r.BodyAt, true
}

// excerpt returns a line's worth of text from a little before an offset.
func excerpt(text string, at int) string {
	text = strings.TrimRightFunc(text, isBlank)
	at = min(at, len(text))
	start := max(0, min(at-leadIn, len(text)-snippetSize+2*len(omission)))
	if start <= len(omission) || len(text) <= snippetSize {
		start = 0
	} else if n := strings.IndexFunc(text[start:at], isBlank); n >= 0 && n < leadIn {
		start += n
	}
	for start < len(text) && !utf8.RuneStart(text[start]) {
		start++
	}
	line := make([]byte, 0, snippetSize+utf8.UTFMax)
	if start > 0 {
		line = append(line, omission...)
	}
	for _, r := range strings.TrimLeftFunc(text[start:], isBlank) {
		if !isBlank(r) {
			line = utf8.AppendRune(line, r)
		} else if line[len(line)-1] != ' ' {
			line = append(line, ' ')
		}
		if len(line) > snippetSize {
			return shorten(string(line))
		}
	}
	return string(line)
}

// shorten cuts a line to fit, between words if it can.
func shorten(line string) string {
	end := snippetSize - len(omission)
	if space := strings.LastIndexByte(line[:end+1], ' '); space > end-20 {
		end = space
	}
	for !utf8.RuneStart(line[end]) {
		end--
	}
	return line[:end] + omission
}

func isBlank(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }

// highlights returns the ranges of line that match, in order and apart.
func (s *search) highlights(line string) (ranges [][2]int) {
	folded := analysis.Fold(line)
	found := slices.DeleteFunc(s.matches(folded), func(m match) bool {
		t := s.terms[m.term]
		return t.minor || !m.exact && !strings.HasPrefix(folded[m.start:], t.Form)
	})
	if len(found) == 0 || len(s.terms) > 1 || s.words != 1 {
		for _, rest, ok := strings.Cut(folded, s.sought()); ok; _, rest, ok = strings.Cut(rest, s.sought()) {
			end := len(folded) - len(rest)
			found = append(found, match{start: end - len(s.sought()), end: end})
		}
		order.Sort(found, func(a, b match) int { return a.start - b.start })
	}
	var offsets []int
	for _, m := range found {
		if n := len(offsets); n > 0 && m.start <= offsets[n-1] {
			offsets[n-1] = max(offsets[n-1], m.end)
		} else {
			offsets = append(offsets, m.start, m.end)
		}
	}
	analysis.Unfold(line, offsets)
	for pair := range slices.Chunk(offsets, 2) {
		if pair[0] < pair[1] {
			ranges = append(ranges, [2]int(pair))
		}
	}
	return ranges
}
