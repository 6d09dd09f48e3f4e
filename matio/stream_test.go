package matio

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/csr"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
)

// readStreamed is Read by way of a stream with so small a window.
func readStreamed(t *testing.T, text string, o Options, window int) (*Input, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "graph")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	s, err := openStream(t.Context(), streamFile{path: path, window: window, Options: o})
	if err != nil {
		return nil, cmp.Or(errors.Unwrap(err), err)
	}
	if s.Grid != nil {
		return &Input{Format: s.Format, Grid: s.Grid}, nil
	}
	var all sparse.Triplets
	n, err := s.Entries(t.Context(), func(rows, cols []int32, weights []float64) error {
		for at, w := range weights {
			all.Add(int(rows[at]), int(cols[at]), w)
		}
		return nil
	})
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	m := all.Compress(nil, n, n)
	return &Input{Format: s.Format, Matrix: sparse.Seal[csr.Matrix](m), Names: s.Names, Reading: s.Reading}, nil
}

// streamsAlike holds a stream to what Read makes of a text, and reports whether the text can be streamed.
func streamsAlike(t *testing.T, text string, o Options, window int) bool {
	t.Helper()
	got, err := readStreamed(t, text, o, window)
	want, wantErr := Read(t.Context(), strings.NewReader(text), &o)
	switch {
	case errors.Is(err, ErrNoStream), err != nil && strings.Contains(err.Error(), "must be square and not empty"):
		return false
	case err != nil || wantErr != nil:
		if fmt.Sprint(err) != fmt.Sprint(wantErr) {
			t.Errorf("streamed: %v\nwhole:    %v", err, wantErr)
		}
	case describe(got) != describe(want) || !reflect.DeepEqual(got.Reading, want.Reading):
		t.Errorf("streamed: %.300s %+v\nwhole:    %.300s %+v", describe(got), got.Reading, describe(want), want.Reading)
	}
	return true
}

// edgeLines returns random lines of edges, each made by line from two ids and a weight.
func edgeLines(seed uint64, line func(i, j, w int) string) string {
	rng := rand.New(rand.NewPCG(seed, 0))
	var text strings.Builder
	for range 600 {
		text.WriteString(line(rng.IntN(90), rng.IntN(90), 1+rng.IntN(9)))
	}
	return text.String()
}

func TestStreamsGiveWhatReadGives(t *testing.T) {
	formatted := func(format string) string {
		return edgeLines(1, func(i, j, w int) string { return fmt.Sprintf(format, i+1, j+1, w) })
	}
	plain := formatted("%d %d %d\n")
	lower := edgeLines(2, func(i, j, w int) string { return fmt.Sprintln(max(i, j)+1, min(i, j)+1, w) })
	general := banner + "coordinate real general\n% a note\n90 90 600\n"
	for name, text := range map[string]string{
		"market":             general + plain,
		"market in gzip":     gzipped(t, general+plain),
		"cut gzip":           gzipped(t, general+plain)[:900],
		"market cut short":   general + plain[:strings.LastIndex(plain[:3000], "\n")],
		"late bad entry":     general + plain + "3 91 1\n",
		"symmetric":          banner + "coordinate integer symmetric\n90 90 600\n" + lower,
		"edges":              plain,
		"no last line feed":  strings.TrimSpace(plain),
		"returns":            formatted("%d %d %d\r"),
		"marked header":      "\ufefffrom,to,weight\r\n" + formatted("%d,%d,%d.5\r\n"),
		"late decimal comma": formatted("%d\t%d\t%d\n") + "1\t2\t0,5\n",
		"unclear mark":       "from;to;weight\n" + formatted("%d;%d;%d.250\n"),
		"late bad weight":    plain + "# a note\n1 2 x\n",
		"gaps":               formatted("%d00 %d0 %d\n"),
		"far apart":          "from to weight\n" + formatted("-%d %d000000 %d\n") + "7.0 2 1\n",
		"notes in quotes":    "from,to,weight,note\n" + formatted("%d,%d,%d,\"a\nb\"\n"),
		"konect":             "% sym\n% 600 90 90\n" + plain,
		"konect cut short":   "% asym\n% 601\n" + plain,
		"gephi":              "Source,Target,Weight,Type\n" + formatted("%d,%d,%d,Directed\n") + "1,2,3,Undirected\n",
		"undirected, once":   "# Undirected graph\n" + lower,
		"undirected, twice":  "# Undirected graph\n" + formatted("%[1]d %[2]d %[3]d\n%[2]d %[1]d %[3]d\n"),
		"perhaps undirected": "# not quite undirected\n" + plain,
		"map":                "..#\n...\n",
		"deflated csr":       string(fixture(t, "scipy-square.npz")),
		"coo": zipped(t, word("format", "coo"), ints("shape", []int{3, 3}), floats("data", []float64{1, 2, 3}),
			ints("row", []int{2, 0, 2}), ints("col", []int{1, 1, 0})),
	} {
		t.Run(name, func(t *testing.T) {
			for _, window := range []int{64, 191, windowBytes} {
				if !streamsAlike(t, text, Options{}, window) {
					_, err := readStreamed(t, text, Options{}, window)
					t.Error(err)
				}
			}
		})
	}
}

