//go:build unix

package cluster

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
)

// programs is the folder that has the command under test, once buildPrograms has been called.
var programs string

var buildPrograms = sync.OnceValue(func() error {
	// A test has no revision in its version, and the workers must match it.
	build := exec.Command("go", "build", "-buildvcs=false", "-o", programs, "./cmd/eigenwalk-cluster")
	if out, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	return nil
})

func TestMain(m *testing.M) {
	var err error
	if programs, err = os.MkdirTemp("", "cluster"); err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(programs) }()
	m.Run()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// rig is a real server on loopback, with a bucket in a folder.
type rig struct {
	Cluster
	t       *testing.T
	folder  string
	address string
	server  *exec.Cmd
}

func newRig(t *testing.T) *rig {
	t.Helper()
	if _, err := exec.LookPath("temporal"); err != nil {
		t.Skip("Temporal's command, temporal, is not on the PATH")
	}
	t.Parallel()
	must(t, buildPrograms())
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	r := &rig{t: t, folder: t.TempDir(), address: listener.Addr().String()}
	must(t, listener.Close())
	r.Temporal, err = client.NewLazyClient(
		client.Options{HostPort: r.address, Logger: log.NewStructuredLogger(slog.New(slog.DiscardHandler))})
	must(t, err)
	t.Cleanup(r.Temporal.Close)
	r.Bucket, err = OpenBucket(t.Context(), "file://"+r.parts())
	must(t, err)
	r.startServer()
	return r
}

func (r *rig) parts() string { return filepath.Join(r.folder, "parts") }

// command returns a process that knows only this rig's server and bucket.
func (r *rig) command(program string, args ...string) *exec.Cmd {
	c := exec.CommandContext(r.t.Context(), program, args...)
	c.Dir = r.folder
	c.Env = []string{
		"HOME=" + r.folder, "GODEBUG=" + os.Getenv("GODEBUG"),
		"TEMPORAL_ADDRESS=" + r.address, "EIGENWALK_BUCKET=file://" + r.parts(),
	}
	return c
}

func (r *rig) start(c *exec.Cmd) *exec.Cmd {
	must(r.t, c.Start())
	r.t.Cleanup(func() { kill(c) })
	return c
}

func kill(c *exec.Cmd) {
	_ = c.Process.Kill()
	_ = c.Wait()
}

func (r *rig) startServer() {
	host, port, _ := net.SplitHostPort(r.address)
	r.server = r.start(r.command("temporal", "server", "start-dev", "--headless", "--ip", host, "--port", port,
		"--db-filename", "temporal.db",
		"--dynamic-config-value", "frontend.enableServerVersionCheck=false")) // which would call its makers
	r.until("the server starts", func(ctx context.Context) bool {
		_, err := r.Temporal.DescribeTaskQueue(ctx, r.queue(), 0)
		return err == nil
	})
}

func (r *rig) ours(args ...string) *exec.Cmd {
	return r.command(filepath.Join(programs, "eigenwalk-cluster"), args...)
}

func (r *rig) startWorker() *exec.Cmd { return r.start(r.ours("worker", "--workers", "1")) }

// until waits for something that must happen.
func (r *rig) until(what string, holds func(context.Context) bool) {
	r.t.Helper()
	const hopeless = 2 * time.Minute
	ctx, cancel := context.WithTimeout(r.t.Context(), hopeless)
	defer cancel()
	for !holds(ctx) {
		if ctx.Err() != nil {
			r.t.Fatalf("waited in vain until %s", what)
		}
		time.Sleep(20 * time.Millisecond)
	}
}

func (r *rig) checkCleared() {
	r.t.Helper()
	if left, err := os.ReadDir(r.parts()); err != nil || len(left) > 0 {
		r.t.Errorf("the bucket still has %v (%v)", left, err)
	}
}
