package prime

import (
	"runtime"
	"syscall"
)

// touchHeap has another processor page in the heap that lies ahead of an address,
// while this one initializes the other packages. That changes no memory's content,
// so it does no harm if it fails, or if the heap grows elsewhere.
func touchHeap(from uintptr) {
	const (
		ahead         = 1200 << 10 // about what a search takes
		populateWrite = 23         // MADV_POPULATE_WRITE, from Linux 5.14
	)
	if runtime.GOMAXPROCS(0) > 1 {
		page := uintptr(syscall.Getpagesize())
		go syscall.Syscall(syscall.SYS_MADVISE, from/page*page, ahead, populateWrite) //nolint:errcheck // see above
	}
}
