package prime

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
)

// batchThreads counts this process's threads that have the batch policy.
func batchThreads(t *testing.T) (n int) {
	t.Helper()
	files, _ := filepath.Glob("/proc/self/task/*/stat")
	for _, file := range files {
		stat, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		// The policy is field 41, and the name, which ends in a bracket, field 2.
		if strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')'):]))[41-2] == "3" {
			n++
		}
	}
	return n
}

func TestEnd_restoresEveryThread(t *testing.T) {
	End() // what the start did depends on how busy the machine was
	if calmed = !filtered() && batchMonitor(); !calmed {
		t.Skip("the monitor's policy cannot be set here")
	}
	if batchThreads(t) == 0 {
		t.Error("the monitor is not a batch thread")
	}
	// This thread stands for one that the monitor has started.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	swapPolicy(syscall.Gettid(), normal, batch)

	End()
	if after := batchThreads(t); after != 0 {
		t.Errorf("%d batch threads are left", after)
	}
}
