//go:build unix

package cluster

import (
	"context"
	"log/slog"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
)

// hopeless is how long a test waits for something that must happen.
const hopeless = 3 * time.Minute

// TestMain runs a worker if it is asked to, since a build's workers must be the program that submits it.
func TestMain(m *testing.M) {
	if !slices.Contains(os.Args, "worker") {
		m.Run()
		return
	}
	c, err := connect(context.Background(), os.Getenv("TEMPORAL_ADDRESS"), os.Getenv("EIGENWALK_BUCKET"))
	if err == nil {
		err = c.Work(context.Background(), &WorkOptions{Workers: 1})
	}
	panic(err)
}

func connect(ctx context.Context, server, bucket string) (c Cluster, err error) {
	silent := log.NewStructuredLogger(slog.New(slog.DiscardHandler))
	if c.Temporal, err = client.NewLazyClient(client.Options{HostPort: server, Logger: silent}); err != nil {
		return c, err
	}
	c.Bucket, err = OpenBucket(ctx, bucket)
	return c, err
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
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	r := &rig{t: t, folder: t.TempDir(), address: listener.Addr().String()}
	must(t, listener.Close())
	r.Cluster, err = connect(t.Context(), r.address, "file://"+r.parts())
	must(t, err)
	t.Cleanup(r.Temporal.Close)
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

func (r *rig) worker() *exec.Cmd {
	self, err := os.Executable()
	must(r.t, err)
	return r.command(self, "worker")
}

func (r *rig) startWorker() *exec.Cmd { return r.start(r.worker()) }

// until waits for something that must happen.
func (r *rig) until(what string, holds func(context.Context) bool) {
	r.t.Helper()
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
