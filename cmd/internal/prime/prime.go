// Package prime readies a process for a short command, which spends much of its
// time on the first touch of each page, and on switching threads. It imports
// little, so it is among the first packages to be initialized.
package prime

import "unsafe"

func init() {
	calmMonitor()
	touchHeap(growStack(0))
}

// End undoes what suits only a short command.
func End() { restoreMonitor() }

// GrowStack grows the goroutine's stack to what SQLite will need, while it is
// shallow. To grow a deep one the runtime must read the tables of every function
// on it, which a call would do several times over.
func GrowStack() { growStack(0) }

// growStack returns an address in the new stack, which is the newest part of the heap.
//
//go:noinline
func growStack(i int) uintptr {
	var room [40 << 10]byte
	return uintptr(unsafe.Pointer(&room[i]))
}
