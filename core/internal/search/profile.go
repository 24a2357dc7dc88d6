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
	length int            // as for [index.View.Length]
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
	// A title that is only the start of the body does not single out a subject.
	ownTitle := !strings.HasPrefix(t.Body, strings.TrimSuffix(t.Title, omission))
	pairs := 0
	for i, field := range []string{t.Title, t.Description, t.Body} {
		isTitle, isCode := i == 0, true
		for piece := range strings.SplitSeq(field, "`") { // a fence has an odd number, too
			isCode = !isCode
			a.Terms(piece, func(term analysis.Term) {
				if term.Counts() {
					p.length++
				}
				if term.Counts() && !isTitle {
					p.words = append(p.words, term.Text)
				}
				if term.Role == analysis.Pair {
					pairs++
				}
				if !isTopical(term) {
					return
				}
				t := p.add(term)
				if !isTitle {
					t.inBody++
				}
				t.inTitle = t.inTitle || isTitle && (ownTitle || term.Name || isNumber(term))
				t.Name = t.Name || term.Name || isCode && !isNumber(term) || isTitle && isNumber(term)
			})
		}
	}
	if 3*pairs > p.length {
		for i, t := range p.topics {
			p.topics[i].Name = t.Name || t.Text[0] < utf8.RuneSelf && !isNumber(t.Term)
		}
	}
	return p
}

func (p *profile) add(term analysis.Term) *topic {
	place, ok := p.places[term.Text]
	if !ok {
		place = len(p.topics)
		p.places[term.Text] = place
		p.topics = append(p.topics, topic{Term: term})
	}
	p.topics[place].count++
	return &p.topics[place]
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
