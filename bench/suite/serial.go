package main

import (
	"runtime"
	"time"

	"github.com/eigenwalk/eigenwalk/internal/par"
)

// serialShare prints the share of work that no number of cores could overlap: its critical path
// over its whole. It cuts the loops for 64 workers, runs them on one goroutine, and counts only the
// longest item of each.
func (s *suite) serialShare(work func()) {
	var overlapped time.Duration
	par.Instead = func(n int, body func(int)) {
		start, before, longest := time.Now(), overlapped, time.Duration(0)
		for i := range n {
			begun, already := time.Now(), overlapped
			body(i)
			longest = max(longest, time.Since(begun)-(overlapped-already))
		}
		overlapped = before + time.Since(start) - longest
	}
	defer func(name string, cores int) { s.name, par.Instead = name, nil; runtime.GOMAXPROCS(cores) }(s.name, runtime.GOMAXPROCS(64))
	s.name += "/critical-path"
	var share float64
	s.time("package", func() {
		start, before := time.Now(), overlapped
		work()
		share = 1 - (overlapped-before).Seconds()/time.Since(start).Seconds()
	}, func(float64) (float64, string) { return 100 * share, "%serial" })
}
