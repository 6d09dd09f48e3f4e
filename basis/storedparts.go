package basis

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"gonum.org/v1/gonum/mat"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/csr"
	"github.com/eigenwalk/eigenwalk/internal/job"
	"github.com/eigenwalk/eigenwalk/internal/lanczos"
	"github.com/eigenwalk/eigenwalk/internal/passes"
	"github.com/eigenwalk/eigenwalk/internal/scratch"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
	"github.com/eigenwalk/eigenwalk/internal/store"
	"github.com/eigenwalk/eigenwalk/internal/streamed"
	"github.com/eigenwalk/eigenwalk/spectrum"
)

// storedParts is a basis in parts, built from scratch files.
type storedParts struct {
	*job.Job
	*store.Client
	PartOptions
	k, parts, together int
	graph              streamed.Summary
	layout             partLayout
}

// partLayout is stored once the graph is cut.
type partLayout struct {
	Sizes []int
	Edges []streamed.Edges
}

// partHead is stored last of a part's results.
type partHead struct {
	Values []float64
	Recipe Recipe
}

func membersName(part int) string { return fmt.Sprint("members-", part) }
func vectorsName(part int) string { return fmt.Sprint("vectors-", part) }
func headName(part int) string    { return fmt.Sprint("head-", part) }

func partsInPasses(ctx context.Context, w csr.Source, k int, o PassOptions) (*spectrum.Stored, error) {
	j := job.New(ctx, o.Settings)
	defer j.End()
	s := &storedParts{Job: j, k: k, parts: o.Parts, together: max(1, o.GroupSize)}
	s.PartOptions = PartOptions{Options: o.Options, Undirected: o.Undirected, Overlap: o.Overlap}
	if err := s.settle(k, o.Parts); err != nil {
		return nil, err
	}
	if o.Component != "" && o.Component != All {
		return nil, &eigenwalk.ArgumentError{Name: "the component", Problem: "must be all, for parts in passes"}
	}
	return scratch.Job{
		Read: func(to store.Store) (any, float64, error) { return s.read(to, w) },
		Work: s.work,
	}.Run(ctx, o.Scratch)
}

func (s *storedParts) read(to store.Store, w csr.Source) (identity any, bytes float64, err error) {
	s.graph, err = streamed.Copy(s.Job, store.New(s.Context(), to), w, true)
	if err == nil {
		err = sparse.CheckCount("k", s.k, s.graph.N)
	}
	o := s.Options
	o.Settings = eigenwalk.Settings{Seed: o.Seed, MemoryLimit: int64(s.Left())}
	identity = []any{passes.Build(), s.graph, o, s.Undirected, *s.Overlap, s.k, s.parts, s.together}
	row := 4 + 8*float64(1+s.k/s.parts)
	return identity, mostGrowth * (streamed.EntryBytes*float64(s.graph.Entries) + row*float64(s.graph.N)), err
}

func (s *storedParts) work(in store.Store) (*spectrum.Stored, error) {
	s.Client = store.New(s.Context(), in)
	found, err := s.Find("layout", &s.layout)
	if err == nil && !found {
		err = s.cut()
	}
	if err != nil {
		return nil, err
	}
	if err := s.Remove(s.graph.Objects()...); err != nil {
		return nil, err
	}
	first := shareFeatures(s.layout.Sizes, s.k)
	heads := make([]partHead, s.parts)
	needs := make([]float64, s.parts)
	for p, size := range s.layout.Sizes {
		needs[p] = lanczos.Generous(size, s.layout.Edges[p].Entries/size, first[p+1]-first[p])
	}
	var done atomic.Int64
	err = s.Share(needs, func(p int, share *job.Job) (err error) {
		heads[p], err = s.step(share, p, first)
		if err != nil {
			return err
		}
		return s.Report(passes.Pass{Name: "solving", Parts: s.parts, Expected: 1}.Progress(int(done.Add(1))))
	})
	if err != nil {
		return nil, err
	}
	return s.result(in, heads, first)
}

