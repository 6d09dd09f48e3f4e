package main

import (
	"fmt"
	"strings"

	"gonum.org/v1/gonum/graph/network"
	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/mat"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/basis"
	"github.com/eigenwalk/eigenwalk/csr"
	"github.com/eigenwalk/eigenwalk/eigs"
	"github.com/eigenwalk/eigenwalk/internal/workload"
	"github.com/eigenwalk/eigenwalk/matio"
	"github.com/eigenwalk/eigenwalk/partition"
	"github.com/eigenwalk/eigenwalk/perron"
	"github.com/eigenwalk/eigenwalk/value"
)

var graphs = map[string]func() *csr.Matrix{
	"random-10":   func() *csr.Matrix { return workload.Random(10, 3, 1, 7) },
	"random-100":  func() *csr.Matrix { return workload.Random(100, 3, 1, 7) },
	"random-1000": func() *csr.Matrix { return workload.Random(1000, 3, 1, 7) },
	"rooms-9k":    func() *csr.Matrix { return workload.Rooms(50, 7) },
	"rooms-100k":  func() *csr.Matrix { return workload.Rooms(168, 7) },
	"rooms-1M":    func() *csr.Matrix { return workload.Rooms(531, 7) },
	"rooms-10M":   func() *csr.Matrix { return workload.Rooms(1680, 7) },
	"rooms-1k":    func() *csr.Matrix { return workload.Rooms(20, 7) },
	"dense":       func() *csr.Matrix { return must(csr.From(workload.Uniform(1500, 1500, 7))) },
	"square":      func() *csr.Matrix { return workload.Lattice(400, 400) },
	"hubs-400k":   func() *csr.Matrix { return workload.Hubs(400_000, 7) },
	"maze":        func() *csr.Matrix { return workload.Maze(450, 7) },
	"thin":        func() *csr.Matrix { return workload.Lattice(20_000, 7) },
	"cube":        func() *csr.Matrix { return workload.Lattice(37, 41, 31) },
	"hubs":        func() *csr.Matrix { return workload.Hubs(30_000, 7) },
	"web":         func() *csr.Matrix { return workload.Web(300_000, 7) },
	"web-100":     func() *csr.Matrix { return workload.Web(100, 7) },
	"points":      func() *csr.Matrix { return workload.Nearest(workload.Uniform(40_000, 4, 7), 10, true) },
	"queues":      func() *csr.Matrix { w, _ := workload.Queues(55, 1, 1.5, 2, 3); return w },
	"wells":       func() *csr.Matrix { w, _ := workload.NearlyDecomposable(100, 400, 3, 1e-12, 7); return w },
	"tails": func() *csr.Matrix {
		return workload.Tails(workload.Hubs(30_000, 7), 7, 100, 300, 500, 700, 900, 1100, 1300, 1500, 1700, 1900)
	},
	"pieces": func() *csr.Matrix {
		pieces := make([]*csr.Matrix, 500)
		for i := range pieces {
			pieces[i] = workload.Lattice(5+i%17, 9+i%23)
		}
		return workload.Union(pieces...)
	},
}

func perronCase(graph string, eta float64) benchCase {
	return benchCase{"Perron/" + graph, func(s *suite) {
		w := graphs[graph]()
		var r *perron.Result
		s.time("package", func() { r = must(perron.Stationary(ctx, w, &perron.Options{Eta: eta})) })
		s.command("perron", s.write(w), "--eta", eta)
		check(matio.SaveVector(ctx, s.path(".npy"), "psi", r.Psi, nil))
		s.forPeers(map[string]any{"eta": eta})
		if eta < 1 {
			g := simple.NewWeightedDirectedGraph(0, 0)
			for i := range r.Psi {
				g.AddNode(simple.Node(i))
			}
			w.DoNonZero(func(i, j int, v float64) {
				if i != j { // gonum's graphs have no loops
					g.SetWeightedEdge(g.NewWeightedEdge(simple.Node(i), simple.Node(j), v))
				}
			})
			s.time("gonum", func() { network.PageRankSparse(g, eta, 1e-12) })
		}
	}}
}

func basisCase(graph string, k int) benchCase {
	return benchCase{fmt.Sprintf("Basis/%s/k=%d", graph, k), func(s *suite) {
		w := graphs[graph]()
		var b *basis.Basis
		s.time("package", func() { b = must(basis.Directed(ctx, w, k, nil)) })
		s.command("basis", s.write(w), "-k", k)
		s.forPeers(map[string]any{"values": b.Values})
	}}
}

func largestCase(graph string, k int) benchCase {
	return benchCase{fmt.Sprintf("Largest/%s/k=%d", graph, k), func(s *suite) {
		w := graphs[graph]()
		var r *eigs.Result
		s.time("package", func() { r = must(eigs.Largest(ctx, w, k, nil)) })
		s.command("eigs", s.write(w), "-k", k, "--largest")
		s.forPeers(map[string]any{"values": r.Values})
	}}
}

