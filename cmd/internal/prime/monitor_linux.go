package prime

import (
	"bytes"
	"os"
	"runtime"
	"strconv"
	"syscall"
	"unsafe"
)

// Scheduling policies, from sched(7). They share a processor equally, but a batch
// thread that wakes waits for its turn.
const (
	normal = 0
	batch  = 3
)

// calmed is set if threads may have a policy that was not the user's choice.
var calmed bool

// calmMonitor keeps the runtime's monitor thread from interrupting the command.
// For its first milliseconds the monitor wakes as often as the system lets it, and
// in a virtual machine Linux tends to wake it on the processor that is in use.
func calmMonitor() {
	calmed = !filtered() && !busy() && batchMonitor()
}

// batchMonitor makes the monitor a batch thread, and reports whether it did. That is
// the first thread that the runtime starts, and IDs are given in order.
func batchMonitor() bool {
	pid := syscall.Getpid()
	for thread := pid + 1; thread <= pid+64; thread++ {
		if ours(thread) {
			return swapPolicy(thread, normal, batch)
		}
	}
	return false
}

// restoreMonitor undoes calmMonitor, also in the threads that have inherited its policy.
func restoreMonitor() {
	for again := calmed; again; {
		again = false
		threads, _ := os.ReadDir("/proc/self/task") // the policy does little harm if it stays
		for _, t := range threads {
			if thread, err := strconv.Atoi(t.Name()); err == nil && ours(thread) && swapPolicy(thread, batch, normal) {
				again = true // it may have just started another
			}
		}
	}
}

// filtered reports whether system calls pass a filter, which may kill a process that sets a policy.
func filtered() bool {
	mode, _, _ := syscall.RawSyscall(syscall.SYS_PRCTL, syscall.PR_GET_SECCOMP, 0, 0)
	return mode != 0
}

// busy reports whether threads are waiting for a processor. A command is then
// slower with a calm monitor.
func busy() bool {
	fd, err := syscall.Open("/proc/loadavg", syscall.O_RDONLY|syscall.O_CLOEXEC, 0) // os.Open would start the poller
	if err != nil {
		return true
	}
	defer syscall.Close(fd)
	var line [64]byte // as "0.20 0.18 0.12 1/80 11206", where 1 thread can run
	_, _ = syscall.Read(fd, line[:])
	before, _, _ := bytes.Cut(line[:], []byte("/"))
	runnable, err := strconv.Atoi(string(before[bytes.LastIndexByte(before, ' ')+1:]))
	return err != nil || runnable > runtime.NumCPU()
}

// ours reports whether a thread is this process's. Signal 0 only asks.
func ours(thread int) bool { return syscall.Tgkill(syscall.Getpid(), thread, 0) == nil }

// swapPolicy changes a thread's policy if it is the old one, and reports whether it did.
func swapPolicy(thread int, old, policy uintptr) bool {
	if now, _, _ := syscall.RawSyscall(syscall.SYS_SCHED_GETSCHEDULER, uintptr(thread), 0, 0); now != old {
		return false
	}
	var priority int32
	_, _, errno := syscall.RawSyscall(syscall.SYS_SCHED_SETSCHEDULER, uintptr(thread), policy, uintptr(unsafe.Pointer(&priority)))
	return errno == 0
}
