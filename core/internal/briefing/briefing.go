// Package briefing fits what an agent should know into a budget of bytes.
package briefing

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/kioku/kioku/core/internal/order"
)

// A Briefing is a header, some sections, and a footer that counts what had no room.
type Briefing struct {
	Header   string
	Sections []Section
	// Footer words the last line, given how many items of each section were shown.
	Footer func(shown []int) string
}

// A Section is a heading over items, the most important first.
type Section struct {
	Heading string
	Items   []Item
	// Essential sections have their items, and then their bodies, placed before
	// any item of the others.
	Essential bool
}

// An Item is one line, and perhaps a body to quote under it.
type Item struct {
	Line string
	Body string
	// Source says where the whole body is, in case it is cut.
	Source string
}

// Render lays the briefing out in at most budget bytes.
func (b Briefing) Render(budget int) string {
	shown := make([]int, len(b.Sections))
	// The footer only gets shorter as more is shown.
	l := layout{Briefing: b, shown: shown, room: budget - len(b.Header) - len(b.Footer(shown)) - 3, bodies: map[*Item]string{}}
	l.addLines(true, l.room*6/10)
	others := slices.ContainsFunc(b.Sections, func(s Section) bool { return !s.Essential && len(s.Items) > 0 })
	if others {
		l.addBodies(l.room * 6 / 10)
		l.addLines(false, l.room)
	}
	l.addBodies(l.room)
	l.addLines(true, l.room)

	var out strings.Builder
	out.WriteString(b.Header + "\n")
	for i, s := range b.Sections {
		if shown[i] > 0 {
			out.WriteString(s.heading())
		}
		for j := range shown[i] {
			out.WriteString(s.Items[j].line() + l.bodies[&s.Items[j]])
		}
	}
	if footer := b.Footer(shown); footer != "" {
		out.WriteString("\n" + footer + "\n")
	}
	return cut(out.String(), budget)
}

func (s Section) heading() string { return "\n## " + s.Heading + "\n" }

func (it Item) line() string { return "- " + it.Line + "\n" }

// A layout is a briefing being filled.
type layout struct {
	Briefing
	room   int
	shown  []int
	bodies map[*Item]string
}

// addLines spends up to allowance bytes on lines, from each section in turn.
func (l *layout) addLines(essential bool, allowance int) {
	for added := true; added; {
		added = false
		for i, s := range l.Sections {
			if s.Essential != essential || l.shown[i] == len(s.Items) {
				continue
			}
			cost := len(s.Items[l.shown[i]].line())
			if l.shown[i] == 0 {
				cost += len(s.heading())
			}
			if cost <= allowance {
				allowance, l.room, added = allowance-cost, l.room-cost, true
				l.shown[i]++
			}
		}
	}
}

// addBodies spends up to allowance more bytes on the bodies of shown items.
// Short ones are placed whole, and the long ones share what is left evenly.
func (l *layout) addBodies(allowance int) {
	var items []*Item
	for i, s := range l.Sections {
		for j := range l.shown[i] {
			if it := &s.Items[j]; it.Body != "" {
				items = append(items, it)
				allowance, l.room = allowance+len(l.bodies[it]), l.room+len(l.bodies[it])
			}
		}
	}
	order.Sort(items, func(a, b *Item) int { return len(a.Body) - len(b.Body) })
	for i, it := range items {
		body := it.quote(allowance / (len(items) - i))
		l.bodies[it], allowance, l.room = body, allowance-len(body), l.room-len(body)
	}
}

// quote returns as much of the body as fits in size bytes, with each line marked
// so that it cannot pass for the briefing's own words.
func (it Item) quote(size int) string {
	body := strings.TrimSpace(it.Body)
	var b strings.Builder
	for line := range strings.Lines(cut(body, size+1)) {
		b.WriteString(strings.TrimRight("  > "+strings.Map(printable, line), " ") + "\n")
	}
	if b.Len() <= size && len(body) <= size {
		return b.String()
	}
	more := fmt.Sprintf("  (cut; all %d bytes are in %s)\n", len(body), it.Source)
	if len(more) > size {
		return ""
	}
	const ellipsis = "…\n"
	if start := strings.TrimRight(cut(b.String(), size-len(more)-len(ellipsis)), " >\n"); start != "" {
		return start + ellipsis + more
	}
	return more
}

// printable turns line breaks and other control characters into spaces.
func printable(r rune) rune {
	if r != '\t' && (unicode.IsControl(r) || r == '\u2028' || r == '\u2029') {
		return ' '
	}
	return r
}

// cut returns the longest start of text, in whole characters, within size bytes.
func cut(text string, size int) string {
	if len(text) <= size {
		return text
	}
	for size = max(size, 0); size > 0 && !utf8.RuneStart(text[size]); {
		size--
	}
	return text[:size]
}

// Excerpt returns the start of text on one line of at most size bytes, ending
// in an ellipsis if there is more.
func Excerpt(text string, size int) string {
	text = strings.TrimSpace(text)
	start := cut(text, 4*size)
	line := strings.Join(strings.Fields(strings.Map(printable, start)), " ")
	if len(line) <= size && len(start) == len(text) {
		return line
	}
	return cut(line, size-len("…")) + "…"
}

// Age words how long ago something happened.
func Age(d time.Duration) string {
	switch {
	case d < time.Minute:
		return "just now"
	case d < time.Hour:
		return fmt.Sprintf("%dm ago", d/time.Minute)
	case d < 48*time.Hour:
		return fmt.Sprintf("%dh ago", d/time.Hour)
	}
	return fmt.Sprintf("%dd ago", d/(24*time.Hour))
}