func (s *storedParts) cut() error {
	own := job.New(s.Context(), s.Rest())
	defer own.End()
	g := streamed.Open(own, s.Client, s.graph, nil)
	part, err := g.Split(s.parts, s.together, own.Left())
	if err != nil {
		return err
	}
	overlap := streamed.Overlap{Steps: *s.Overlap, Growth: mostGrowth}
	err = g.Extract("edges", part, s.parts, overlap, own.Left(), func(p int, members []int32, e streamed.Edges) error {
		s.layout.Sizes = append(s.layout.Sizes, len(members))
		s.layout.Edges = append(s.layout.Edges, e)
		return s.Put(membersName(p), func(w *store.Writer) { store.Write(w, members) })
	})
	if err != nil {
		return err
	}
	return s.Save("layout", s.layout)
}

func (s *storedParts) members(part int) ([]int32, error) {
	r := s.Open(membersName(part))
	members := store.Read[int32](r, nil, nil)
	return members, r.Close()
}

// step stores one part's basis, unless that is done.
func (s *storedParts) step(share *job.Job, part int, first []int) (head partHead, err error) {
	if done, err := s.Find(headName(part), &head); done || err != nil {
		return head, err
	}
	members, err := s.members(part)
	if err != nil {
		return head, err
	}
	own := job.New(s.Context(), share.Rest())
	defer own.End()
	weights, err := s.layout.Edges[part].Load(own, s.Client, members, func(v int32) int {
		at, _ := slices.BinarySearch(members, v)
		return at
	})
	if err != nil {
		return head, err
	}
	b, err := s.solvePart(own, part, weights, first[part+1]-first[part])
	if err != nil {
		return head, err
	}
	err = s.Put(
		vectorsName(part),
		func(w *store.Writer) { w.Rows(len(members), widestShare(first), b.Vectors.RawRowView) },
	)
	if err != nil {
		return head, err
	}
	head = partHead{b.Values, b.Recipe}
	return head, s.Save(headName(part), head)
}

// rows lists the rows by vertex, and then by part.
func (s *storedParts) rows() (vertex, part []int32, err error) {
	next := make([]int, s.graph.N+1) // by vertex: its next free row
	eachMember := func(visit func(v int32, p int)) error {
		for p := range s.parts {
			members, err := s.members(p)
			if err != nil {
				return err
			}
			for _, v := range members {
				visit(v, p)
			}
		}
		return nil
	}
	if err := eachMember(func(v int32, _ int) { next[v+1]++ }); err != nil {
		return nil, nil, err
	}
	for v := range s.graph.N {
		next[v+1] += next[v]
	}
	vertex, part = make([]int32, next[s.graph.N]), make([]int32, next[s.graph.N])
	return vertex, part, eachMember(func(v int32, p int) {
		vertex[next[v]], part[next[v]] = v, int32(p)
		next[v]++
	})
}

func (s *storedParts) result(in store.Store, heads []partHead, first []int) (r *spectrum.Stored, err error) {
	parts := &spectrum.StoredParts{First: first, Width: widestShare(first)}
	parts.Vertex, parts.Part, err = s.rows()
	if err != nil {
		return nil, err
	}
	r = &spectrum.Stored{Rows: len(parts.Part), Parts: parts}
	r.Size = s.graph.N
	r.Recipe = heads[0].Recipe
	for p, head := range heads {
		r.Values = append(r.Values, head.Values...)
		if p > 0 {
			mergeRecipe(&r.Recipe, head.Recipe)
		}
	}
	r.Scale = spectrum.Scale{Parts: s.parts, Passes: 1, BytesRead: s.Read.Load()}
	r.Scale.BytesWritten = s.Written.Load() + streamed.EntryBytes*s.graph.Entries
	r.EachVectors = func(ctx context.Context, visit func(*mat.Dense) error) error {
		rows := store.New(ctx, in).Merge(len(heads), parts.Width, vectorsName)
		defer rows.Close()
		for some := range slices.Chunk(parts.Part, store.MergedRows(parts.Width)) {
			band, err := rows.Take(some)
			if err == nil {
				err = visit(band.Gonum())
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
	return r, nil
}
