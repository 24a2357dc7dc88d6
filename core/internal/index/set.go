package index

import (
	"iter"
	"math/bits"
)

// A Set is a set of the records of one [View].
type Set []uint64

// NewSet returns an empty set.
func (v *View) NewSet() Set { return make(Set, v.IDs()/64+1) }

// Add puts id in the set.
func (s Set) Add(id ID) { s[id/64] |= 1 << (id % 64) }

// Has reports whether id is in the set.
func (s Set) Has(id ID) bool { return s[id/64]&(1<<(id%64)) != 0 }

// All returns the members in ascending order.
func (s Set) All() iter.Seq[ID] {
	return func(yield func(ID) bool) {
		for i, word := range s {
			for ; word != 0; word &= word - 1 {
				if !yield(ID(i*64 + bits.TrailingZeros64(word))) {
					return
				}
			}
		}
	}
}
