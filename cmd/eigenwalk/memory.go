package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"sync/atomic"
	"time"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/internal/job"
	"github.com/eigenwalk/eigenwalk/internal/mem"
)

const (
	// guardPeriod is short enough that the process grows by only some megabytes between two looks.
	guardPeriod = 2 * time.Millisecond
	// guardSlack is for the program itself, and for the small arrays that no step declares.
	guardSlack = 50e6
	// guardStep is the growth that is worth another collection, once the process is at its limit.
	guardStep = 10e6
)

// fits returns a MemoryError if a step of the command's own needs more than is left.
func (s *session) fits(what string, bytes float64) error {
	j := job.New(s.ctx, s.settings)
	defer j.End()
	return j.Fits(what, bytes)
}

// hold takes what the command keeps in memory from the limit of every later call.
func (s *session) hold(bytes float64) {
	j := job.New(s.ctx, s.settings)
	defer j.End()
	j.Hold(bytes)
	s.settings = j.Rest()
}

// guard holds the process to a limit. Each step declares its arrays, but not its garbage; so the guard
// has that collected, and ends the work if the process is still too large.
type guard struct {
	limit   int64
	earlier int64 // the collector's limit
	stderr  io.Writer
	done    chan struct{}
	victim  atomic.Pointer[victim]
}

// victim is work that the guard ends in place of the process, since there is another way to do it.
type victim struct {
	cancel context.CancelCauseFunc
	ended  chan struct{}
}

// guardMemory starts a guard. With no limit, it only tells the collector what the system allows.
func guardMemory(limit int64, stderr io.Writer) *guard {
	g := &guard{limit: limit, stderr: stderr, done: make(chan struct{})}
	if limit == 0 {
		g.earlier = debug.SetMemoryLimit(int64(mem.Limit()))
		return g
	}
	g.earlier = debug.SetMemoryLimit(min(limit+guardSlack, debug.SetMemoryLimit(-1)))
	go g.watch()
	return g
}

func (g *guard) stop() {
	close(g.done)
	debug.SetMemoryLimit(g.earlier)
}

// sacrifice lets the guard cancel some work, which must call release once it has ended.
func (g *guard) sacrifice(cancel context.CancelCauseFunc) (release func()) {
	v := &victim{cancel: cancel, ended: make(chan struct{})}
	g.victim.Store(v)
	return func() {
		g.victim.Store(nil)
		close(v.ended)
	}
}

func (g *guard) watch() {
	collectAt := g.limit
	for ticks := time.Tick(guardPeriod); ; {
		select {
		case <-g.done:
			return
		case <-ticks:
		}
		if resident() <= collectAt {
			continue
		}
		v := g.victim.Load() // before the look, since work that ends meanwhile leaves its garbage
		debug.FreeOSMemory()
		live := resident()
		switch {
		case live <= g.limit+guardSlack:
			collectAt = max(g.limit, live+guardStep)
		case v != nil:
			v.cancel(&eigenwalk.MemoryError{What: "the work", Needed: live, Limit: g.limit})
			<-v.ended
		default:
			fmt.Fprintf(g.stderr, "eigenwalk: the work needs more than the %.3g GB of --memory\n", float64(g.limit)/1e9)
			os.Exit(exitFailed)
		}
	}
}

// resident returns the bytes that the process holds, or 0 on any system but Linux.
func resident() int64 {
	var size, pages int64
	text, _ := os.ReadFile("/proc/self/statm")
	_, _ = fmt.Sscan(string(text), &size, &pages)
	return pages * int64(os.Getpagesize())
}
