package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"reflect"
	"runtime/debug"
	"strconv"
	"strings"
	"testing"

	"github.com/alecthomas/kong"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/matio"
)

// routesOf parses a command line, and returns a session with a limit that no guard enforces.
func routesOf(t *testing.T, line string, limit int64) (twoRoutes, *session) {
	t.Helper()
	var c commands
	parsed, err := kong.Must(&c, kong.Vars{"version": ""}).Parse(strings.Fields(line + " --scratch scratch"))
	must(t, err)
	s := &session{
		ctx:      t.Context(),
		stderr:   io.Discard,
		guard:    new(guard),
		settings: eigenwalk.Settings{MemoryLimit: limit},
	}
	if parsed.Selected().Name == "basis" {
		return c.Basis.routes(), s
	}
	return c.Perron.routes(), s
}

// inPasses runs a command as if memory had refused it.
func inPasses(t *testing.T, line string) (*session, error) {
	t.Helper()
	routes, s := routesOf(t, line, 0)
	routes.inMemory = func(s *session) error {
		s.report(fields{"stale": true}, "stale")
		return &eigenwalk.MemoryError{What: "the test"}
	}
	return s, routes.run(s)
}

func scratchIsClear(t *testing.T) {
	t.Helper()
	if left, _ := os.ReadDir("scratch"); len(left) > 0 {
		t.Errorf("the scratch folder still has %v", left)
	}
}

const (
	general   = "%%MatrixMarket matrix coordinate real general\n"
	smallMap  = "......#...\n..#.......\n..#...#...\n####.##...\n.......#..\n"
	byColumns = general + "3 3 5\n1 1 0.5\n2 1 0.5\n3 2 1\n1 3 0.25\n2 3 0.75\n"
)

func TestPassesReadAFileAsMemoryDoes(t *testing.T) {
	inFolder(t, "a.map", smallMap, "split.map", smallMap+"##########\n..########\n", "columns.mtx", byColumns,
		"loops.mtx", general+"3 3 5\n1 1 3\n1 2 1\n2 1 1\n2 3 2\n3 2 2\n",
		"rates.mtx", general+"3 3 7\n1 1 -1\n2 1 1\n2 2 -2\n3 2 2\n3 3 -7\n1 3 3\n2 3 4\n",
		"edges.csv", "from,to,weight\n10,20,1\n20,30,2\n30,10,1\n30,20,5\n10,10,2\n")
	for _, line := range []string{
		"perron columns.mtx", "perron columns.mtx --no-transpose", "perron columns.mtx --undirected",
		"perron loops.mtx --undirected", "perron rates.mtx --rates", "perron edges.csv --eta 0.85",
		"perron edges.csv --transpose", "perron edges.csv --undirected",
		"perron a.map --top 0", "perron a.map --graph states --top 0",
		"basis a.map -k 4", "basis a.map -k 4 --pooled", "basis a.map -k 3 --graph states --undirected",
		"basis split.map -k 3 --component largest", "basis columns.mtx -k 2",
		"basis a.map -k 4 --parts 1", "basis edges.csv -k 2 --parts 1",
	} {
		t.Run(line, func(t *testing.T) {
			want := ask(t, line+" -o want.csv")
			s, err := inPasses(t, line+" -o got.csv")
			must(t, err)
			scratchIsClear(t)
			for _, name := range strings.Fields("format rows entries transposed mirrored rescaled rates first_vertex " +
				"column_roles graph self_transitions kept eta laplacian directed k stale") {
				if !sameJSON(t, s.fields[name], want[name]) {
					t.Errorf("%s is %v, and in memory %v", name, s.fields[name], want[name])
				}
			}
			if s.fields["passes"] == nil || s.fields["seconds"] == nil {
				t.Errorf("the report is %v", s.fields)
			}
			sameTables(t, content(t, "got.csv"), content(t, "want.csv"))
			top, _ := s.fields["top"].([]fields)
			for at, leader := range top {
				near(t, []float64{leader["psi"].(float64)}, want["top"].([]any)[at].(map[string]any)["psi"].(float64))
			}
		})
	}
}

func sameJSON(t *testing.T, got, want any) bool {
	t.Helper()
	text, err := json.Marshal(got)
	must(t, err)
	var decoded any
	must(t, json.Unmarshal(text, &decoded))
	return reflect.DeepEqual(decoded, want)
}

// sameTables compares CSV files: text exactly, and numbers to the accuracy of an eigenvector.
func sameTables(t *testing.T, got, want string) {
	t.Helper()
	cells := strings.NewReplacer(",", " ")
	x, y := strings.Fields(cells.Replace(got)), strings.Fields(cells.Replace(want))
	if len(x) != len(y) {
		t.Fatalf("%d cells, and in memory %d", len(x), len(y))
	}
	for at := range x {
		a, err := strconv.ParseFloat(x[at], 64)
		b, _ := strconv.ParseFloat(y[at], 64)
		if x[at] != y[at] && (err != nil || math.Abs(a-b) > 1e-5) {
			t.Fatalf("cell %d is %s, and in memory %s", at, x[at], y[at])
		}
	}
}

