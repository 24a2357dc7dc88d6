// Package prime readies a process for a short command, which spends much of its
// time on the first touch of each page, and on switching threads. It imports
// little, so it is among the first packages to be initialized.
package prime

func init() {
	calmMonitor()
	GrowStack()
}

// End undoes what suits only a short command.
func End() { restoreMonitor() }

// GrowStack grows the goroutine's stack to what SQLite will need, while it is
// shallow. To grow a deep one the runtime must read the tables of every function
// on it, which a call would do several times over.
func GrowStack() { reserve(-1) }

// reserve has a large frame, and touches it only if i is an index.
//
//go:noinline
func reserve(i int) byte {
	if i < 0 {
		return 0
	}
	var room [40 << 10]byte
	return room[i]
}
