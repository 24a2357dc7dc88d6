package search

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/kioku/kioku/core/internal/analysis"
	"github.com/kioku/kioku/core/internal/order"
)

// maxTerms bounds the work that a long query can cause.
const maxTerms = 64

// A plan is a query, analysed.
type plan struct {
	literal  string   // the whole query, folded
	phrases  []string // its quoted parts
	quoted   bool     // the query is one phrase
	terms    []*term  // in the query's order
	words    int
	language *analysis.Language
}

// A term is a term of the query.
type term struct {
	analysis.Term
	weight float64
	// A minor term adds to the score of a note that others have found.
	minor bool
	// A prefix term stands for every word that begins with its form.
	prefix bool

	// The rest is set by search.fetchTerms.
	senses  []sense  // the term itself, and then its synonyms
	needles []needle // how to find them in a text
}

// A sense is one way in which a note can have a term. A note scores for the
// first that it has.
type sense struct {
	lists lists
	value float64
}

func (t *term) value() float64 { return t.senses[0].value }

func newPlan(a *analysis.Analyzer, text string) *plan {
	p := &plan{literal: strings.TrimSpace(analysis.Fold(text))}
	for i, parts := 1, strings.Split(p.literal, `"`); i < len(parts)-1 && len(p.phrases) < maxTerms; i += 2 {
		if phrase := strings.TrimSpace(parts[i]); phrase != "" {
			p.phrases = append(p.phrases, phrase)
			p.quoted = len(parts) == 3 && parts[0]+parts[2] == ""
		}
	}
	var all []analysis.Term
	var words []string
	a.Terms(text, func(t analysis.Term) {
		if all = append(all, t); t.Role == analysis.Word {
			words = append(words, t.Form)
		}
	})
	p.words, p.language = len(words), analysis.Detect(words)

	p.addTerms(all, false)
	if !slices.ContainsFunc(p.terms, func(t *term) bool { return !t.minor }) {
		p.terms = nil
		p.addTerms(all, true)
	}
	p.trim()
	return p
}

// addTerms adds the terms that carry the query's topic, or else all of them.
func (p *plan) addTerms(all []analysis.Term, everything bool) {
	seen := map[string]*term{}
	for _, at := range all {
		t := &term{Term: at, weight: 1}
		t.prefix = t.Role == analysis.Word && p.isPrefix(t.Form)
		if !p.weigh(t) && !t.prefix && !everything {
			continue
		}
		t.minor = t.minor && !everything
		if first := seen[t.Text]; first != nil {
			first.weight = max(first.weight, t.weight*repeatedWeight)
			first.minor, first.prefix = first.minor && t.minor, first.prefix || t.prefix
			continue
		}
		seen[t.Text] = t
		p.terms = append(p.terms, t)
	}
	if everything && slices.ContainsFunc(p.terms, func(t *term) bool { return t.Role == analysis.Pair }) {
		// A lone kana would find every Japanese note.
		p.terms = slices.DeleteFunc(p.terms, func(t *term) bool { return t.Role == analysis.Char })
	}
}

// weigh sets how much t counts, and reports whether it counts at all.
func (p *plan) weigh(t *term) bool {
	first, _ := utf8.DecodeRuneInString(t.Form)
	last, _ := utf8.DecodeLastRuneInString(t.Form)
	switch t.Role {
	case analysis.Word:
		return !p.language.IsStop(t.Form)
	case analysis.Part:
		t.weight = partWeight
		return !t.Stop
	case analysis.Whole:
		t.weight = partWeight
	case analysis.Bound:
		t.weight = boundWeight
		return p.words <= 2 || !strings.Contains(t.Form, "'")
	case analysis.Pair:
		if analysis.IsHiragana(first) && analysis.IsHiragana(last) {
			t.weight, t.minor = charWeight, true
		}
	case analysis.Char:
		t.weight, t.minor = charWeight, !p.standsAlone(t.Form)
		return (!t.minor || !p.oneWord()) && !analysis.IsHiragana(first) && !analysis.IsKatakana(first)
	case analysis.Sign:
		return analysis.IsPictograph(first)
	}
	return true
}

// isPrefix reports whether the query has word followed by a closing star.
func (p *plan) isPrefix(word string) bool {
	return len(word) > 1 && (strings.HasSuffix(p.literal, word+"*") || strings.Contains(p.literal, word+"* "))
}

// standsAlone reports whether a character is a word where the query first has
// it, as 鍵 is in 鍵の交換.
func (p *plan) standsAlone(char string) bool {
	before, after, _ := strings.Cut(p.literal, char)
	left, _ := utf8.DecodeLastRuneInString(before)
	right, _ := utf8.DecodeRuneInString(after)
	joins := func(r rune) bool {
		return analysis.KindOf(r) == analysis.Dense && !analysis.IsHiragana(r) && !analysis.IsKatakana(r)
	}
	return !joins(left) && !joins(right)
}

// trim keeps the maxTerms terms that promise most: long words are rare words.
func (p *plan) trim() {
	if len(p.terms) <= maxTerms {
		return
	}
	ranked := slices.Clone(p.terms)
	promise := func(t *term) float64 { return t.weight * float64(len(t.Text)) }
	order.Sort(ranked, func(a, b *term) int { return cmp.Compare(promise(b), promise(a)) })
	p.terms = slices.DeleteFunc(p.terms, func(t *term) bool { return !slices.Contains(ranked[:maxTerms], t) })
}

// sought returns the text that a note is expected to have literally.
func (p *plan) sought() string {
	if p.quoted {
		return p.phrases[0]
	}
	return p.literal
}

// insists reports whether the query is a phrase or a name, such as std::vec.
func (p *plan) insists() bool {
	return p.quoted || !strings.Contains(p.literal, " ") && analysis.PunctuationOf(p.literal) != 0
}

// oneWord reports whether the query is one word or name, so that the distances
// between its terms say nothing.
func (p *plan) oneWord() bool {
	const longestDense = 4 * len("語")
	dense := strings.ContainsFunc(p.literal, func(r rune) bool { return analysis.KindOf(r) == analysis.Dense })
	return !strings.Contains(p.literal, " ") && (!dense || len(p.literal) <= longestDense)
}

// keywords reports whether the query is a few words, each of which its author
// expects in the note, rather than a sentence.
func (p *plan) keywords() bool { return p.words <= 3 }
