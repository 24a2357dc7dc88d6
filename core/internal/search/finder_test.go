package search

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestAppendMatches_findsWhatIndexFinds(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	letters := []string{"a", "b", " ", "é", "認", "証"}
	text := func(n int) (s string) {
		for range n {
			s += letters[r.IntN(len(letters))]
		}
		return s
	}
	for range 200 {
		terms := make([]*term, 1+r.IntN(maxTerms))
		for i := range terms {
			terms[i] = &term{needles: []needle{{text: text(1 + r.IntN(4)), anywhere: true}}}
		}
		s, haystack := &search{finder: newFinder(terms)}, text(r.IntN(400))
		found := s.appendMatches(nil, haystack, 0, anyTerm)
		for i, term := range terms {
			var want []match
			for key, from := term.needles[0].text, 0; len(want) < maxMatches && strings.Contains(haystack[from:], key); {
				from += strings.Index(haystack[from:], key) + len(key)
				want = append(want, match{from - len(key), from, i, true})
			}
			among := slices.DeleteFunc(slices.Clone(found), func(m match) bool { return m.term != i })
			if alone := s.appendMatches(nil, haystack, 0, i); !slices.Equal(among, want) || !slices.Equal(alone, want) {
				t.Fatalf("%q in %q: got %v among others and %v alone, want %v", term.needles[0].text, haystack, among, alone, want)
			}
		}
	}
}
