package search

import (
	"strings"
	"unicode/utf8"

	"github.com/kioku/kioku/core/internal/analysis"
	"github.com/kioku/kioku/core/internal/index"
)

// A profile is the terms that say what a note is about, in order of appearance.
type profile struct {
	topics []topic
	places map[string]int // of a term in topics
	length int            // in words
	pairs  int            // how much of that is Chinese, Japanese or the like
	words  []string       // the body's, as terms
}

// A topic's Name is also set for what the note uses as one: a word in a code
// span, a word in Latin letters amid Japanese, and a number in the title.
type topic struct {
	analysis.Term
	count   int
	inTitle bool
	inBody  int // times
}

// isSubject reports whether the note is about t, unlike a title's "overview".
func (t topic) isSubject() bool {
	return t.inTitle && (t.Name || t.inBody > 0 && !analysis.IsFiller(t.Form))
}

// isTheme reports whether the note dwells on t.
func (t topic) isTheme() bool { return t.inBody > 1 && !analysis.IsFiller(t.Form) }

// profileOf leaves out the tags: notes that have nothing else in common share them.
func profileOf(a *analysis.Analyzer, t index.Text) profile {
	p := profile{places: make(map[string]int, min(len(t.Body)/12, 1024))}
	// A title that is only the start of the body singles out no subject but its names.
	ownTitle := !strings.HasPrefix(t.Body, strings.TrimSuffix(t.Title, omission))
	markedTerms(a, t.Title, func(term analysis.Term, inCode bool) {
		if added := p.add(term, inCode || isNumber(term)); added != nil && (ownTitle || term.Name || isNumber(term)) {
			added.inTitle = true
		}
	})
	for _, field := range []string{t.Description, t.Body} {
		markedTerms(a, field, func(term analysis.Term, inCode bool) {
			if added := p.add(term, inCode && !isNumber(term)); added != nil {
				added.inBody++
			}
			if term.Counts() {
				p.words = append(p.words, term.Text)
			}
		})
	}
	if 3*p.pairs > p.length {
		for i, t := range p.topics {
			p.topics[i].Name = t.Name || t.Text[0] < utf8.RuneSelf && !isNumber(t.Term)
		}
	}
	return p
}

// markedTerms is [analysis.Analyzer.Terms], but also says which stand between
// backticks. A fence has an odd number of them, like a code span.
func markedTerms(a *analysis.Analyzer, text string, emit func(term analysis.Term, inCode bool)) {
	inCode := false
	for piece := range strings.SplitSeq(text, "`") {
		a.Terms(piece, func(term analysis.Term) { emit(term, inCode) })
		inCode = !inCode
	}
}

// add counts a term, and returns its topic if it is one.
func (p *profile) add(term analysis.Term, isName bool) *topic {
	if term.Counts() {
		p.length++
	}
	if term.Role == analysis.Pair {
		p.pairs++
	}
	if !isTopical(term) {
		return nil
	}
	place, ok := p.places[term.Text]
	if !ok {
		place = len(p.topics)
		p.places[term.Text] = place
		p.topics = append(p.topics, topic{Term: term})
	}
	t := &p.topics[place]
	t.count++
	t.Name = t.Name || term.Name || isName
	return t
}

func isNumber(t analysis.Term) bool { return '0' <= t.Text[0] && t.Text[0] <= '9' }

// without returns the topics that p has and other lacks.
func (p profile) without(other profile) (topics []topic) {
	for _, t := range p.topics {
		if _, ok := other.places[t.Text]; !ok {
			topics = append(topics, t)
		}
	}
	return topics
}

func isTopical(t analysis.Term) bool {
	switch t.Role {
	case analysis.Word, analysis.Whole, analysis.Bound:
		return !t.Stop
	case analysis.Pair:
		first, _ := utf8.DecodeRuneInString(t.Form)
		last, _ := utf8.DecodeLastRuneInString(t.Form)
		return !analysis.IsHiragana(first) && !analysis.IsHiragana(last)
	}
	return false
}
