package search

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/kioku/kioku/core/api"
	"github.com/kioku/kioku/core/internal/analysis"
	"github.com/kioku/kioku/core/internal/index"
)

const (
	// maxVariants is the most terms that one word of a query may stand for. A
	// part of more words than this says little.
	maxVariants = 100
	// maxGuesses is the most unknown words of a query that are looked into.
	maxGuesses = 6
)

// fetchTerms reads the postings of the query's terms.
func (s *search) fetchTerms() error {
	for _, t := range s.terms {
		l, err := s.postings(t.Text, index.All)
		if err != nil {
			return err
		}
		t.needles = needlesOf(t.Term)
		if t.Role == analysis.Word {
			if l, err = s.widen(t, l); err != nil {
				return err
			}
		}
		t.senses = []sense{{l, t.weight * s.worth(l)}}
		if t.Role == analysis.Word && s.words > 1 && s.language == analysis.English && !s.insists() {
			if err := s.addSynonyms(t); err != nil {
				return err
			}
		}
	}
	s.finder = newFinder(s.terms)
	return nil
}

// worth says how much it means that a note has a term.
func (c *corpus) worth(l lists) float64 {
	// Two notes of the usual frequency temper the mean of a rare term.
	const usual, prior, most = 1.5, 2, 8
	sum := 0
	for _, postings := range l {
		for _, p := range postings {
			sum += min(p.Frequency(), most)
		}
	}
	mean := (float64(sum) + prior*usual) / float64(l.notes()+prior)
	return c.rarity(l.notes()) * math.Pow(mean/usual, burstiness)
}

func (s *search) addSynonyms(t *term) error {
	for _, word := range s.analyzer.Synonyms(t.Term) {
		stem := s.analyzer.Stem(word)
		l, err := s.postings(stem, index.All)
		if err != nil {
			return err
		}
		if l.notes() > 0 {
			t.senses = append(t.senses, sense{l, synonymWeight * min(t.value(), t.weight*s.worth(l))})
			t.needles = append(t.needles, needle{text: word, stem: stem})
		}
	}
	return nil
}

// widen returns the postings of all that a word stands for, given its own.
func (s *search) widen(t *term, own lists) (_ lists, err error) {
	// A prefix stands for the words that begin with it, and so does the root of
	// a word in a language that the index's stems do not serve.
	root, ok := t.Form, t.prefix
	if !ok {
		root, ok = s.language.Root(t.Form)
		ok = ok && utf8.RuneCountInString(root) >= 4
	}
	if ok {
		forms := make(lists, len(s.parts))
		for i, p := range s.parts {
			if forms[i], err = p.PrefixPostings(root); err != nil {
				return nil, err
			}
		}
		own = s.union(own, forms)
		t.needles = append(t.needles, needle{text: root, anyEnding: true})
	}
	if own.notes() > 0 || s.guesses == maxGuesses {
		return own, nil
	}
	s.guesses++
	for _, guess := range []func(*term) (lists, error){s.guessPart, s.guessTypo} {
		if l, err := guess(t); l.notes() > 0 || err != nil {
			return l, err
		}
	}
	return own, nil
}

// longEnough reports whether to guess at an unknown word. It takes more letters
// in a sentence, where such a word is usually just absent.
func (p *plan) longEnough(word string, alone, inSentence int) bool {
	letters := utf8.RuneCountInString(word)
	return letters >= inSentence || letters >= alone && p.keywords()
}

// guessPart takes an unknown word for a part of other words.
func (s *search) guessPart(t *term) (lists, error) {
	if !s.longEnough(t.Form, 3, 6) {
		return nil, nil
	}
	found, err := s.containing(t.Form)
	if found.notes() > 0 {
		t.weight *= insideWeight
		t.needles = []needle{{text: t.Form, anywhere: true}}
	}
	return found, err
}

// guessTypo takes an unknown word for the words that are one edit away.
func (s *search) guessTypo(t *term) (lists, error) {
	if !s.longEnough(t.Form, 5, 7) || len(t.Form) > 64 || t.prefix || strings.ContainsFunc(t.Form, unicode.IsDigit) {
		return nil, nil
	}
	// One edit leaves the start or the end intact, even if it is a swap.
	word := []rune(t.Form)
	half := len(word) / 2
	ends := []string{" " + string(word[:half]), string(word[half+1:]) + " "}
	near := map[string]bool{}
	found, err := s.variants(ends, func(other string) bool {
		if oneEditApart(word, other) {
			near[s.analyzer.Stem(other)] = true
			return true
		}
		return false
	})
	if found.notes() > 0 {
		api.Emit(s.ctx, api.Event{Notice: fmt.Sprintf("no note has %q, so words one letter away from it count instead", t.Form)})
		t.weight *= typoWeight
		t.needles = nil
		for _, stem := range slices.Sorted(maps.Keys(near)) {
			if l, _ := s.postings(stem, 0); l.notes() > 0 { // it has just been read
				t.needles = append(t.needles, needlesOf(analysis.Term{Text: stem, Form: stem})...)
			}
		}
	}
	return found, err
}

// containing is [corpus.variants] for one part, which it looks up only once.
func (s *search) containing(part string) (l lists, err error) {
	l, ok := s.containers[part]
	if !ok {
		l, err = s.variants([]string{part}, nil)
		s.containers[part] = l
	}
	return l, err
}

// variants returns the postings of the words that contain one of the parts and
// that accept passes, if it is set. If those have more than maxVariants terms,
// it returns nil.
func (c *corpus) variants(parts []string, accept func(string) bool) (_ lists, err error) {
	found := map[string]lists{}
	live := 0
	visit := func(word string) bool {
		if accept != nil && !accept(word) {
			return true
		}
		stem := c.analyzer.Stem(word)
		if _, ok := found[stem]; !ok {
			if found[stem], err = c.postings(stem, index.All); found[stem].notes() > 0 {
				live++
			}
		}
		return err == nil && live <= maxVariants
	}
	for _, p := range c.parts {
		for _, part := range parts {
			if failed := p.Words(part, visit); failed != nil {
				return nil, failed
			}
			if err != nil || live > maxVariants {
				return nil, err
			}
		}
	}
	return c.union(slices.Collect(maps.Values(found))...), nil
}

// oneEditApart reports whether adding, dropping or changing one letter, or
// swapping two neighbours, turns a into other.
func oneEditApart(a []rune, other string) bool {
	if n := utf8.RuneCountInString(other) - len(a); n < -1 || n > 1 {
		return false
	}
	b := []rune(other)
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	swapped := len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
	return swapped || max(len(a), len(b)) == 1
}
