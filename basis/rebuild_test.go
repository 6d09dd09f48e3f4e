package basis_test

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/eigenwalk/eigenwalk/basis"
	"github.com/eigenwalk/eigenwalk/csr"
	"github.com/eigenwalk/eigenwalk/eigs"
	"github.com/eigenwalk/eigenwalk/internal/workload"
	"github.com/eigenwalk/eigenwalk/laplacian"
)

const (
	floorRooms, roomSide = 40, 10
	roomSize             = roomSide * roomSide
	floorSize            = floorRooms * roomSize
	floorVectors         = 10
)

type adder = func(i, j int, v float64)

func link(add adder, i, j int, v float64) {
	add(i, j, v)
	add(j, i, v)
}

// floor returns rooms of four doors, and some more vertices. weigh gives each room's weight, and more adds edges.
func floor(extra int, weigh func(room int) float64, more func(add adder)) *csr.Matrix {
	room := workload.Lattice(roomSide, roomSide)
	return workload.Graph(floorSize+extra, func(add adder) {
		for r := range floorRooms {
			first := r * roomSize
			room.DoNonZero(func(i, j int, _ float64) { add(first+i, first+j, weigh(r)) })
			link(add, first+roomSize-1-r%roomSide, (first+roomSize)%floorSize, 1)
			link(add, first+roomSide-1, (first+7*roomSize+roomSize/2)%floorSize, 1)
		}
		more(add)
	})
}

func even(int) float64 { return 1 }
func noMore(adder)     {}

// shuffled returns w without one vertex and in a random order, and each vertex's number in w.
func shuffled(w *csr.Matrix, lost int, seed uint64) (*csr.Matrix, []int) {
	n, _ := w.Dims()
	from := slices.DeleteFunc(rand.New(rand.NewPCG(seed, 0)).Perm(n), func(v int) bool { return v == lost })
	to := make([]int, n)
	for v, old := range from {
		to[old] = v
	}
	return workload.Graph(len(from), func(add adder) {
		w.DoNonZero(func(i, j int, v float64) {
			if i != lost && j != lost {
				add(to[i], to[j], v)
			}
		})
	}), from
}

type builder = func(context.Context, *csr.Matrix, int, *basis.Options) (*basis.Basis, error)

// rebuilt returns the basis from a start, which it holds to one by Lanczos.
func rebuilt(t *testing.T, build builder, w *csr.Matrix, o basis.Options) *basis.Basis {
	t.Helper()
	b := must(build(t.Context(), w, floorVectors, &o))
	o.Start, o.From, o.Eigs = nil, nil, eigs.ShiftInvert
	want := must(build(t.Context(), w, floorVectors, &o))
	if off := floats.Distance(b.Values, want.Values, math.Inf(1)); !(off <= 1e-6*want.Values[floorVectors-1]) {
		t.Errorf("values %v, want %v", b.Values, want.Values)
	}
	if o.Laplacian != laplacian.RandomWalk {
		var gram mat.Dense
		gram.Mul(b.Vectors.T(), b.Vectors)
		if !mat.EqualApprox(&gram, mat.NewDiagDense(floorVectors, slices.Repeat([]float64{1}, floorVectors)), 1e-10) {
			t.Error("the vectors are not orthonormal")
		}
	}
	return b
}

// solves returns those of the parts with a vector, beside the products of the final checks.
func solves(b *basis.Basis) int {
	if b.Laplacian == laplacian.RandomWalk {
		return b.Cost.Products - 2*floorVectors
	}
	return b.Cost.Products - floorVectors
}

