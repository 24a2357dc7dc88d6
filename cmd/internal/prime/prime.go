// Package prime is imported to ready the memory that a command is about to use.
// A short command spends much of its time on the first touch of each page. The
// package imports little, so it is among the first to be initialized.
package prime

import "unsafe"

func init() { touchHeap(growStack(0)) }

// growStack grows the main goroutine's stack to what SQLite will need. To grow a
// deep stack the runtime must page in the tables of every function on it, which a
// command would do several times over. The result is an address in the new stack,
// which is the newest part of the heap.
//
//go:noinline
func growStack(i int) uintptr {
	var room [40 << 10]byte
	return uintptr(unsafe.Pointer(&room[i]))
}