func TestAJobTooLargeForItsLimitRunsInPasses(t *testing.T) {
	const rows, cols = 40, 3100
	inFolder(t, "field.map", strings.Repeat(strings.Repeat(".", cols)+"\n", rows))
	for _, limit := range []int64{18e6, 60e6} { // the map shows that the first is too small, and the model the second
		routes, s := routesOf(
			t,
			"basis field.map -k 3 --graph states --undirected --laplacian combinatorial -o b.npz",
			limit,
		)
		inMemory, tried := routes.inMemory, false
		routes.inMemory = func(s *session) error {
			tried = true
			return inMemory(s)
		}
		must(t, routes.run(s))
		if s.fields["passes"] == nil || tried != (limit == 60e6) {
			t.Errorf("within %d bytes: tried in memory, %v; passes, %v", limit, tried, s.fields["passes"])
		}
		b, labels, err := matio.LoadBasis(t.Context(), "b.npz")
		must(t, err)
		near(
			t,
			[]float64{b.Values[1] / (2 - 2*math.Cos(math.Pi/cols)), b.Values[2] / (2 - 2*math.Cos(2*math.Pi/cols))},
			1,
			1,
		)
		if got := fmt.Sprint(labels[0].At(cols+5), ",", labels[1].At(cols+5)); got != "1,5" {
			t.Errorf("cell 1,5 has the labels %s", got)
		}
		scratchIsClear(t)
	}
}

func TestPassesExplainTheirRefusals(t *testing.T) {
	inFolder(
		t,
		"names.csv",
		"from,to\na,b\nb,a\n",
		"a.map",
		smallMap,
		"end.txt",
		"10 20\n20 10\n20 30\n",
		"unsure.mtx",
		general+"3 3 4\n1 2 1\n1 3 0.5\n2 1 0.5\n3 1 0.25\n",
		"minus.mtx",
		general+"2 2 2\n1 2 1\n2 1 -1\n",
	)
	for line, want := range map[string]string{
		"perron names.csv":              "the limit is 0 GB; nor can it be done in passes",
		"perron a.map --classes":        "the test needs",
		"basis a.map -k 2 --plot a.png": "the test needs",
		"perron end.txt":                `dead end (at "30")`,
		"perron unsure.mtx":             "--transpose or --no-transpose",
		"perron minus.mtx --transpose":  "the entry for vertex 2 and vertex 1 is -1",
	} {
		s, err := inPasses(t, line)
		if err == nil {
			t.Fatalf("%s succeeded", line)
		}
		contains(t, s.explain(err, strings.Fields(line)[0]), want)
		scratchIsClear(t)
	}
	contains(t, new(session).explain(&eigenwalk.InterfaceError{Vertices: 12345}, "basis"), "12345", "--parts")
}

func TestAResultThatCannotBeSavedIsKept(t *testing.T) {
	inFolder(t, "a.map", smallMap)
	routes, s := routesOf(t, "perron a.map -o psi.npy", 0)
	must(t, os.Mkdir("psi.npy", 0o700))
	g, err := routes.open(s)
	must(t, err)
	if err := routes.runInPasses(s, g); err == nil {
		t.Fatal("a folder was overwritten")
	}
	if kept, _ := os.ReadDir("scratch"); len(kept) == 0 {
		t.Error("the scratch folder was cleared")
	}
}

func TestTheGuardEndsOnlyTheAttemptInMemory(t *testing.T) {
	if resident() == 0 {
		t.Skip("the guard cannot see this system's processes")
	}
	debug.FreeOSMemory()
	s := &session{ctx: t.Context(), guard: guardMemory(resident()+guardSlack, os.Stderr)}
	defer s.guard.stop()
	err := s.attempt(func(s *session) error {
		var undeclared [][]byte
		for len(undeclared) < 1000 && s.ctx.Err() == nil {
			undeclared = append(undeclared, bytes.Repeat([]byte{1}, 1<<20))
		}
		return s.ctx.Err()
	})
	if !refusedForMemory(err) || errors.Is(err, context.Canceled) {
		t.Errorf("the attempt ended with %v", err)
	}
}

func TestANarrowTerminalKeepsTheCounts(t *testing.T) {
	const stage = "pass 4 of about 9: improving the vectors, part 12 of 64, about 1m20s left"
	const counts = "pass 4 of about 9, part 12 of 64, about 1m20s left"
	for room, want := range map[int]string{90: stage, 52: counts, 6: "pass 4"} {
		if got := shortened(stage, room); got != want {
			t.Errorf("in %d columns: %q", room, got)
		}
	}
}
