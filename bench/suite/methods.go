package main

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/eigenwalk/eigenwalk/basis"
	"github.com/eigenwalk/eigenwalk/bench"
	"github.com/eigenwalk/eigenwalk/csr"
	"github.com/eigenwalk/eigenwalk/eigs"
	"github.com/eigenwalk/eigenwalk/internal/workload"
	"github.com/eigenwalk/eigenwalk/laplacian"
	"github.com/eigenwalk/eigenwalk/perron"
)

// forced times each method as a peer of the automatic choice, if it finishes within the budget.
func forced[M ~string](s *suite, methods []M, solve func(context.Context, M) error) {
	const budget = 3 * time.Second
	s.time("package", func() { check(solve(ctx, "auto")) })
	for _, method := range methods {
		limited, cancel := context.WithTimeout(ctx, budget)
		err := solve(limited, method)
		cancel()
		if err != nil {
			fmt.Printf("%s/by=%s gave up: %v\n", s.name, method, err)
			continue
		}
		s.time(string(method), func() { check(solve(ctx, method)) })
	}
}

// methodCases compare our own methods.
func methodCases() (cases []benchCase) {
	for _, graph := range []string{"random-1000", "rooms-100k", "queues", "wells", "web"} {
		cases = append(cases, benchCase{"PerronMethods/" + graph, func(s *suite) {
			w := graphs[graph]()
			eta := map[string]float64{"web": 0.85}[graph]
			methods := []perron.Method{
				perron.GTH,
				perron.Complementation,
				perron.Power,
				perron.GaussSeidel,
				perron.Krylov,
				perron.Aggregation,
			}
			forced(s, methods, func(ctx context.Context, m perron.Method) error {
				_, err := perron.Stationary(ctx, w, &perron.Options{Method: m, Eta: eta})
				return err
			})
		}})
	}
	cases = slices.Concat(cases, growthCases("1e5", 18), growthCases("1e6", 32))
	for _, graph := range []string{"random-1000", "rooms-100k", "thin", "cube", "hubs", "tails", "points"} {
		cases = append(cases, benchCase{"EigsMethods/" + graph, func(s *suite) {
			l := must(laplacian.Undirected(ctx, graphs[graph](), nil))
			methods := []eigs.Method{
				eigs.ShiftInvert,
				eigs.Substructuring,
				eigs.Preconditioned,
				eigs.Filtered,
				eigs.Lanczos,
			}
			const largestDense = 5000 // the cost is cubic
			if n, _ := l.Dims(); n <= largestDense {
				methods = append(methods, eigs.Dense)
			}
			forced(s, methods, func(ctx context.Context, m eigs.Method) error {
				_, err := eigs.Smallest(ctx, l, 32, &eigs.Options{Method: m})
				return err
			})
		}})
	}
	cases = append(cases,
		rebuildCase("undirected/shortcut", basis.Undirected, 0, false),
		rebuildCase("directed/dead-end", basis.Directed, 0, true),
		rebuildCase("directed/shortcut", basis.Directed, 0, false),
		rebuildCase("teleporting/shortcut", basis.Directed, 0.99, false))
	return cases
}

// growthCases time one solve of hard chains that are not reversible, with about side⁴ states.
func growthCases(size string, side int) []benchCase {
	const swirl = 0.5
	solve := func(s *suite, w *csr.Matrix, exact []float64) {
		start := time.Now()
		r := must(perron.Stationary(ctx, w, &perron.Options{Rates: true}))
		seconds := time.Since(start).Seconds()
		fmt.Printf("%s: %d states, %s, %d sweeps, %.3g s, error %.1e\n",
			s.name, len(exact), r.Method, r.Iterations, seconds, floats.Distance(r.Log(), exact, math.Inf(1)))
	}
	return []benchCase{
		{"Growth/wells/" + size, func(s *suite) {
			w, exact := bench.Wells(8, swirl, side, side, side, side)
			solve(s, w, exact)
		}},
		{"Growth/rough/" + size, func(s *suite) {
			w, exact := bench.Rough(5, swirl, 1, side, side, side, side)
			solve(s, w, exact)
		}},
		{"Growth/queues/" + size, func(s *suite) {
			w, exact := bench.Queues(11*side/5-2, 1, 1.05, 1.1, 1.15, 1.2)
			solve(s, w, exact)
		}},
	}
}

// rebuildCase rebuilds a basis of rooms from its kept parts, after one vertex is linked both ways to another: to a new
// one if that is a dead end, and else to one in the next room.
func rebuildCase(
	name string,
	build func(context.Context, *csr.Matrix, int, *basis.Options) (*basis.Basis, error),
	eta float64,
	deadEnd bool,
) benchCase {
	return benchCase{"Rebuild/" + name, func(s *suite) {
		const nextRoom = 120 // vertices further on
		w := graphs["rooms-1M"]()
		n, _ := w.Dims()
		here := n/2 + n/40
		there := here + nextRoom
		if deadEnd {
			there = n
		}
		changed := workload.Graph(max(n, there+1), func(add func(i, j int, v float64)) {
			w.DoNonZero(add)
			add(here, there, 1)
			add(there, here, 1)
		})
		old := must(build(ctx, w, 32, &basis.Options{Eta: eta, KeepParts: true}))
		warm := &basis.Options{Eta: eta, KeepParts: true, Start: old}
		s.time("package", func() { must(build(ctx, changed, 32, warm)) })
		s.time("cold", func() { must(build(ctx, changed, 32, &basis.Options{Eta: eta})) })
	}}
}
