// Package par shares loops among a bounded number of goroutines.
//
// Work is cut into pieces whose bounds depend on the data alone, so results do not depend on the
// number of workers.
package par

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/eigenwalk/eigenwalk/internal/mem"
)

// linger is how long an idle goroutine polls before it sleeps or exits. Waking one costs about
// as much, and solvers post short loops back to back.
const linger = 100 * time.Microsecond

// Pool runs the loops of one call, nested ones included. It needs no closing: helpers exit when
// idle. A nil Pool runs everything on the caller's goroutine.
type Pool struct {
	// Cancel, if set, is closed when the call's results are no longer wanted.
	Cancel <-chan struct{}

	workers int
	posted  atomic.Int64 // loops ever opened

	mu      sync.Mutex
	open    []*loop // oldest first
	running int     // goroutines that are working or polling
}

// New returns a pool of the given size, or of GOMAXPROCS if that is not positive.
func New(workers int) *Pool {
	if most := runtime.GOMAXPROCS(0); workers <= 0 || workers > most {
		workers = most
	}
	return &Pool{workers: workers, running: 1}
}

// Workers returns how many goroutines may run at once.
func (p *Pool) Workers() int {
	if p == nil {
		return 1
	}
	return p.workers
}

// Cancelled reports whether long operations may stop, and leave their results undefined.
func (p *Pool) Cancelled() bool {
	if p == nil {
		return false
	}
	select {
	case <-p.Cancel:
		return true
	default:
		return false
	}
}

type loop struct {
	n             int64
	body          func(int)
	claimed, left atomic.Int64
	done          chan struct{}
}

func (l *loop) exhausted() bool { return l.claimed.Load() >= l.n }

func (l *loop) work() {
	for i := l.claimed.Add(1) - 1; i < l.n; i = l.claimed.Add(1) - 1 {
		l.body(int(i))
		if l.left.Add(-1) == 0 {
			close(l.done)
		}
	}
}

// For calls body(i) for each i in [0, n), starting them in order, and waits for all.
func (p *Pool) For(n int, body func(i int)) {
	if n <= 1 || p.Workers() == 1 {
		for i := range n {
			body(i)
		}
		return
	}
	l := &loop{n: int64(n), body: body, done: make(chan struct{})}
	l.left.Store(l.n)
	p.mu.Lock()
	p.open = append(p.open, l)
	hired := max(0, min(p.workers-p.running, n-1))
	p.running += hired
	p.posted.Add(1)
	p.mu.Unlock()
	for range hired {
		go p.help()
	}
	l.work()
	p.wait(l)
}

// Do runs the given functions at once.
func (p *Pool) Do(tasks ...func()) { p.For(len(tasks), func(i int) { tasks[i]() }) }

// Pieces returns how many ranges of at most grain items cover n.
func Pieces(n, grain int) int { return (n + grain - 1) / grain }

// Ranges calls body on consecutive ranges of at most grain items that cover [0, n).
// The range that starts at lo is number lo/grain.
func (p *Pool) Ranges(n, grain int, body func(lo, hi int)) {
	p.For(Pieces(n, grain), func(i int) { body(i*grain, min(n, (i+1)*grain)) })
}

// Map is Ranges with one result for each range, in order.
func Map[T any](p *Pool, n, grain int, body func(lo, hi int) T) []T {
	results := make([]T, Pieces(n, grain))
	p.Ranges(n, grain, func(lo, hi int) { results[lo/grain] = body(lo, hi) })
	return results
}

// First returns the first of errs that is not nil.
func First(errs []error) error {
	for _, err := range errs {
		if err != nil {
			return err
		}
	}
	return nil
}

// wait blocks until l is finished, lending the caller's place to a helper if that takes long.
func (p *Pool) wait(l *loop) {
	if l.left.Load() == 0 || poll(func() bool { return l.left.Load() == 0 }) {
		p.mu.Lock()
		p.prune()
		p.mu.Unlock()
		return
	}
	go p.help()
	<-l.done
	p.mu.Lock()
	p.running++
	p.prune()
	p.mu.Unlock()
}

// prune drops the loops that have nothing left to claim. The caller holds mu.
func (p *Pool) prune() { p.open = slices.DeleteFunc(p.open, (*loop).exhausted) }

// help works on the oldest open loop until none comes for a while.
func (p *Pool) help() {
	for patient := true; ; {
		p.mu.Lock()
		p.prune()
		if p.running > p.workers || len(p.open) == 0 && !patient {
			p.running--
			p.mu.Unlock()
			return
		}
		var l *loop
		if len(p.open) > 0 {
			l = p.open[0]
		}
		seen := p.posted.Load()
		p.mu.Unlock()
		if l != nil {
			l.work()
			patient = true
		} else {
			patient = poll(func() bool { return p.posted.Load() != seen })
		}
	}
}

// poll reports whether ready became true within linger.
func poll(ready func() bool) bool {
	for start := time.Now(); time.Since(start) < linger; runtime.Gosched() {
		for range 2000 {
			if ready() {
				return true
			}
		}
	}
	return false
}

// Fill returns value(i) for each i in [0, n).
func Fill[T any](p *Pool, n int, value func(i int) T) []T {
	x := mem.Make[T](n)
	p.Ranges(n, 1<<14, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			x[i] = value(i)
		}
	})
	return x
}