func TestCompressedRowsStream(t *testing.T) {
	for _, layout := range []string{"csr", "csc"} {
		for _, indptr := range [][]int{
			{0, 0, 3, 3, 5}, {0, 5, 5, 5, 5}, {0, 1, 2, 3, 4}, {0, 0, 0, 0, 0}, // right
			{1, 1, 3, 3, 5}, {0, 3, 2, 3, 5}, {0, 1, 2, 3, 6}, {0, 5},
		} {
			for _, last := range []int{3, 4} {
				file := zipped(t, word("format", layout), ints("shape", []int{4, 4}), ints("indptr", indptr),
					ints("indices", []int{0, 1, 2, 0, last}), floats("data", []float64{1, 2, 3, 4, 5}))
				if !streamsAlike(t, file, Options{}, 2*windowEntryBytes) {
					t.Errorf("%s with %v was not streamed", layout, indptr)
				}
			}
		}
	}
}

func TestWhatCannotStreamSaysWhatCan(t *testing.T) {
	for text, want := range map[string]string{
		"from,to\n1,2\n2,Lima\n":                                    `"Lima", on line 3`,
		banner + "array real general\n1 1\n1\n":                     "dense",
		banner + "coordinate real symmetric\n3 3 2\n1 2 1\n3 1 1\n": "both triangles",
		"# undirected\n1 2\n3 2\n2 1\n":                             "undirected list",
		"3 2\n2\n1 3\n2\n":                                          "METIS",
		"ctmc\n0 1 2\n1 0 3\n":                                      ".tra",
		"state,action,next\n1,1,2\n2,1,1\n":                         "transitions",
		string(fixture(t, "scipy-dia.npz")):                         "dia",
		string(fixture(t, "float64.npy")):                           "dense",
	} {
		_, err := readStreamed(t, text, Options{}, windowBytes)
		if !errors.Is(err, ErrNoStream) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q: %v, not %q", text, err, want)
		}
	}
}

func TestStreamsStop(t *testing.T) {
	path := filepath.Join(t.TempDir(), "edges.txt")
	if err := os.WriteFile(path, []byte("1 2\n2 3\n3 1\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	s, err := OpenStream(t.Context(), path, nil)
	if err != nil {
		t.Fatal(err)
	}
	full := errors.New("full")
	refuse := func(_, _ []int32, _ []float64) error { return full }
	if _, err := s.Entries(t.Context(), refuse); err == nil || err.Error() != "full" {
		t.Errorf("the caller's error came back as %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := s.Entries(ctx, refuse); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: %v", err)
	}
	if err := os.WriteFile(path, []byte("1 2\n2 4\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := s.Entries(t.Context(), refuse); err == nil || !strings.Contains(err.Error(), "changed") {
		t.Errorf("a changed file: %v", err)
	}
}

// A stream may name another of a file's faults than Read does, but must agree on whether it has any.
func FuzzStream(f *testing.F) {
	f.Add("from,to,weight\n1,2,0.5\n2,30,1\n30,1,2\n")
	f.Add("# undirected\n1 2\n2 3\n1 3\n3 4\n")
	f.Add("% sym\n% 3 3 3\n1\t2\t1,5\n2\t3\t2\n3\t3\t1\n")
	f.Add(banner + "coordinate real symmetric\n3 3 3\n1 1 2\n2 1 1e-3\n3 2 4\n")
	f.Fuzz(func(t *testing.T, text string) {
		o := Options{Settings: eigenwalk.Settings{MemoryLimit: 2e4}}
		want, wantErr := Read(t.Context(), strings.NewReader(text), &o)
		if errors.As(wantErr, new(*eigenwalk.MemoryError)) || wantErr == nil && want.Matrix == nil {
			return
		}
		got, err := readStreamed(t, text, o, 24)
		switch {
		case errors.Is(err, ErrNoStream), errors.As(err, new(*eigenwalk.ArgumentError)):
		case errors.As(wantErr, new(*eigenwalk.EntryError)): // duplicates whose sum overflows
		case (err == nil) != (wantErr == nil):
			t.Errorf("streamed: %v\nwhole:    %v", err, wantErr)
		case err == nil && want.Matrix.NNZ() > 0 && describe(got) != describe(want):
			t.Errorf("streamed: %.300s\nwhole:    %.300s", describe(got), describe(want))
		}
	})
}
