package secret

import "strings"

// This file holds the credentials that are known by their structure.

// jwtPrefix is how a JSON object starts in base64.
const jwtPrefix = "eyJ"

// jwt recognises a signed token: header, claims and signature, joined by dots.
func jwt(text string, i int) Finding {
	// Not starting again within a run, and bounding the header, keep the scan linear.
	const maxHeader = 2048
	if !strings.HasPrefix(text[i:], jwtPrefix) || i > 0 && dash.has(text[i-1]) && strings.Contains(tail(text[:i], window), jwtPrefix) {
		return Finding{}
	}
	end := i + base64URL.span(head(text[i:], maxHeader))
	if !strings.HasPrefix(text[end:], ".ey") && !strings.HasPrefix(text[end:], ".ew") {
		return Finding{}
	}
	end += 1 + base64URL.span(text[end+1:])
	if !strings.HasPrefix(text[end:], ".") {
		return Finding{}
	}
	end++
	signature := text[end : end+base64URL.span(text[end:])]
	if len(signature) < 16 || placeholder(head(signature, window)) {
		return Finding{}
	}
	return Finding{Kind: "JWT", Start: i, End: end + len(signature)}
}

// privateKey recognises a PEM or PGP block, however its lines are indented,
// quoted or escaped, and even if its end is cut off. The header alone passes.
func privateKey(text string, i int) Finding {
	const begin, finish, dashes = "-----BEGIN ", "-----END ", "-----"
	if !strings.HasPrefix(text[i:], begin) {
		return Finding{}
	}
	label, _, ok := strings.Cut(head(text[i+len(begin):], 48), dashes)
	if !ok || !strings.Contains(label, "PRIVATE KEY") {
		return Finding{}
	}
	end, size := i+len(begin)+len(label)+len(dashes), 0
	for gap := 2 * window; ; gap = window / 4 { // the first gap may hold headers
		start, n := keyLine(text[end:], gap)
		if n == 0 {
			break
		}
		end, size = end+start+n, size+n
	}
	if size == 0 || size < 100 && strings.Contains(head(text[end:], 8), "...") {
		return Finding{}
	}
	if at := strings.Index(head(text[end:], window), finish+label+dashes); at >= 0 {
		end += at + len(finish+label+dashes)
	}
	return Finding{Kind: "private key", Start: i, End: end}
}

// keyLine finds a run of base64 that starts in the first gap bytes of s, and
// before the block's end.
func keyLine(s string, gap int) (start, size int) {
	for start < min(gap, len(s)) && !strings.HasPrefix(s[start:], "---") {
		size = base64.span(s[start:])
		line := head(s[start:start+size], window)
		if size >= 40 && !placeholder(line) || size >= 16 && (strings.HasPrefix(line, "MI") || random(line)) {
			return start, size
		}
		start += max(size, 1)
	}
	return 0, 0
}

// urlPassword recognises user:password@ at text[i:], just after a URL's scheme.
func urlPassword(text string, i int) Finding {
	authority := head(text[i:], 4*window)
	if end := strings.IndexAny(authority, "/ \t\r\n\"'`<>\\,[]{}|"); end >= 0 {
		authority = authority[:end]
	}
	at := strings.LastIndexByte(authority, '@')
	user, password, _ := strings.Cut(authority[:max(at, 0)], ":")
	if len(password) < 3 || password == user || strings.Contains(user, "?") || standsForPassword(password) {
		return Finding{}
	}
	return Finding{Kind: "password in a URL", Start: i + len(user) + 1, End: i + at}
}

// standsForPassword recognises the variables and stock words of manuals.
func standsForPassword(s string) bool {
	if placeholder(s) || isVariable(s) || strings.Trim(s, "xX*.") == "" {
		return true
	}
	word := strings.ToLower(s)
	if hasDigit(word) {
		return false
	}
	switch word {
	case "bar", "baz", "test", "pwd", "admin", "root", "postgres", "guest", "x-oauth-basic":
		return true
	}
	return strings.HasSuffix(word, "pass") || strings.HasSuffix(word, "key") ||
		containsAny(word, "password", "passwd", "secret", "token")
}

// isVariable recognises $name, %name% and the brackets of templates.
func isVariable(s string) bool {
	if strings.ContainsAny(s[:1], "<[({") || containsAny(s, "${", "$(", "%(", "#{", "{{") {
		return true
	}
	name := strings.TrimSuffix(s[1:], "%")
	return (s[0] == '$' || s[0] == '%' && name != s[1:]) && base64URL.span(name) == len(name) && !random(name)
}

// authorization recognises the value of an HTTP Authorization header.
func authorization(text string, i int) Finding {
	scheme, _, ok := strings.Cut(head(text[i:], len("Bearer ")), " ")
	least := 20
	switch {
	case !ok:
		return Finding{}
	case strings.EqualFold(scheme, "Basic") && strings.Contains(strings.ToLower(tail(text[:i], 25)), "authorization"):
		least = 12
	case !strings.EqualFold(scheme, "Bearer"):
		return Finding{}
	}
	start := i + len(scheme) + 1
	rest := text[start:]
	const chars = base64 | dash | dot
	if value := rest[:chars.span(head(rest, window))]; len(value) < least || !credible(value) || knownToken(text, start) {
		return Finding{}
	}
	return Finding{Kind: "authorization header", Start: start, End: start + len(strings.TrimRight(rest[:chars.span(rest)], "."))}
}

// knownToken reports whether a token of a more specific kind starts at text[i],
// which the scan will reach and name.
func knownToken(text string, i int) bool { return token(text, i, anyKind).Kind != "" }

// credible reports whether a value that only its context marks as a credential
// looks like a real one.
func credible(value string) bool {
	return random(value) && !placeholder(value)
}
