package secret

import (
	"strings"
	"sync"
)

// kinds is a set of kinds of credential, which are numbered from the [formats]
// on. Kinds whose numbers are 64 apart are not told from each other.
type kinds uint64

const anyKind = ^kinds(0)

func kind(n int) kinds { return 1 << (n % 64) }

func (k kinds) has(n int) bool { return k&kind(n) != 0 }

// A sieve holds the kinds that can have each byte first, second and third.
// Together, three bytes rule out nearly every place in ordinary text.
type sieve [3][256]kinds

var startSieve = sync.OnceValue(func() *sieve {
	s := new(sieve)
	for n, f := range formats {
		s.add(n, f.prefixes)
	}
	for n, starts := range [...]string{": =", "--", wideColon, jwtPrefix, "bea BEA bas BAS"} {
		s.add(len(formats)+n, starts)
	}
	return s
})

// add lets through what begins with one of starts, which are separated by spaces,
// or with any mix of their bytes.
func (s *sieve) add(n int, starts string) {
	shortest := len(s)
	for start := range strings.SplitSeq(starts, " ") {
		shortest = min(shortest, len(start))
		for i := range min(len(s), len(start)) {
			s[i][start[i]] |= kind(n)
		}
	}
	for i := shortest; i < len(s); i++ {
		for c := range s[i] {
			s[i][c] |= kind(n)
		}
	}
}

// next returns the first place from text[i] on at which a credential may start,
// and the kinds that it may be. There are none if there is no such place.
func (s *sieve) next(text string, i int) (int, kinds) {
	for ; i+2 < len(text); i++ {
		if likely := s[0][text[i]] & s[1][text[i+1]] & s[2][text[i+2]]; likely != 0 {
			return i, likely
		}
	}
	return i, 0
}
