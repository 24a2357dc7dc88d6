package order

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSort_isTheStableSort(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	byTens := func(a, b int) int { return a/10 - b/10 }
	for n := range 200 {
		got := r.Perm(n)
		want := slices.Clone(got)
		Sort(got, byTens)
		if slices.SortStableFunc(want, byTens); !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
}
