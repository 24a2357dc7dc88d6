// Package parallel spreads independent work over the processors.
package parallel

import (
	"iter"
	"runtime"
	"sync"
	"sync/atomic"
)

// window is how many items are worked on ahead of the consumer.
const window = 256

// Map yields f of each item, in order. It computes ahead on other goroutines,
// none of which outlives the loop.
func Map[In, Out any](items []In, f func(In) Out) iter.Seq[Out] {
	return func(yield func(Out) bool) {
		if len(items) < 8 || runtime.GOMAXPROCS(0) == 1 {
			for _, item := range items {
				if !yield(f(item)) {
					return
				}
			}
			return
		}
		next := start(items, f)
		defer func() { next() }()
		for len(items) > 0 {
			ready := next()
			items = items[len(ready):]
			next = start(items, f)
			for _, out := range ready {
				if !yield(out) {
					return
				}
			}
		}
	}
}

// start begins on the first window of items. The function that it returns
// waits for the results.
func start[In, Out any](items []In, f func(In) Out) (wait func() []Out) {
	out := make([]Out, min(len(items), window))
	var wg sync.WaitGroup
	var taken atomic.Int64
	for range min(len(out), runtime.GOMAXPROCS(0)) {
		wg.Go(func() {
			for i := int(taken.Add(1)) - 1; i < len(out); i = int(taken.Add(1)) - 1 {
				out[i] = f(items[i])
			}
		})
	}
	return func() []Out {
		wg.Wait()
		return out
	}
}

// Go is [sync.WaitGroup.Go] for work that is wanted within a millisecond. The
// scheduler saves a processor's newest goroutine for that processor, and an idle
// one sleeps before it takes it. So an empty goroutine takes that place.
func Go(wg *sync.WaitGroup, f func()) {
	wg.Go(f)
	go func() {}()
}
