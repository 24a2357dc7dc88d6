//go:build !linux

package prime

func touchHeap(uintptr) {}
