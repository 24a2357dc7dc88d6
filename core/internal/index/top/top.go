// Package top picks the items with the highest keys from a stream. It keeps
// ties whole, for the caller to break by whatever is too costly to be a key.
package top

import (
	"cmp"
	"slices"

	"github.com/kioku/kioku/core/internal/order"
)

// A Picker keeps the n items with the highest keys, and any that tie with the
// last of them.
type Picker[T any, K cmp.Ordered] struct {
	n     int
	above []item[T, K] // those with keys above floor
	tied  []T          // those with floor as their key
	floor K            // no lower key can make it, once tied has items
}

type item[T any, K cmp.Ordered] struct {
	value T
	key   K
}

// New returns a picker of n items. n must be positive.
func New[T any, K cmp.Ordered](n int) *Picker[T, K] { return &Picker[T, K]{n: n} }

// Add offers an item.
func (p *Picker[T, K]) Add(value T, key K) {
	if p.Wants(key) {
		p.keep(value, key)
	}
}

// Wants reports whether an item with this key could still be picked.
func (p *Picker[T, K]) Wants(key K) bool { return key >= p.floor || len(p.tied) == 0 }

func (p *Picker[T, K]) keep(value T, key K) {
	if key == p.floor && len(p.tied) > 0 {
		p.tied = append(p.tied, value)
	} else if p.above = append(p.above, item[T, K]{value, key}); len(p.above) >= 2*p.n {
		p.prune()
	}
}

// prune sorts the items, and raises the floor if it can.
func (p *Picker[T, K]) prune() {
	order.Sort(p.above, func(a, b item[T, K]) int { return cmp.Compare(b.key, a.key) })
	if len(p.above) < p.n {
		return
	}
	p.floor, p.tied = p.above[p.n-1].key, p.tied[:0]
	p.above = slices.DeleteFunc(p.above, func(it item[T, K]) bool {
		if it.key == p.floor {
			p.tied = append(p.tied, it.value)
		}
		return it.key <= p.floor
	})
}

// Groups returns the items, in groups of equal key, highest first.
func (p *Picker[T, K]) Groups() (groups [][]T) {
	p.prune()
	for i, it := range p.above {
		if i == 0 || p.above[i-1].key != it.key {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], it.value)
	}
	if len(p.tied) > 0 {
		groups = append(groups, p.tied)
	}
	return groups
}
