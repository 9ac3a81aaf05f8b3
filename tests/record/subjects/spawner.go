// usage: [FORBID=SYSCALL-NUMBER] spawner COUNT PROGRAM ARGUMENT...
//
// Runs the program from COUNT goroutines at once, each with a stack of another depth, while the
// collector and the profiler interrupt them. Then it shows its tracer, and becomes the program.
package main

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"runtime/pprof"
	"strconv"
	"sync"
	"syscall"
	"unsafe"
)

//go:noinline
func descend(depth int, work func()) {
	if depth == 0 {
		work()
	} else {
		descend(depth-1, work)
	}
}

func run() {
	// The runtime makes this call in a signal handler on every other thread.
	syscall.AllThreadsSyscall(syscall.SYS_PRCTL, syscall.PR_SET_KEEPCAPS, 0, 0)
	if exec.Command("/").Run() == nil || exec.Command(os.Args[2], os.Args[3:]...).Run() != nil {
		os.Exit(1)
	}
	runtime.GC()
}

// Has the kernel kill this thread's process if it makes the system call.
func forbid(number uint32) {
	const setNoNewPrivileges, filterMode, kill, allow = 38, 2, 0x80000000, 0x7fff0000
	steps := []syscall.SockFilter{{Code: 0x20}, {Code: 0x15, Jf: 1, K: number}, {Code: 6, K: kill}, {Code: 6, K: allow}}
	filter := syscall.SockFprog{Len: 4, Filter: &steps[0]}

	runtime.LockOSThread()
	syscall.Syscall(syscall.SYS_PRCTL, setNoNewPrivileges, 1, 0)
	_, _, failure := syscall.Syscall(syscall.SYS_PRCTL, syscall.PR_SET_SECCOMP, filterMode, uintptr(unsafe.Pointer(&filter)))
	if failure != 0 {
		panic(failure)
	}
}

func main() {
	var group sync.WaitGroup

	count, _ := strconv.Atoi(os.Args[1])
	pprof.StartCPUProfile(io.Discard)
	for i := 0; i < count; i++ {
		group.Add(1)
		go func(depth int) {
			defer group.Done()
			descend(depth, run)
		}(7 * i)
	}
	group.Wait()
	pprof.StopCPUProfile()

	fmt.Println(syscall.Exec("/", nil, nil))
	status, _ := os.ReadFile("/proc/self/status")
	fmt.Println(string(regexp.MustCompile(`TracerPid:.*`).Find(status)))
	if number, absent := strconv.Atoi(os.Getenv("FORBID")); absent == nil {
		forbid(uint32(number))
	}
	panic(syscall.Exec(os.Args[2], os.Args[2:], os.Environ()))
}
