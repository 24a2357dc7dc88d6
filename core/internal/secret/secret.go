// Package secret finds credentials in text: vendors' tokens, private keys,
// JWTs, passwords in URLs, and random values assigned to names such as
// api_key. Placeholders, hashes and ordinary code pass.
//
// It reads the text once, in time proportional to its length.
package secret

import "strings"

// A Finding is a credential in a text.
type Finding struct {
	// Kind names it for people, such as "GitHub token".
	Kind string
	// Line counts from 1. Start and End are byte offsets.
	Line, Start, End int
}

// Find returns the credentials in text, in order and without overlap.
func Find(text string) []Finding {
	var found []Finding
	starts := startSieve()
	line, counted, done := 1, 0, 0
	for i, likely := starts.next(text, 0); likely != 0; i, likely = starts.next(text, i+1) {
		f := findAt(text, i, likely)
		if f.Kind == "" || f.Start < done {
			continue
		}
		line += strings.Count(text[counted:f.Start], "\n")
		f.Line, counted, done = line, f.Start, f.End
		found = append(found, f)
		i = f.End - 1
	}
	return found
}

// findAt returns the credential that text[i] starts or introduces, if any.
func findAt(text string, i int, likely kinds) Finding {
	switch text[i] {
	case ':':
		if strings.HasPrefix(text[i:], "://") {
			return urlPassword(text, i+len("://"))
		}
		if f := telegramToken(text, i); f.Kind != "" {
			return f
		}
		return assignment(text, i, i+1)
	case '=':
		return assignment(text, i, i+1)
	case wideColon[0]:
		if strings.HasPrefix(text[i:], wideColon) {
			return assignment(text, i, i+len(wideColon))
		}
		return Finding{}
	case '-':
		if strings.HasPrefix(text[i:], "---") {
			return privateKey(text, i)
		}
		return flag(text, i)
	}
	if !startsWord(text, i) {
		return Finding{}
	}
	return token(text, i, likely)
}

// startsWord also holds after an escape, as in a JSON string or a URL.
func startsWord(text string, i int) bool {
	return i == 0 || !alnum.has(text[i-1]) || i >= 2 && text[i-2] == '\\' || i >= 3 && text[i-3] == '%'
}

// Redact replaces each credential in text with [REDACTED kind], and returns
// what [Find] found. Within leading frontmatter it writes (REDACTED kind),
// since brackets would be YAML syntax there. Find finds nothing in the result.
func Redact(text string) (string, []Finding) {
	found := Find(text)
	// Taking one credential out can lay bare another that was joined to it.
	for next := found; len(next) > 0; next = Find(text) {
		text = replace(text, next)
	}
	return text, found
}

func replace(text string, found []Finding) string {
	var b strings.Builder
	front, done := frontmatterEnd(text), 0
	for _, f := range found {
		b.WriteString(text[done:f.Start])
		if f.Start < front {
			b.WriteString("(REDACTED " + f.Kind + ")")
		} else {
			b.WriteString("[REDACTED " + f.Kind + "]")
		}
		done = f.End
	}
	b.WriteString(text[done:])
	return b.String()
}

// frontmatterEnd returns where text's frontmatter ends, or 0 if it has none.
func frontmatterEnd(text string) int {
	rest, ok := strings.CutPrefix(strings.TrimLeft(text, "\uFEFF\r\n"), "---")
	if !ok {
		return 0
	}
	end := len(text) - len(rest)
	for line := range strings.Lines(rest) {
		if strings.TrimRight(line, " \t\r\n") == "---" {
			return end
		}
		end += len(line)
	}
	return 0
}
