// Package streamed cuts a graph that it never holds. It reads the edges from a store, pass after pass and in
// whatever order they came, and keeps a few bytes for each vertex.
package streamed

import (
	"fmt"
	"hash/crc32"
	"math"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/csr"
	"github.com/eigenwalk/eigenwalk/internal/job"
	"github.com/eigenwalk/eigenwalk/internal/mem"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
	"github.com/eigenwalk/eigenwalk/internal/store"
)

// chunkEntries make an object of 8 MB.
const chunkEntries = 1 << 19

// EntryBytes is the room of an entry in a store.
const EntryBytes = 16

// Summary describes a stored graph.
type Summary struct {
	N        int
	Entries  int64
	Chunks   int
	Checksum [3]uint32 // of the rows, the columns and the weights
}

// Objects returns the names of the graph's chunks.
func (s Summary) Objects() []string {
	names := make([]string, s.Chunks)
	for chunk := range names {
		names[chunk] = chunkName(chunk)
	}
	return names
}

func chunkName(chunk int) string { return fmt.Sprint("input-", chunk) }

// Copy checks a source's entries and stores them, without zeros. Without loops, it drops the diagonal. With a nil
// client it only describes them.
func Copy(j *job.Job, to *store.Client, from csr.Source, loops bool) (s Summary, err error) {
	chunk := newTriplets(j.Arena(), chunkEntries)
	defer release(j.Arena(), chunk)
	flush := func() error {
		for at, array := range [][]byte{mem.Bytes(chunk.Row), mem.Bytes(chunk.Col), mem.Bytes(chunk.Val)} {
			s.Checksum[at] = crc32.Update(s.Checksum[at], crc32.IEEETable, array)
		}
		full := chunk
		chunk = chunk.Slice(0, 0)
		s.Entries += int64(len(full.Val))
		s.Chunks++
		if to == nil {
			return j.Err()
		}
		return putTriplets(to, chunkName(s.Chunks-1), full)
	}
	last := int32(-1)
	s.N, err = from.Entries(j.Context(), func(rows, cols []int32, weights []float64) error {
		for at, weight := range weights {
			row, col := rows[at], cols[at]
			if err := checkEntry(row, col, weight); err != nil {
				return err
			}
			last = max(last, row, col)
			if weight == 0 || row == col && !loops {
				continue
			}
			chunk.Add(int(row), int(col), weight)
			if len(chunk.Val) < chunkEntries {
				continue
			}
			if err := flush(); err != nil {
				return err
			}
		}
		return j.Err()
	})
	if err != nil {
		return s, err
	}
	if err := sparse.CheckSquare(s.N, s.N); err != nil {
		return s, err
	}
	if int(last) >= s.N {
		problem := fmt.Sprintf("has the order %d, but an entry at vertex %d, counting from 0", s.N, last)
		return s, &eigenwalk.ArgumentError{Name: "the source", Problem: problem}
	}
	err = flush()
	return s, err
}

// checkEntry lets a negative diagonal entry pass, since only its whole row shows whether it is rounding.
func checkEntry(row, col int32, weight float64) error {
	if row|col >= 0 && weight >= 0 && weight <= math.MaxFloat64 {
		return nil
	}
	e := &eigenwalk.EntryError{Row: int(row), Col: int(col), Value: weight}
	switch {
	case row|col < 0:
		e.Problem = "it lies outside the matrix"
	case !(math.Abs(weight) <= math.MaxFloat64):
		e.Problem = "a weight must be finite"
	case row != col:
		e.Problem = "a weight cannot be negative"
	default:
		return nil
	}
	return e
}

// newTriplets returns an empty list with room for so many entries.
func newTriplets(in *mem.Arena, room int) sparse.Triplets {
	t := sparse.Triplets{
		Row: mem.Make[int32](in, room),
		Col: mem.Make[int32](in, room),
		Val: mem.Make[float64](in, room),
	}
	return t.Slice(0, 0)
}

func release(in *mem.Arena, t sparse.Triplets) {
	mem.Release(in, t.Row)
	mem.Release(in, t.Col)
	mem.Release(in, t.Val)
}

func putTriplets(to *store.Client, name string, t sparse.Triplets) error {
	return to.Put(name, func(w *store.Writer) {
		store.Write(w, t.Row)
		store.Write(w, t.Col)
		store.Write(w, t.Val)
	})
}

// getTriplets reads a list into the storage of t, which has room. Without weights, they are undefined.
func getTriplets(from *store.Client, name string, t sparse.Triplets, weights bool) (sparse.Triplets, error) {
	r := from.Open(name)
	t.Row = store.Read(r, nil, t.Row)
	t.Col = store.Read(r, nil, t.Col)
	t.Val = t.Val[:len(t.Col)]
	if weights {
		t.Val = store.Read(r, nil, t.Val)
	}
	return t, r.Close()
}

// Graph is a stored graph, or the part of it on some vertices.
type Graph struct {
	*job.Job
	Summary
	client *store.Client
	number []int32 // of each stored vertex, or −1; nil if all are kept
}

// Open returns the graph on the kept vertices, in their order; on all, if that list is nil.
func Open(j *job.Job, from *store.Client, s Summary, kept []bool) *Graph {
	g := &Graph{Job: j, Summary: s, client: from}
	if kept != nil {
		j.Hold(4 * float64(s.N))
		g.number = mem.Make[int32](j.Arena(), s.N)
		g.N = 0
	}
	for v, keep := range kept {
		g.number[v] = -1
		if keep {
			g.number[v] = int32(g.N)
			g.N++
		}
	}
	return g
}

// each passes all the entries, a chunk at a time, while it reads the next.
func (g *Graph) each(stage string, weights bool, visit func(chunk sparse.Triplets) error) error {
	buffers := [2]sparse.Triplets{newTriplets(g.Arena(), chunkEntries), newTriplets(g.Arena(), chunkEntries)}
	defer release(g.Arena(), buffers[0])
	defer release(g.Arena(), buffers[1])
	var current, next sparse.Triplets
	for chunk := 0; chunk <= g.Chunks; chunk++ {
		var visiting, reading error
		g.Do(func() { visiting = visit(current) }, func() {
			if chunk < g.Chunks {
				next, reading = getTriplets(g.client, chunkName(chunk), buffers[chunk%2], weights)
				next = g.kept(next)
			}
		})
		for _, err := range []error{reading, visiting, g.Report(stage, float64(chunk)/float64(g.Chunks))} {
			if err != nil {
				return err
			}
		}
		current = next
	}
	return nil
}

// kept renumbers a list in place, and drops the entries of vertices that are left out.
func (g *Graph) kept(t sparse.Triplets) sparse.Triplets {
	if g.number == nil {
		return t
	}
	left := t.Slice(0, 0)
	for at, weight := range t.Val {
		if row, col := g.number[t.Row[at]], g.number[t.Col[at]]; row >= 0 && col >= 0 {
			left.Add(int(row), int(col), weight)
		}
	}
	return left
}

// eachEdge passes the ends of all the entries, a chunk at a time.
func (g *Graph) eachEdge(stage string, visit func(rows, cols []int32)) error {
	return g.each(stage, false, func(chunk sparse.Triplets) error {
		visit(chunk.Row, chunk.Col)
		return nil
	})
}
