// Package stack is imported to grow the main goroutine's stack to what SQLite
// will need. To grow a deep stack the runtime must page in the tables of every
// function on it, which a short command would do several times over. The package
// imports nothing, so it is among the first to be initialized.
package stack

func init() { grow(0) }

//go:noinline
func grow(i int) byte {
	var room [40 << 10]byte
	return room[i]
}
