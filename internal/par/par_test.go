package par

import (
	"sync/atomic"
	"testing"
	"time"
)

func TestNestedLoopsVisitEachItemOnce(t *testing.T) {
	for _, pool := range []*Pool{nil, New(1), New(2), {workers: 7, running: 1}} {
		var visits [40][50]atomic.Int32
		for range 20 {
			pool.For(len(visits), func(i int) {
				if i == 1 {
					time.Sleep(3 * linger) // makes the caller lend its place
				}
				pool.Ranges(len(visits[i]), 7, func(lo, hi int) {
					for j := lo; j < hi; j++ {
						visits[i][j].Add(1)
					}
				})
			})
		}
		for i := range visits {
			for j := range visits[i] {
				if got := visits[i][j].Load(); got != 20 {
					t.Fatalf("%d workers: item (%d, %d) ran %d times", pool.Workers(), i, j, got)
				}
			}
		}
	}
}

func BenchmarkFor(b *testing.B) {
	pool := New(0)
	for b.Loop() {
		pool.For(4, func(int) {})
	}
}
