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