func TestRebuildRedoesOnlyWhatChanged(t *testing.T) {
	const inRoom = 5*roomSize + 44
	whole := floor(0, even, noMore)
	reordered, from := shuffled(whole, -1, 1)
	holed, holedFrom := shuffled(whole, inRoom, 2)
	doorless, doorlessFrom := shuffled(whole, 5*roomSize, 3)
	oneFaint := func(room int) float64 { return map[bool]float64{true: 1e-5, false: 1}[room == 7] }
	claimedTwice := counting(floorSize)
	claimedTwice[inRoom] = 0
	changes := []struct {
		name  string
		w     *csr.Matrix
		from  []int
		local bool
	}{
		{"none", whole, nil, true},
		{"renumbered", reordered, from, true},
		{"heavier edge", floor(0, even, func(add adder) { link(add, inRoom, inRoom+1, 2) }), nil, true},
		{"new door", floor(0, even, func(add adder) { link(add, inRoom, inRoom+roomSize, 1) }), nil, true},
		{"new vertex", floor(1, even, func(add adder) { link(add, inRoom, floorSize, 1) }), nil, true},
		{"new vertex at a door", floor(1, even, func(add adder) { link(add, 0, floorSize, 1) }), nil, true},
		{"lost vertex", holed, holedFrom, true},
		{"lost door", doorless, doorlessFrom, false},
		{"vertex claimed twice", whole, claimedTwice, true},
		{"faint room", floor(0, oneFaint, noMore), nil, false},
		{"faint floor", floor(0, func(int) float64 { return 1e-4 }, noMore), nil, false},
		{"one-way door", floor(0, even, func(add adder) { add(inRoom, inRoom+9*roomSize, 1) }), nil, false},
		{"wrong map", reordered, nil, false},
		{"island", floor(2, even, func(add adder) { link(add, floorSize, floorSize+1, 1) }), nil, false},
	}
	walks := []struct {
		name  string
		build builder
		o     basis.Options
		keeps bool // the other parts' entries
	}{
		{"directed", basis.Directed, basis.Options{}, true},
		{"teleporting", basis.Directed, basis.Options{Eta: 0.9}, false},
		{"combinatorial", basis.Undirected, basis.Options{Laplacian: laplacian.Combinatorial}, true},
		{"random walk", basis.Undirected, basis.Options{Laplacian: laplacian.RandomWalk}, true},
	}
	if testing.Short() {
		walks = walks[:1]
	}
	for _, walk := range walks {
		o := walk.o
		o.Eigs, o.KeepParts, o.Component = eigs.Substructuring, true, basis.All
		o.Start = must(walk.build(t.Context(), whole, floorVectors, &o))
		for _, change := range changes {
			t.Run(walk.name+"/"+change.name, func(t *testing.T) {
				o.From = change.from
				b := rebuilt(t, walk.build, change.w, o)
				if spared := 2*solves(b) < solves(o.Start); change.local && walk.keeps && !spared {
					t.Errorf("%d solves, and %d when cold", solves(b), solves(o.Start))
				}
			})
		}
	}
}

func TestTeleportingRebuildTakesOverTheLowRankTerm(t *testing.T) {
	o := basis.Options{Eigs: eigs.Substructuring, Eta: 0.5, KeepParts: true}
	o.Start = must(basis.Directed(t.Context(), floor(0, even, noMore), floorVectors, &o))
	b := rebuilt(t, basis.Directed, floor(0, even, func(add adder) { add(544, 545, 2) }), o)
	if 2*solves(b) >= solves(o.Start) {
		t.Errorf("%d solves, and %d when cold", solves(b), solves(o.Start))
	}
}

// A corridor grows until the cut no longer suits, and is chosen again.
func TestRebuildsFollowOneAnother(t *testing.T) {
	o := basis.Options{Eigs: eigs.Substructuring, KeepParts: true}
	for length := 0; length <= 1200; length += 150 {
		w := floor(length, even, func(add adder) {
			for v := floorSize; v < floorSize+length; v++ {
				link(add, v-1, v, 1)
			}
		})
		o.Workers = 1
		serial := must(basis.Undirected(t.Context(), w, floorVectors, &o))
		o.Workers = 0
		o.Start = rebuilt(t, basis.Undirected, w, o)
		if !mat.Equal(serial.Vectors, o.Start.Vectors) {
			t.Fatalf("length %d: the bits depend on the workers", length)
		}
	}
}

// No one step is large enough to matter, but together they are.
func TestSmallChangesAddUp(t *testing.T) {
	o := basis.Options{Laplacian: laplacian.Combinatorial, Eigs: eigs.Substructuring, KeepParts: true}
	var counts []int
	for step := range 12 {
		w := floor(0, func(int) float64 { return 1 + 2e-12*float64(step) }, noMore)
		o.Start = must(basis.Undirected(t.Context(), w, floorVectors, &o))
		counts = append(counts, solves(o.Start))
	}
	if counts[1] != 0 || slices.Max(counts[2:]) == 0 {
		t.Errorf("the solves were %v", counts)
	}
}

func TestPartsAreKeptOnlyIfAskedFor(t *testing.T) {
	w := floor(0, even, noMore)
	o := basis.Options{Eigs: eigs.Substructuring, KeepParts: true}
	o.Start = must(basis.Undirected(t.Context(), w, floorVectors, &o))
	if bytes := o.Start.Kept.Bytes(); bytes < 100*floorSize || bytes > 1000*floorSize {
		t.Errorf("%d bytes are kept", bytes)
	}
	o.KeepParts = false
	if b := rebuilt(t, basis.Undirected, w, o); b.Kept != nil || solves(b) != 0 {
		t.Errorf("kept %v, after %d solves", b.Kept, solves(b))
	}
	if b := must(basis.Undirected(t.Context(), w, 2*floorVectors, &o)); solves(b) <= floorVectors {
		t.Error("parts for another k were taken over")
	}
	o.Tolerance = 1e-9
	if b := rebuilt(t, basis.Undirected, w, o); solves(b) == 0 || b.Cost.Factorisations != 1 {
		t.Errorf("a tighter tolerance cost %+v", b.Cost)
	}
}

func TestUndirectedPairsFallIntoRooms(t *testing.T) {
	if testing.Short() {
		t.Skip("the route pays only on a large graph")
	}
	if b := must(
		basis.Undirected(t.Context(), workload.Rooms(110, 1), 120, nil),
	); b.Cost.Method != eigs.Substructuring {
		t.Errorf("took %s", b.Cost.Method)
	}
}
