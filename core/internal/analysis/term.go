package analysis

import (
	"strings"
	"sync"
	"unicode/utf8"
)

// A Role says how a term came from the text.
type Role uint8

// The roles.
const (
	Word  Role = iota // a run of letters and digits: "retries", "getuserbyid"
	Part              // a part of a word in mixed case: "user" in getUserById
	Whole             // words joined by underscores, without them: "getuserbyid" for get_user_by_id
	Bound             // a short word or a number with its punctuation: "c++", "-v", "ops-204"
	Pair              // two neighbouring [Dense] characters
	Char              // one [Dense] character
	Sign              // a symbol outside ASCII
)

// TermSymbols are the ASCII symbols that a term may contain.
const TermSymbols = "+#-./:'"

// A Term is a key of the index.
type Term struct {
	// Text is the key. It has no spaces or upper case.
	Text string
	// Form is the folded text that the term stands for.
	Form string
	Role Role
	// Stop is set for English words that carry no topic.
	Stop bool
	// Name is set for what is written like an identifier: getUser, max_age, TLS,
	// sha256, C++.
	Name bool
}

// Counts reports whether t adds to the length of its text.
func (t Term) Counts() bool { return t.Role == Word || t.Role == Pair }

// An Analyzer derives terms, and remembers the words that it has stemmed.
// It is not safe for concurrent use.
type Analyzer struct {
	words map[string][]Term
}

const maxRemembered = 1 << 16

var analyzers = sync.Pool{New: func() any { return &Analyzer{words: map[string][]Term{}} }}

// Borrow returns an analyzer. Calling its Release method lets others profit
// from its work.
func Borrow() *Analyzer { return analyzers.Get().(*Analyzer) }

// Release ends the use of a.
func (a *Analyzer) Release() { analyzers.Put(a) }

// Terms calls emit for each term of text, in order, and returns its punctuation.
func (a *Analyzer) Terms(text string, emit func(Term)) (p Punctuation) {
	s := normalize(text)
	var previous Token // the last word
	joined := 0        // where the words that underscores join to it begin
	for t := range Tokens(s) {
		switch {
		case t.Kind == Letter:
			for _, term := range a.word(s[t.Start:t.End]) {
				emit(term)
			}
			if previous.Kind != Letter || s[previous.End:t.Start] != "_" {
				joined = t.Start
			} else if !continuesAfterUnderscore(s[t.End:]) {
				whole := a.word(strings.ReplaceAll(s[joined:t.End], "_", ""))[0]
				emit(Term{Text: whole.Text, Form: strings.ToLower(s[joined:t.End]), Role: Whole, Name: true})
			}
			emitBound(s, previous, t, emit)
			previous = t
		case t.Kind == Dense:
			emitDense(s[t.Start:t.End], emit)
		case s[t.Start] < utf8.RuneSelf:
			p.add(s[t.Start])
		default:
			emit(Term{Text: s[t.Start:t.End], Form: s[t.Start:t.End], Role: Sign})
		}
	}
	return p
}

// Stem returns the term of a folded word.
func (a *Analyzer) Stem(word string) string { return a.word(word)[0].Text }

// word returns the term of a run of letters, and then those of its parts.
func (a *Analyzer) word(s string) []Term {
	if terms, ok := a.words[s]; ok {
		return terms
	}
	s = strings.Clone(s)
	terms := []Term{newTerm(s, Word)}
	if len(s) > maxTerm {
		return terms
	}
	for start, end := 0, partEnd(s, 0); start < len(s) && end-start < len(s); start, end = end, partEnd(s, end) {
		if end-start > 1 {
			terms = append(terms, newTerm(s[start:end], Part))
		}
	}
	if len(a.words) >= maxRemembered {
		clear(a.words)
	}
	a.words[s] = terms
	return terms
}

func newTerm(s string, role Role) Term {
	form := strings.ToLower(s)
	name := !isDigit(s[0]) && strings.ContainsAny(s[1:], "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789")
	return Term{Text: stem(form), Form: form, Role: role, Stop: English.IsStop(form), Name: name}
}

// partEnd returns the end of the identifier part that begins at start:
// HTTPServer2 is HTTP, Server and 2. Hashes and their like are one part.
func partEnd(s string, start int) int {
	if start == 0 && isOpaque(s) {
		return len(s)
	}
	for i := start + 1; i < len(s); i++ {
		before, c := s[i-1], s[i]
		endsAcronym := i+1 < len(s) && isLower(s[i+1]) && s[i+1:] != "s"
		if isDigit(before) != isDigit(c) || isUpper(c) && (!isUpper(before) || endsAcronym) {
			return i
		}
	}
	return len(s)
}

// isOpaque reports whether s changes between digits and letters more often
// than a name does.
func isOpaque(s string) bool {
	changes := 0
	for i := 1; i < len(s); i++ {
		if isDigit(s[i-1]) != isDigit(s[i]) {
			changes++
		}
	}
	return changes > 3
}

func continuesAfterUnderscore(s string) bool {
	rest, ok := strings.CutPrefix(s, "_")
	r, _ := utf8.DecodeRuneInString(rest)
	return ok && KindOf(r) == Letter
}

// emitBound emits word t together with the punctuation that gives it its
// meaning. Alone, the pieces of "v1.2" or "-v" would match almost anything.
func emitBound(s string, previous, t Token, emit func(Term)) {
	bind := func(start, end int) {
		if end-start <= maxTerm {
			form := strings.ToLower(s[start:end])
			emit(Term{Text: form, Form: form, Role: Bound, Name: s[end-1] == '+' || s[end-1] == '#'})
		}
	}
	slight := func(t Token) bool { return t.End-t.Start <= 2 || isDigit(s[t.Start]) }

	switch rest := s[t.End:]; {
	case strings.HasPrefix(rest, "++"):
		bind(t.Start, t.End+2)
	case strings.HasPrefix(rest, "#") && slight(t):
		bind(t.Start, t.End+1)
	}
	if t.Start == 0 || s[t.Start-1] == ' ' {
		return
	}
	switch c := s[t.Start-1]; {
	case previous.Kind == Letter && previous.End == t.Start-1:
		if strings.IndexByte("-./:'", c) >= 0 && (slight(previous) || slight(t)) && s[t.Start-1:t.End] != "'s" {
			bind(previous.Start, t.End)
		}
	case (c == '-' || c == '#') && slight(t):
		bind(t.Start-1, t.End)
	}
}

// emitDense emits each character of a run, and each pair of neighbours.
func emitDense(run string, emit func(Term)) {
	previous := -1
	for i, r := range run {
		end := i + utf8.RuneLen(r)
		if previous >= 0 {
			emit(Term{Text: run[previous:end], Form: run[previous:end], Role: Pair})
		}
		emit(Term{Text: run[i:end], Form: run[i:end], Role: Char})
		previous = i
	}
}
