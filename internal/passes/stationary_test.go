package passes_test

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/csr"
	"github.com/eigenwalk/eigenwalk/internal/passes"
	"github.com/eigenwalk/eigenwalk/internal/workload"
	"github.com/eigenwalk/eigenwalk/perron"
)

// absorbed lets the walk on w leak, at one vertex, into a new cycle of so many.
func absorbed(w *csr.Matrix, cycle int) *csr.Matrix {
	n, _ := w.Dims()
	return changed(w, cycle, func(i, j int, v float64, add func(int, int, float64)) {
		add(i, j, v)
		for at := 0; i == n/2 && at < cycle; at++ {
			add(i, n, 1)
			add(n+at, n+(at+1)%cycle, float64(1+at))
		}
	})
}

func TestStationaryVectorsMatchThoseInMemory(t *testing.T) {
	rooms := workload.Rooms(36, 2)
	queues, _ := workload.Queues(60, 1, 1.25, 3)
	wells, _ := workload.NearlyDecomposable(40, 30, 1, 1e-14, 1)
	rounded := changed(workload.Lattice(20, 20), 0, func(i, j int, v float64, add func(int, int, float64)) {
		add(i, j, v)
		add(i, i, -1e-17)
	})
	for name, c := range map[string]struct {
		w *csr.Matrix
		passes.Request
	}{
		"shuffled rooms":      {w: shuffled(rooms, 2)},
		"queues":              {w: queues},
		"rates":               {queues, passes.Request{Rates: true}},
		"wells":               {w: wells},
		"wide range":          {w: workload.BirthDeath(500, 0.75)},
		"jumps and dead ends": {withDeadEnds(rooms), passes.Request{Eta: 0.85}},
		"transient vertices":  {w: absorbed(rooms, 5)},
		"one absorbing state": {w: absorbed(rooms, 1)},
		"rounded diagonal":    {w: rounded},
		"one vertex":          {w: workload.Rows([]float64{2})},
	} {
		for _, parts := range []int{2, 32} {
			t.Run(fmt.Sprint(name, "/", parts), func(t *testing.T) {
				c.Parts = parts
				stored, err := run(t, c.w, c.Request)
				if err != nil {
					t.Fatal(err)
				}
				want, err := perron.Stationary(
					t.Context(),
					c.w,
					&perron.Options{Method: perron.GTH, Eta: c.Eta, Rates: c.Rates},
				)
				if err != nil {
					t.Fatal(err)
				}
				samePsi(t, load(t, stored).Psi, want.Psi, 1e-12)
			})
		}
	}
}

func TestReducibleGraphsAreDescribedAsInMemory(t *testing.T) {
	rooms := workload.Rooms(30, 3)
	islands := workload.Union(workload.Lattice(9, 9), workload.Lattice(1), rooms, workload.Lattice(40))
	for name, c := range map[string]struct {
		w *csr.Matrix
		passes.Request
	}{
		"dead ends":          {w: withDeadEnds(rooms)},
		"classes":            {w: islands},
		"no teleporting":     {absorbed(rooms, 3), passes.Request{K: 4, Eta: 1}},
		"too few vectors":    {islands, passes.Request{K: 4}},
		"too few undirected": {islands, passes.Request{K: 4, Undirected: true}},
	} {
		t.Run(name, func(t *testing.T) {
			c.Parts = 8
			_, got := run(t, c.w, c.Request)
			_, want := perron.Stationary(t.Context(), c.w, nil)
			if c.K > 0 {
				_, want = inMemory(t, c.w, c.Request)
			}
			if _, reducible := errors.AsType[*eigenwalk.ReducibleError](
				got,
			); !reducible ||
				!reflect.DeepEqual(got, want) {
				t.Errorf("got %v\nwant %v", got, want)
			}
		})
	}
}

func TestBadInputIsNamed(t *testing.T) {
	with := func(row, col int, weight float64) csr.Source {
		return csr.Rows(400, func(i int, add func(int, float64)) {
			add((i+1)%400, 1)
			if i == row {
				add(col, weight)
			}
		})
	}
	graded := scaled(workload.Lattice(30, 30), func(i, j int) float64 { return math.Pow(10, -float64(min(i, j)/30)) })
	for want, c := range map[string]struct {
		w csr.Source
		passes.Request
	}{
		"row 70, column 9 (counting from 0) is -1":      {w: with(70, 9, -1)},
		"row 170, column 170 (counting from 0) is -0.5": {w: with(170, 170, -0.5)},
		"is NaN: a weight must be finite":               {w: with(3, 4, math.NaN())},
		"vertex 5 (counting from 0) has weights":        {w: with(5, 6, 1e300)},
		"more than the range of float64":                {w: workload.BirthDeath(3000, 0.9)},
		"k is 401":                                      {with(0, 0, 0), passes.Request{K: 401}},
		"the Laplacian is \"beltrami\"":                 {with(0, 0, 0), passes.Request{K: 2, Laplacian: "beltrami"}},
		"rounding of its largest rows hides": {
			graded, passes.Request{K: 4, Undirected: true, Laplacian: "combinatorial"},
		},
	} {
		c.Parts = 4
		if _, err := run(t, c.w, c.Request); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, which lacks %q", err, want)
		}
	}
}

func TestAGraphWithoutSeparatorsIsRefused(t *testing.T) {
	const n, limit = 60_000, 30 << 20
	settings := eigenwalk.Settings{MemoryLimit: limit}
	_, err := passes.Run(t.Context(), settings, t.TempDir(), workload.Random(n, 6, 0, 1), passes.Request{K: 4})
	e, refused := errors.AsType[*eigenwalk.InterfaceError](err)
	if !refused || e.Vertices < n/10 || e.Vertices > n || e.Needed <= limit {
		t.Errorf("got %v", err)
	}
}
