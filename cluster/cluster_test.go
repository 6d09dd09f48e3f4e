//go:build unix

package cluster

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/workflow/v1"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/basis"
	"github.com/eigenwalk/eigenwalk/csr"
	"github.com/eigenwalk/eigenwalk/internal/job"
	"github.com/eigenwalk/eigenwalk/internal/kernel"
	"github.com/eigenwalk/eigenwalk/internal/passes"
	"github.com/eigenwalk/eigenwalk/matio"
	"github.com/eigenwalk/eigenwalk/mdp"
	"github.com/eigenwalk/eigenwalk/smdp"
	"github.com/eigenwalk/eigenwalk/spectrum"
)

const name = "rooms"

var wanted = Options{Settings: eigenwalk.Settings{MemoryLimit: 1e9, Seed: 3}, K: 6, Patience: leastPatience}

// rooms returns the pairs of a map of rooms with doors, enough for eight parts.
func rooms(t *testing.T) csr.Source {
	t.Helper()
	g, err := mdp.NewGrid(130, 150, func(row, col int) bool {
		return (row%20 != 19 || col%20 == 7) && (col%20 != 19 || row%20 == 4)
	})
	must(t, err)
	return smdp.GridRows(g, nil)
}

// saved returns the file of a result, and closes it.
func saved(t *testing.T, s *spectrum.Stored) []byte {
	t.Helper()
	path := filepath.Join(t.TempDir(), "basis.npz")
	must(t, matio.SaveStored(t.Context(), path, s, nil))
	must(t, s.Close())
	data, err := os.ReadFile(path)
	must(t, err)
	return data
}

func (r *rig) checkLocalBits(s *spectrum.Stored) {
	r.t.Helper()
	local, err := basis.InPasses(r.t.Context(), rooms(r.t), wanted.K,
		&basis.PassOptions{Options: basis.Options{Settings: wanted.Settings}, Scratch: r.t.TempDir()})
	must(r.t, err)
	if !bytes.Equal(saved(r.t, s), saved(r.t, local)) {
		r.t.Errorf("the file is not the local run's; the values are %v and %v", s.Values, local.Values)
	}
	r.checkCleared()
}

// submit starts a build of the rooms, and returns a function that waits for it.
func (r *rig) submit(ctx context.Context, o Options) (wait func() (*spectrum.Stored, error)) {
	var stored *spectrum.Stored
	graph := rooms(r.t)
	ended := make(chan error, 1)
	go func() {
		ctx, cancel := context.WithTimeout(ctx, hopeless)
		defer cancel()
		var err error
		stored, err = r.Submit(ctx, name, graph, &o)
		ended <- err
	}()
	return func() (*spectrum.Stored, error) {
		err := <-ended
		return stored, err
	}
}

// isInStep reports whether a worker has started a part's step, and not finished it.
func (r *rig) isInStep(ctx context.Context, worker *exec.Cmd) bool {
	described, err := r.Temporal.DescribeWorkflow(ctx, name, "")
	if err != nil { // it has not started
		return false
	}
	state := described.RawResponse
	return slices.ContainsFunc(state.GetPendingActivities(), func(step *workflow.PendingActivityInfo) bool {
		return step.GetActivityType().GetName() == "Step" && step.GetState() == enums.PENDING_ACTIVITY_STATE_STARTED &&
			strings.HasPrefix(step.GetLastWorkerIdentity(), fmt.Sprint(worker.Process.Pid, "@"))
	})
}

// freezeInStep stops a worker while it is in a step.
func (r *rig) freezeInStep(worker *exec.Cmd) {
	r.until("the worker is in a step", func(ctx context.Context) bool {
		if !r.isInStep(ctx, worker) {
			return false
		}
		must(r.t, worker.Process.Signal(syscall.SIGSTOP))
		time.Sleep(100 * time.Millisecond) // for a result that was already sent
		if r.isInStep(ctx, worker) {
			return true
		}
		must(r.t, worker.Process.Signal(syscall.SIGCONT))
		return false
	})
}

func TestAKilledWorkerChangesNoBit(t *testing.T) {
	r := newRig(t)
	doomed := r.startWorker()
	r.startWorker()
	o := wanted
	o.batch = 5 // so passes also span runs of the workflow
	wait := r.submit(t.Context(), o)
	r.freezeInStep(doomed)
	kill(doomed)
	stored, err := wait()
	must(t, err)
	described, err := r.Temporal.DescribeWorkflow(t.Context(), name, "")
	must(t, err)
	run := described.RawResponse.GetWorkflowExecutionInfo()
	if run.GetFirstRunId() == run.GetExecution().GetRunId() {
		t.Error("the workflow never continued as new")
	}
	r.checkLocalBits(stored)
}

func TestARestartedServerChangesNoBit(t *testing.T) {
	r := newRig(t)
	worker := r.startWorker()
	r.startWorker()
	wait := r.submit(t.Context(), wanted)
	r.freezeInStep(worker)
	kill(r.server)
	must(t, worker.Process.Signal(syscall.SIGCONT))
	r.startServer()
	stored, err := wait()
	must(t, err)
	r.checkLocalBits(stored)
}