// pointsCase goes from points to their basis, with the search for neighbours.
func pointsCase(n, dimensions, k int) benchCase {
	return benchCase{fmt.Sprintf("Points/n=%d/d=%d/k=%d", n, dimensions, k), func(s *suite) {
		points := workload.Uniform(n, dimensions, 7)
		var b *basis.Basis
		s.time("package", func() { b = must(must(basis.NewCloud(ctx, points, nil)).Spectral(ctx, k, nil)) })
		check(matio.SaveColumns(ctx, s.path(".npy"), "axis", points, nil))
		s.command("basis", s.path(".npy"), "--format", "points", "--undirected", "-k", k)
		s.forPeers(map[string]any{"values": b.Values})
	}}
}

// scaleCase also gives the time of a million vertices on one worker.
func scaleCase(graph string) benchCase {
	return benchCase{"Scale/" + graph, func(s *suite) {
		w := graphs[graph]()
		s.time("package", func() { must(basis.Directed(ctx, w, 32, nil)) }, peakMemory)
		if strings.HasSuffix(graph, "1M") {
			s.name += "/workers=1"
			s.time("package",
				func() { must(basis.Directed(ctx, w, 32, &basis.Options{Settings: eigenwalk.Settings{Workers: 1}})) })
		}
	}}
}

func eigenCase(n int) benchCase {
	return benchCase{fmt.Sprintf("AllEigenpairs/n=%d", n), func(s *suite) {
		a := mat.NewSymDense(n, workload.Uniform(n, n, 7).RawMatrix().Data)
		w := must(csr.From(a))
		s.time("package", func() { must(eigs.Smallest(ctx, w, n, nil)) })
		s.time("gonum", func() {
			var e mat.EigenSym
			e.Factorize(a, true)
			e.VectorsTo(new(mat.Dense))
		})
	}}
}

func partitionCase(graph string, parts int) benchCase {
	return benchCase{fmt.Sprintf("Partition/%s/parts=%d", graph, parts), func(s *suite) {
		w := graphs[graph]()
		var r *partition.Result
		s.time("package", func() { r = must(partition.Split(ctx, w, parts, nil)) },
			func(float64) (float64, string) { return r.Cut, "cut" })
		s.command("partition", s.write(w), "--parts", parts)
		s.forPeers(map[string]any{"parts": parts})
	}}
}

func evaluateCase(graph string) benchCase {
	return benchCase{"Evaluate/" + graph, func(s *suite) {
		const gamma = 0.999
		w := graphs[graph]()
		n, _ := w.Dims()
		rewards := workload.Uniform(n, 1, 7)
		s.time("package", func() { must(must(value.Prepare(ctx, w, gamma, nil)).Solve(ctx, rewards)) })
		check(matio.SaveColumns(ctx, s.path(".npy"), "reward", rewards, nil))
		s.command("evaluate", s.write(w), "--rewards", s.path(".npy"), "--gamma", gamma)
		s.forPeers(map[string]any{"gamma": gamma})
	}}
}

func solverCases() []benchCase {
	return []benchCase{
		perronCase("random-10", 1),
		perronCase("random-100", 1),
		perronCase("random-1000", 1),
		perronCase("rooms-1M", 1),
		perronCase("dense", 1),
		perronCase("maze", 1),
		perronCase("thin", 1),
		perronCase("queues", 1),
		perronCase("wells", 1),
		perronCase("web-100", 0.85),
		perronCase("web", 0.85),
		basisCase("random-10", 4),
		basisCase("random-100", 8),
		basisCase("random-1000", 16),
		basisCase("rooms-100k", 2),
		basisCase("rooms-100k", 64),
		basisCase("rooms-1k", 600),
		basisCase("rooms-9k", 1000),
		basisCase("maze", 32),
		basisCase("thin", 32),
		basisCase("cube", 32),
		basisCase("hubs", 16),
		basisCase("tails", 16),
		basisCase("points", 32),
		largestCase("hubs-400k", 1),
		pointsCase(20_000, 32, 32),
		{"Basis/pieces/k=600", func(s *suite) {
			w := graphs["pieces"]()
			s.time("package", func() { must(basis.Undirected(ctx, w, 600, &basis.Options{Component: basis.All})) })
		}},
		eigenCase(2),
		eigenCase(3),
		eigenCase(10),
		eigenCase(30),
		eigenCase(57),
		eigenCase(100),
		eigenCase(1000),
		partitionCase("maze", 16),
		partitionCase("cube", 64),
		partitionCase("hubs", 8),
		partitionCase("thin", 100),
		evaluateCase("random-100"),
		evaluateCase("rooms-1M"),
		scaleCase("rooms-100k"),
		scaleCase("rooms-1M"),
	}
}
