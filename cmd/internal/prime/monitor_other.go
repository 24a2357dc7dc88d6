//go:build !linux

package prime

func calmMonitor()    {}
func restoreMonitor() {}
