package keys

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

const (
	maxSlug   = 80 // bytes
	slugProof = 6  // hex digits that stand for what a slug leaves out
)

// Slug returns a short name for a title: its words in lower case, in their own
// script, joined by hyphens. A title that is too long, or has no words, ends
// in a digest, so that different titles keep different slugs.
func Slug(title string) string {
	title = strings.TrimSpace(title)
	slug := joinWords(strings.ToLower(norm.NFKC.String(title)))
	switch {
	case title == "":
		return "note"
	case slug == "":
		return "note-" + DeriveID(title)[:slugProof]
	case len(slug) <= maxSlug:
		return slug
	}
	head := strings.ToValidUTF8(slug[:maxSlug-slugProof-1], "")
	if i := strings.LastIndexByte(head, '-'); i > maxSlug/2 {
		head = head[:i]
	}
	return head + "-" + DeriveID(slug)[:slugProof]
}

func joinWords(text string) string {
	var b strings.Builder
	b.Grow(len(text))
	var last rune // the last character of the word in progress, or 0 between words
	for _, r := range text {
		switch {
		case unicode.IsLetter(r), unicode.IsNumber(r), last != 0 && (r == '+' || unicode.IsMark(r)):
			if last == 0 && b.Len() > 0 {
				b.WriteByte('-')
			}
			b.WriteRune(r)
			last = r
		case r == '#' && 'a' <= last && last <= 'z': // in a file name, # would end a link
			b.WriteString("-sharp")
			last = 0
		case r != '\'' && r != '’':
			last = 0
		}
	}
	return norm.NFC.String(b.String())
}
