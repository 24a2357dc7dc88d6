// Package order sorts slices with little code for each type of element.
//
// The compiler makes a copy of the slices package's sorts for each type, and in
// the WASI module, whose size is limited, a copy takes about 30 KB.
package order

import (
	"cmp"
	"slices"
)

// Sort is [slices.SortStableFunc]. It sorts the elements' places, and then moves
// each element once.
func Sort[T any](s []T, compare func(a, b T) int) {
	if slices.IsSortedFunc(s, compare) {
		return
	}
	old := slices.Clone(s)
	for to, from := range places(len(s), func(i, j int) int { return compare(old[i], old[j]) }) {
		s[to] = old[from]
	}
}

// places returns the numbers below n, in order by compare and then by value.
func places(n int, compare func(i, j int) int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	slices.SortFunc(all, func(i, j int) int { return cmp.Or(compare(i, j), i-j) })
	return all
}
