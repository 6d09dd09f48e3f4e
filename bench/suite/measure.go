package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"strings"
	"time"

	"github.com/eigenwalk/eigenwalk/csr"
)

// A benchCase makes its input, and times each contender on it.
type benchCase struct {
	name string
	run  func(*suite)
}

type suite struct {
	folder, name, binary string
	count                int
	lines                bytes.Buffer
	bandwidth, peak      float64 // bytes and floating-point operations in a second
}

// A metric is a further column, computed from the seconds that one call took.
type metric func(seconds float64) (value float64, unit string)

// slow is the seconds past which work is measured only once.
const slow = 2

// time prints how long work takes. Quick work is repeated until the clock can be trusted.
func (s *suite) time(by string, work func(), metrics ...metric) (best float64) {
	for i := range s.count {
		debug.FreeOSMemory()
		_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0) // resets the peak, on Linux
		calls := 0
		start := time.Now()
		const leastTime = 200 * time.Millisecond // evens out the clock and the scheduler
		for batch := 1; time.Since(start) < leastTime; batch = 1 + calls/4 {
			for range batch {
				work()
			}
			calls += batch
		}
		seconds := time.Since(start).Seconds() / float64(calls)
		if i == 0 || seconds < best {
			best = seconds
		}
		line := fmt.Sprintf("Benchmark%s/by=%s %d %.0f ns/op", s.name, by, calls, seconds*1e9)
		for _, m := range metrics {
			value, unit := m(seconds)
			line += fmt.Sprintf(" %.4g %s", value, unit)
		}
		fmt.Fprintln(io.MultiWriter(os.Stdout, &s.lines), line)
		if seconds > slow {
			break
		}
	}
	return best
}

// peakMemory is the process's largest resident size, input included; 0 where Linux's /proc is missing.
func peakMemory(float64) (gigabytes float64, unit string) {
	status, _ := os.ReadFile("/proc/self/status")
	_, _ = fmt.Sscanf(string(regexp.MustCompile(`VmHWM:.*`).Find(status)), "VmHWM: %g", &gigabytes)
	return gigabytes * 1024 / 1e9, "peak-GB"
}

// path returns a file for the current case.
func (s *suite) path(extension string) string {
	return filepath.Join(s.folder, strings.ReplaceAll(s.name, "/", "_")+extension)
}

// write saves the current case's input as Matrix Market.
func (s *suite) write(w *csr.Matrix) string {
	file := must(os.Create(s.path(".mtx")))
	out := bufio.NewWriter(file)
	rows, cols := w.Dims()
	fmt.Fprintf(out, "%%%%MatrixMarket matrix coordinate real general\n%d %d %d\n", rows, cols, w.NNZ())
	w.DoNonZero(func(i, j int, v float64) { fmt.Fprintln(out, i+1, j+1, v) })
	check(out.Flush())
	check(file.Close())
	return file.Name()
}

// forPeers describes the current case to bench/peers.
func (s *suite) forPeers(facts map[string]any) {
	facts["name"] = s.name
	check(os.WriteFile(s.path(".json"), must(json.Marshal(facts)), 0o644))
}

// command times the eigenwalk command, from its start to its exit.
func (s *suite) command(args ...any) {
	if s.binary == "" {
		s.binary = must(filepath.Abs(filepath.Join(s.folder, "eigenwalk.exe")))
		execute("go", "build", "-o", s.binary, "github.com/eigenwalk/eigenwalk/cmd/eigenwalk")
	}
	words := make([]string, len(args))
	for i, arg := range args {
		words[i] = fmt.Sprint(arg)
	}
	s.time("command", func() { execute(s.binary, words...) })
}

func execute(program string, args ...string) {
	if out, err := exec.Command(program, args...).CombinedOutput(); err != nil {
		log.Fatalf("%s %v: %v\n%s", program, args, err, out)
	}
}
