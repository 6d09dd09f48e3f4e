package passes_test

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/csr"
	"github.com/eigenwalk/eigenwalk/internal/job"
	"github.com/eigenwalk/eigenwalk/internal/passes"
	"github.com/eigenwalk/eigenwalk/internal/store"
	"github.com/eigenwalk/eigenwalk/internal/workload"
	"github.com/eigenwalk/eigenwalk/spectrum"
)

// small is a job that takes every kind of step: it has dead ends, and so must be censored again.
func small() (w *csr.Matrix, r passes.Request) {
	return withDeadEnds(workload.Rooms(20, 4)), passes.Request{K: 5, Parts: 8, Memory: 1 << 30}
}

func reference(t *testing.T) *spectrum.Basis {
	t.Helper()
	w, r := small()
	stored, err := run(t, w, r)
	if err != nil {
		t.Fatal(err)
	}
	return load(t, stored)
}

func TestACancelledJobResumesWithTheSameBits(t *testing.T) {
	want, scratch := reference(t), t.TempDir()
	w, r := small()
	for stop := 1; ; stop += 11 {
		ctx, cancel := context.WithCancel(t.Context())
		reports := 0
		settings := eigenwalk.Settings{Workers: 1 + stop%3, Progress: func(eigenwalk.Progress) {
			reports++
			if reports == stop {
				cancel()
			}
		}}
		stored, err := passes.Run(ctx, settings, scratch, w, r)
		cancel()
		if errors.Is(err, context.Canceled) {
			continue
		}
		if err != nil {
			t.Fatal(err)
		}
		stored.Workers = 0
		if !stored.Scale.Resumed || stop < 50 || !reflect.DeepEqual(load(t, stored), want) {
			t.Errorf("after %d reports, resumed is %v, or the bits differ", stop, stored.Scale.Resumed)
		}
		break
	}
	if left, _ := os.ReadDir(scratch); len(left) > 0 {
		t.Errorf("%v is left in the scratch folder", left)
	}
}

// driveBackwards runs a job as a cluster might: the steps in another order, and all twice. It calls visit before
// each pass.
func driveBackwards(
	t *testing.T,
	s passes.Store,
	w csr.Source,
	r passes.Request,
	visit func(passes.Pass),
) (*spectrum.Stored, error) {
	t.Helper()
	j := job.New(t.Context(), eigenwalk.Settings{})
	defer j.End()
	if err := passes.Prepare(j, s, w, r); err != nil {
		return nil, err
	}
	for number := 0; ; number++ {
		pass, err := passes.Advance(j, s, number)
		if err == nil {
			pass, err = passes.Advance(j, s, number)
		}
		if err != nil {
			return nil, err
		}
		visit(pass)
		if pass.Done {
			return passes.Result(j, s)
		}
		for step := 2*pass.Parts - 1; step >= 0; step-- {
			if err := passes.Step(j, s, pass, step%pass.Parts); err != nil {
				return nil, err
			}
		}
	}
}

// failing is a disk that is full for every so many objects.
type failing struct {
	store.Folder
	puts  *atomic.Int64
	every int64
}

func (f failing) Put(ctx context.Context, name string, write func(io.Writer) error) error {
	if f.puts.Add(1)%f.every == 0 {
		return syscall.ENOSPC
	}
	return f.Folder.Put(ctx, name, write)
}

func TestStepsSurviveAFailingStoreInAnyOrder(t *testing.T) {
	s := failing{store.Folder(t.TempDir()), new(atomic.Int64), 31}
	w, r := small()
	for failures := 0; ; failures++ {
		stored, err := driveBackwards(t, s, w, r, func(passes.Pass) {})
		if _, passing := errors.AsType[*passes.StoreError](err); passing && errors.Is(err, syscall.ENOSPC) {
			continue
		}
		if err != nil {
			t.Fatal(err)
		}
		if failures < 5 || !reflect.DeepEqual(load(t, stored), reference(t)) {
			t.Errorf("after %d failures, the bits differ", failures)
		}
		return
	}
}

func TestCorruptObjectsAreNamed(t *testing.T) {
	flip := func(data []byte) []byte {
		data[len(data)/2] ^= 4
		return data
	}
	w, r := small()
	for prefix, damage := range map[string]func([]byte) []byte{
		"edges":   flip,
		"outline": func(data []byte) []byte { return data[:len(data)-20] },
		"graph":   flip,
		"schur":   flip,
		"task":    func(data []byte) []byte { return slices.Concat([]byte{0xff}, data) },
		"psi":     flip,
		"space":   func([]byte) []byte { return nil },
		"vectors": flip,
	} {
		folder, damaged := t.TempDir(), ""
		stored, err := driveBackwards(t, store.Folder(folder), w, r, func(pass passes.Pass) {
			names, _ := filepath.Glob(filepath.Join(folder, prefix+"-*"))
			if damaged != "" || len(names) == 0 {
				return
			}
			damaged = prefix
			for _, name := range names {
				data, _ := os.ReadFile(name)
				if err := os.WriteFile(name, damage(data), 0o600); err != nil {
					t.Fatal(err, pass)
				}
			}
		})
		if err == nil {
			err = stored.EachVectors(t.Context(), func(*mat.Dense) error { return nil })
		}
		if !errors.Is(err, passes.ErrCorrupt) || !strings.Contains(err.Error(), prefix+"-") {
			t.Errorf("damage to %s gave %v", prefix, err)
		}
	}
}

func TestAStoreKeepsToOneJob(t *testing.T) {
	j := job.New(t.Context(), eigenwalk.Settings{})
	defer j.End()
	s := store.Folder(t.TempDir())
	w, r := small()
	if err := passes.Prepare(j, s, w, r); err != nil {
		t.Fatal(err)
	}
	other := scaled(w, func(i, _ int) float64 { return float64(1 + i%2) })
	if err := passes.Prepare(j, s, other, r); !errors.Is(err, passes.ErrOtherJob) {
		t.Errorf("another graph gave %v", err)
	}
	if err := store.New(t.Context(), s).Save("job", struct{ Build string }{"v0-other"}); err != nil {
		t.Fatal(err)
	}
	if _, err := passes.Advance(j, s, 0); !errors.Is(err, passes.ErrOtherBuild) {
		t.Errorf("another build gave %v", err)
	}
}
