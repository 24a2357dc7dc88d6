package search

import (
	"cmp"
	"context"
	"math"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/kioku/kioku/core/internal/analysis"
	"github.com/kioku/kioku/core/internal/index"
	"github.com/kioku/kioku/core/internal/order"
)

const (
	maxKeywords = 10
	// keywordSample is how much of a body is read. A note names its topic early.
	keywordSample = 16 << 10
	// keywordLookups is how many candidates are weighed against other notes.
	keywordLookups = 14
	// commonKeyword is the number of notes from which all words are equally common.
	commonKeyword = 100
)

// A keyword is a candidate for a tag.
type keyword struct {
	text  string
	term  string // one that every note with the text has
	score float64
}

// Keywords returns up to ten tags for a note, best first: the words that it
// stresses and that few other notes use. They are folded, and have no spaces.
func Keywords(ctx context.Context, sources []Source, t index.Text) ([]string, error) {
	c, err := openCorpus(ctx, sources)
	if err != nil {
		return nil, err
	}
	defer c.close()
	found := keywordsOf(c.analyzer, t)
	best := func(n int) {
		order.Sort(found, func(a, b keyword) int { return cmp.Compare(b.score, a.score) })
		found = found[:min(len(found), n)]
	}
	if best(keywordLookups); len(found) > maxKeywords {
		for i, k := range found {
			l, err := c.postings(k.term, commonKeyword)
			if err != nil {
				return nil, err
			}
			// The constant keeps one-off words from always winning.
			found[i].score *= 1 + c.rarity(min(l.notes(), commonKeyword))/4
		}
		best(maxKeywords)
	}
	tags := make([]string, len(found))
	for i, k := range found {
		tags[i] = k.text
	}
	return tags, nil
}

// keywordsOf returns a note's candidates, scored by their place and frequency.
func keywordsOf(a *analysis.Analyzer, t index.Text) (found []keyword) {
	places := map[string]int{}
	body := strings.ToValidUTF8(t.Body[:min(len(t.Body), keywordSample)], " ")
	for text, weight := range (index.Text{Title: t.Title, Description: t.Description, Body: body}).Fields() {
		eachNoun(analysis.Fold(text), func(word string) {
			key, term := word, word
			if first, size := utf8.DecodeRuneInString(word); analysis.KindOf(first) == analysis.Dense {
				_, second := utf8.DecodeRuneInString(word[size:])
				term = word[:size+second]
			} else if !strings.ContainsAny(word, "+#") {
				term = a.Stem(strings.ReplaceAll(word, "_", ""))
				key = term
			}
			place, ok := places[key]
			if !ok {
				place, places[key] = len(found), len(found)
				found = append(found, keyword{text: word, term: term})
			}
			found[place].score += float64(weight)
		})
	}
	for i, k := range found {
		found[i].score = (1 + math.Log(k.score)) * (1 + float64(min(len(k.text), 10))/20)
	}
	return found
}

// eachNoun calls visit with the words of folded text that could name a topic.
func eachNoun(text string, visit func(string)) {
	for field := range strings.SplitSeq(text, " ") {
		field, _, _ = strings.Cut(field, "http://")
		field, _, _ = strings.Cut(field, "https://")
		done := 0
		for t := range analysis.Tokens(field) {
			switch {
			case t.Start < done:
			case t.Kind == analysis.Dense:
				eachDenseNoun(field[t.Start:t.End], visit)
			case t.Kind == analysis.Letter:
				done = nameEnd(field, t.End)
				if word := field[t.Start:done]; isNoun(word) && !strings.HasPrefix(field[done:], "'t") {
					visit(word)
				}
			}
		}
	}
}

// nameEnd returns the end of a name like max_retries or c++ whose first word
// ends at i.
func nameEnd(s string, i int) int {
	for strings.HasPrefix(s[i:], "_") && analysis.RunEnd(s, i+1, analysis.Letter) > i+1 {
		i = analysis.RunEnd(s, i+1, analysis.Letter)
	}
	if strings.HasPrefix(s[i:], "++") {
		return i + 2
	} else if i == 1 && strings.HasPrefix(s[i:], "#") {
		return i + 1
	}
	return i
}

func isNoun(word string) bool {
	digits := 0
	for _, r := range word {
		if unicode.IsDigit(r) {
			digits++
		}
	}
	first, _ := utf8.DecodeRuneInString(word)
	short := utf8.RuneCountInString(word) < 3 && digits == 0 && !strings.HasSuffix(word, "#")
	return !short && len(word) <= 32 && digits <= 3 && unicode.IsLetter(first) && !analysis.IsFiller(word)
}

// eachDenseNoun calls visit with the runs of katakana and of other characters
// between hiragana. In Japanese, those are the nouns.
func eachDenseNoun(run string, visit func(string)) {
	for word := range strings.FieldsFuncSeq(run, analysis.IsHiragana) {
		for word != "" {
			first, _ := utf8.DecodeRuneInString(word)
			katakana := analysis.IsKatakana(first)
			end := strings.IndexFunc(word, func(r rune) bool { return analysis.IsKatakana(r) != katakana })
			if end < 0 {
				end = len(word)
			}
			n := utf8.RuneCountInString(word[:end])
			if n >= 2 && (n <= 6 || katakana && n <= 16) && !analysis.IsFiller(word[:end]) {
				visit(word[:end])
			}
			word = word[end:]
		}
	}
}
