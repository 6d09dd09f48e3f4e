// Command eigenwalk-cluster builds a basis or a stationary vector on many machines. Run it with --help.
package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"github.com/alecthomas/kong"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"
	"go.temporal.io/sdk/log"

	"github.com/eigenwalk/eigenwalk/cluster"
	"github.com/eigenwalk/eigenwalk/internal/passes"
)

const description = `Builds a basis or a stationary vector on many machines, through Temporal.

The server's address, namespace, TLS and keys come from Temporal's usual settings: TEMPORAL_ADDRESS,
TEMPORAL_API_KEY and the like, or a profile in temporal.toml.

Example:

  temporal server start-dev
  eigenwalk-cluster worker --bucket file:///shared/parts
  eigenwalk-cluster submit city.map -k 16 --memory 4 --bucket file:///shared/parts -o basis.npz`

// Exit codes, which are those of eigenwalk.
const (
	exitFailed      = 1
	exitUsage       = 2
	exitInterrupted = 130
)

type commands struct {
	Worker workerCommand `cmd:"" help:"Run the steps of builds, until interrupted."`
	Submit submitCommand `cmd:"" help:"Start a build, follow it, and save its result."`

	Bucket  string           `required:"" env:"EIGENWALK_BUCKET" placeholder:"URL" help:"Where the parts lie: file:///FOLDER or s3://NAME. Every machine must see the same."`
	Queue   string           `default:"eigenwalk" placeholder:"NAME" help:"Keeps the clusters of one server apart; each bucket needs its own."`
	Workers uint             `placeholder:"N" help:"Cores to use (default: all). Results do not depend on it."`
	Version kong.VersionFlag `help:"Print the version and the instruction set, which all machines must share."`
}

type workerCommand struct {
	Steps uint `default:"1" placeholder:"N" help:"How many steps to run at once. Each may take its build's --memory."`
}

func (w *workerCommand) Run(ctx context.Context, c cluster.Cluster) error {
	return c.Work(ctx, &cluster.WorkOptions{Steps: int(w.Steps)})
}

func main() { os.Exit(run(os.Args[1:])) }

func run(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	var c commands
	if len(args) == 0 {
		args = []string{"--help"}
	}
	parsed, err := kong.Must(&c, kong.Name("eigenwalk-cluster"), kong.Description(description),
		kong.Vars{"version": passes.Build()}, kong.BindTo(ctx, (*context.Context)(nil))).Parse(args)
	if err != nil {
		say("%v; see eigenwalk-cluster --help", err)
		return exitUsage
	}
	if c.Workers > 0 {
		runtime.GOMAXPROCS(int(c.Workers))
	}
	err = c.connected(ctx, parsed)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, context.Canceled):
		say("%v", err)
		return exitInterrupted
	}
	say("%v", err)
	return exitFailed
}

func say(format string, args ...any) {
	fmt.Fprintln(os.Stderr, "eigenwalk-cluster:", fmt.Sprintf(format, args...))
}

// connected runs a command with the server and the bucket at hand.
func (c *commands) connected(ctx context.Context, parsed *kong.Context) error {
	options, err := envconfig.LoadDefaultClientOptions()
	if err != nil {
		return fmt.Errorf("reading Temporal's settings: %w", err)
	}
	level := slog.LevelInfo
	if parsed.Selected().Name == "submit" {
		level = slog.LevelError
	}
	options.Logger = log.NewStructuredLogger(
		slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: level})),
	)
	server, err := client.DialContext(ctx, options)
	if err != nil {
		return fmt.Errorf("%w; is Temporal running, and TEMPORAL_ADDRESS right?", err)
	}
	defer server.Close()
	bucket, err := cluster.OpenBucket(ctx, c.Bucket)
	if err != nil {
		return err
	}
	return errors.Join(parsed.Run(cluster.Cluster{Temporal: server, Bucket: bucket, Queue: c.Queue}), bucket.Close())
}