func TestACorruptPartIsAClearError(t *testing.T) {
	r := newRig(t)
	j := job.New(t.Context(), wanted.Settings)
	defer j.End()
	parts := folder{r.Bucket, name}
	must(t, passes.Prepare(j, parts, rooms(t), wanted.request()))
	first, err := passes.Advance(j, parts, 0)
	must(t, err)
	for part := range first.Parts {
		must(t, passes.Step(j, parts, first, part))
	}
	const victim = "graph-0-1"
	data, err := r.Bucket.blobs.ReadAll(t.Context(), parts.key(victim))
	must(t, err)
	data[len(data)/2] ^= 1
	must(t, r.Bucket.blobs.WriteAll(t.Context(), parts.key(victim), data, nil))

	r.startWorker()
	r.startWorker()
	_, err = r.submit(t.Context(), wanted)()
	if step, ok := errors.AsType[*StepError](
		err,
	); !ok || step.Cause != Corrupt ||
		!strings.Contains(step.Message, victim) {
		t.Fatalf("the error is %v", err)
	}
	again := wanted
	again.Fresh = true
	stored, err := r.submit(t.Context(), again)()
	must(t, err)
	r.checkLocalBits(stored)
}

func TestABuildWaitsForItsOwnWorkersAndIsTakenUpAgain(t *testing.T) {
	r := newRig(t)
	stranger := r.worker()
	stranger.Env = append(stranger.Env, "GODEBUG=cpu.avx512f=off,cpu.avx2=off")
	awaited := "waiting for a worker"
	if strings.HasPrefix(strings.ToLower(kernel.Name()), "avx") { // only then has it another instruction set
		awaited = fmt.Sprint(r.start(stranger).Process.Pid, "@")
	}
	ctx, leave := context.WithCancel(t.Context())
	defer leave()
	o := wanted
	o.Notice = func(message string) {
		if strings.Contains(message, awaited) && strings.Contains(message, passes.Build()) {
			leave()
		}
	}
	if _, err := r.submit(ctx, o)(); !errors.Is(err, context.Canceled) {
		t.Fatalf("no notice named the missing worker: %v", err)
	}
	other := wanted
	other.K++
	if _, err := r.submit(t.Context(), other)(); !errors.Is(err, passes.ErrOtherJob) {
		t.Errorf("another request under the same name: %v", err)
	}

	wait := r.submit(t.Context(), wanted) // attaches
	worker := r.startWorker()
	r.until("a step starts", func(ctx context.Context) bool { return r.isInStep(ctx, worker) })
	must(t, r.Temporal.CancelWorkflow(t.Context(), name, ""))
	if _, err := wait(); err == nil || !strings.Contains(err.Error(), "will resume") {
		t.Fatalf("a cancelled workflow: %v", err)
	}
	stored, err := r.submit(t.Context(), wanted)()
	must(t, err)
	if !stored.Scale.Resumed {
		t.Error("it did not resume")
	}
	r.checkLocalBits(stored)
}

func TestTheCommand(t *testing.T) {
	r := newRig(t)
	program := filepath.Join(r.folder, "eigenwalk-cluster")
	build := exec.CommandContext(t.Context(), "go", "build", "-o", program, "./cmd/eigenwalk-cluster")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	r.start(r.command(program, "worker"))
	submit := func(content string, flags ...string) (stdout []byte, stderr string, err error) {
		must(t, os.WriteFile(filepath.Join(r.folder, "graph"), []byte(content), 0o600))
		c := r.command(program, append([]string{"submit", "graph", "--memory", "1", "--json"}, flags...)...)
		var said strings.Builder
		c.Stderr = &said
		stdout, err = c.Output()
		r.checkCleared()
		return stdout, said.String(), err
	}

	const rows, cols = 20, 31
	out, said, err := submit(strings.Repeat(strings.Repeat(".", cols)+"\n", rows),
		"-k", "3", "--graph", "states", "--undirected", "--laplacian", "combinatorial", "-o", "basis.npz")
	if err != nil {
		t.Fatal(said)
	}
	var report struct{ Values []float64 }
	must(t, json.Unmarshal(out, &report))
	b, labels, err := matio.LoadBasis(t.Context(), filepath.Join(r.folder, "basis.npz"))
	must(t, err)
	for i, exact := range []float64{0, 2 - 2*math.Cos(math.Pi/cols), 2 - 2*math.Cos(math.Pi/rows)} {
		if math.Abs(b.Values[i]-exact) > 1e-8 || report.Values[i] != b.Values[i] {
			t.Errorf("value %d is %v, and reported as %v, but should be %v", i, b.Values[i], report.Values[i], exact)
		}
	}
	if labels[0].At(cols) != "1" || labels[1].At(cols) != "0" {
		t.Errorf("the second row of cells starts at %s, %s", labels[0].At(cols), labels[1].At(cols))
	}

	if _, said, err := submit("from,to\n10,20\n20,30\n", "--undirected", "-o", "psi.csv"); err != nil {
		t.Fatal(said)
	}
	if psi, _ := os.ReadFile(
		filepath.Join(r.folder, "psi.csv"),
	); string(
		psi,
	) != "name,psi\n10,0.25\n20,0.5\n30,0.25\n" {
		t.Errorf("the stationary vector of a path is %q", psi)
	}

	for content, want := range map[string]string{
		"1 2\n2 1\n3 4\n4 3\n":            "not strongly connected", // which a worker finds
		"from to weight\n1 2 1\n2 1 -1\n": "negative",
		"from,to\na,b\nb,a\n":             "cannot be streamed",
	} {
		_, said, err := submit(content, "-o", "psi.npy")
		if err == nil || !strings.Contains(said, want) || strings.Contains(said, "retried") {
			t.Errorf("%q: %v, %s", content, err, said)
		}
	}
}
