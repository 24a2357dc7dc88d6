//go:build !linux

package prime

func touchHeap(uintptr) {}
func calmMonitor()      {}
func restoreMonitor()   {}
