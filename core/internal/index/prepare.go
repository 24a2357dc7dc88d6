package index

import (
	"iter"
	"strconv"
	"strings"
	"sync"

	"github.com/cespare/xxhash/v2"

	"github.com/kioku/kioku/core/internal/analysis"
)

// How many times a term counts in each field, against once in the body.
const (
	titleWeight       = 3
	descriptionWeight = 2
	tagWeight         = 2
)

// Prepared is a record whose text has been analysed.
type Prepared struct {
	record      Record // without its body
	length      uint16
	punctuation analysis.Punctuation
	// terms holds the terms of each level, and the labels' tokens, each
	// followed by a space.
	terms [levels]string
	words string // the distinct ones, each followed by a space
}

// Prepare analyses r for [Tx.Put]. It is safe for concurrent use.
func Prepare(r Record) Prepared {
	t := tallies.Get().(*tally)
	defer t.release()
	if r.Class.Hidden {
		r.Text = Text{}
	}
	p := Prepared{record: r}
	p.record.Text.Body, p.record.Text.Tags = "", nil
	// The title may be part of a string that holds the whole file.
	p.record.Text.Title, p.record.Text.Description = strings.Clone(r.Text.Title), strings.Clone(r.Text.Description)

	a := analysis.Borrow()
	defer a.Release()
	for text, weight := range r.Text.Fields() {
		p.punctuation |= a.Terms(text, func(term analysis.Term) { t.add(term, weight) })
	}
	for _, label := range r.Labels {
		t.add(analysis.Term{Text: labelToken(label), Role: analysis.Sign}, 1)
	}
	for _, c := range t.counts {
		level := levelOf(c.weight)
		t.text[level] = append(append(t.text[level], c.term...), ' ')
	}
	for level, text := range t.text {
		p.terms[level] = string(text)
	}
	p.length = uint16(min(t.length, MaxLength))
	p.words = string(t.words)
	return p
}

// Stamped returns p with another [Record.Stamp].
func (p Prepared) Stamped(stamp uint64) Prepared {
	p.record.Stamp = stamp
	return p
}

// Fields returns each searchable string of t, with the weight of its terms.
func (t Text) Fields() iter.Seq2[string, int] {
	return func(yield func(string, int) bool) {
		more := yield(t.Title, titleWeight) && yield(t.Description, descriptionWeight)
		for _, tag := range t.Tags {
			more = more && yield(tag, tagWeight)
		}
		_ = more && yield(t.Key, 1) && yield(t.Body, 1)
	}
}

// labelToken returns the token under which a label is indexed. No term is like
// it: only a single character can begin with a symbol outside ASCII.
func labelToken(label string) string {
	return "§" + strconv.FormatUint(xxhash.Sum64String(label), 36)
}

// A tally counts the terms of one record.
type tally struct {
	places map[string]int // of a term in counts
	counts []count
	words  []byte
	others map[string]bool // words whose term had another word first
	length int
	text   [levels][]byte
}

type count struct {
	term   string
	word   string // the first word that had this term
	weight int
}

var tallies = sync.Pool{New: func() any { return &tally{places: map[string]int{}, others: map[string]bool{}} }}

func (t *tally) add(term analysis.Term, weight int) {
	place, ok := t.places[term.Text]
	if !ok {
		place = len(t.counts)
		t.places[term.Text] = place
		t.counts = append(t.counts, count{term: term.Text})
	}
	c := &t.counts[place]
	c.weight += weight
	if term.Counts() {
		t.length++
	}
	switch {
	case term.Role != analysis.Word || term.Form == c.word:
		return
	case c.word == "":
		c.word = term.Form
	case t.others[term.Form]:
		return
	default:
		t.others[term.Form] = true
	}
	t.words = append(append(t.words, term.Form...), ' ')
}

func (t *tally) release() {
	if len(t.counts) > 2000 {
		return // clearing a large map would slow every later record
	}
	clear(t.places)
	clear(t.others)
	t.counts, t.words, t.length = t.counts[:0], t.words[:0], 0
	for level := range t.text {
		t.text[level] = t.text[level][:0]
	}
	tallies.Put(t)
}
