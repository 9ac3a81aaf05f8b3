// usage: spawner COUNT PROGRAM ARGUMENT...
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
	panic(syscall.Exec(os.Args[2], os.Args[2:], os.Environ()))
}
