// Command eigenwalk computes the spectra of random walks on graphs. Run it with --help.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"runtime/pprof"
	"syscall"
	"time"

	"github.com/alecthomas/kong"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/internal/job"
)

const description = `Spectra of random walks: Perron vectors, Laplacian eigenvectors, and bases for learning.

Examples:

  eigenwalk basis four-rooms -k 16 --plot basis.png
  eigenwalk basis graph.mtx -k 64 -o basis.npz
  eigenwalk perron web.mtx --eta 0.85 -o ranks.csv
  eigenwalk info graph.mtx`

// Exit codes.
const (
	exitFailed      = 1
	exitUsage       = 2
	exitInterrupted = 130
)

type commands struct {
	Basis     basisCommand     `cmd:"" help:"Find the smoothest eigenvectors of a graph's Laplacian."`
	Extend    extendCommand    `cmd:"" help:"Give new points their features in a saved basis of points."`
	Perron    perronCommand    `cmd:"" help:"Find the stationary vector of a random walk."`
	Root      rootCommand      `cmd:"" help:"Find the Perron root of a non-negative matrix, and its vector."`
	Reach     reachCommand     `cmd:"" help:"Find hitting times, absorption probabilities and committors."`
	Compare   compareCommand   `cmd:"" help:"Run every Perron method on one chain, side by side."`
	Eigs      eigsCommand      `cmd:"" help:"Find extreme eigenpairs of a symmetric matrix."`
	Evaluate  evaluateCommand  `cmd:"" help:"Find the discounted or total value of a walk's rewards."`
	Solve     solveCommand     `cmd:"" help:"Find the optimal values and policy of a decision process."`
	Partition partitionCommand `cmd:"" help:"Cut a graph into balanced parts."`
	Learn     learnCommand     `cmd:"" help:"Learn to act, from a log or in a world."`
	Act       actCommand       `cmd:"" help:"Answer each state on standard input with a saved policy's action."`
	Reproduce reproduceCommand `cmd:"" help:"Rerun the papers' experiments, as pictures and CSV."`
	Info      infoCommand      `cmd:"" help:"Describe a graph or matrix."`

	JSON    bool             `name:"json" help:"Print one JSON object instead of a summary."`
	Workers int              `placeholder:"N" help:"Cores to use (default: all). Results do not depend on it."`
	Seed    uint64           `placeholder:"N" help:"Seed of all random choices."`
	Memory  float64          `placeholder:"GB" help:"Most memory that the process may hold (default: what the system allows it)."`
	Profile string           `placeholder:"FILE" hidden:"" help:"Write a CPU profile."`
	Version kong.VersionFlag `help:"Print the version."`
}

func (c *commands) Validate() error {
	if c.Workers < 0 || !(c.Memory >= 0 && c.Memory < 1e9) {
		return errors.New("--workers and --memory must be positive")
	}
	return nil
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// Some steps, such as waiting for input, cannot look at the context. Writers do, and tidy up.
	stuck := context.AfterFunc(ctx, func() {
		time.Sleep(400 * time.Millisecond)
		os.Exit(interrupted(os.Stderr))
	})
	code := run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr)
	stuck()
	stop()
	os.Exit(code)
}

func interrupted(stderr io.Writer) int {
	fmt.Fprintln(stderr, "eigenwalk: interrupted")
	return exitInterrupted
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return fmt.Sprint("eigenwalk ", info.Main.Version, " ", info.GoVersion)
	}
	return "eigenwalk"
}

func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	var c commands
	answered := false // by --help or --version
	if len(args) == 0 {
		args = []string{"--help"}
	}
	parsed, err := kong.Must(&c, kong.Name("eigenwalk"), kong.Description(description),
		kong.Vars{"version": version()}, kong.Writers(stdout, stderr), kong.Exit(func(int) { answered = true }),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true})).Parse(args)
	if answered {
		return 0
	}
	if err == nil {
		err = refuseZeros(parsed)
	}
	if err != nil {
		fmt.Fprintf(stderr, "eigenwalk: %v; see eigenwalk --help\n", err)
		return exitUsage
	}
	if err := refuseOverwriting(parsed, stdin); err != nil {
		fmt.Fprintln(stderr, "eigenwalk:", err)
		return exitFailed
	}
	if c.Workers > 0 {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(c.Workers))
	}
	bar := newProgress(stderr)
	s := &session{
		ctx:    ctx,
		stdin:  stdin,
		stdout: stdout,
		flags:  givenFlags(parsed),
		stderr: stderr,
		settings: eigenwalk.Settings{
			Workers:     c.Workers,
			Seed:        c.Seed,
			MemoryLimit: int64(math.Ceil(c.Memory * 1e9)),
			Progress:    bar.callback(),
		},
	}
	whole := job.New(ctx, s.settings)
	defer whole.End()
	s.guard = guardMemory(s.settings.MemoryLimit, stderr)
	defer s.guard.stop()
	err = profiled(c.Profile, func() error { return parsed.Run(s) })
	bar.clear()
	if err == nil {
		err = s.print(stdout, c.JSON)
	}
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil:
		return interrupted(stderr)
	default:
		fmt.Fprintln(stderr, "eigenwalk:", s.explain(whole.Restate(err), parsed.Selected().Name))
		return exitFailed
	}
}

func profiled(path string, work func() error) error {
	if path == "" {
		return work()
	}
	f, err := os.Create(path)
	if err != nil {
		return err
	}
	if err = pprof.StartCPUProfile(f); err == nil {
		err = work()
		pprof.StopCPUProfile()
	}
	return errors.Join(err, f.Close())
}
