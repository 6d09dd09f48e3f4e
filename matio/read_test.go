package matio

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/eigenwalk/eigenwalk"
)

// reading is a file, and either what describe gives for it or a piece of its error.
type reading struct {
	name, text, want string
	options          Options
}

func listed(l *Label) string {
	names := make([]string, l.len())
	for i := range names {
		names[i] = l.At(i)
	}
	return strings.Join(names, "|")
}

func rowsOf(m mat.Matrix) (rows [][]float64) {
	for n, _ := m.Dims(); len(rows) < n; {
		rows = append(rows, mat.Row(nil, len(rows), m))
	}
	return rows
}

func describe(in *Input) string {
	words := []string{string(in.Format)}
	for _, l := range []*Label{in.Names, in.Actions} {
		if l != nil {
			words = append(words, listed(l))
		}
	}
	switch {
	case in.Matrix != nil:
		words = append(words, fmt.Sprint(rowsOf(in.Matrix)))
	case in.Points != nil:
		words = append(words, fmt.Sprint(rowsOf(in.Points)))
	case in.Grid != nil:
		for state := range in.Grid.States() {
			row, col := in.Grid.Cell(state)
			words = append(words, fmt.Sprint(row, ",", col))
		}
	default:
		words = append(words, fmt.Sprint(in.Samples))
	}
	return strings.Join(words, " ")
}

func accepts(t *testing.T, cases []reading) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			streamsAlike(t, c.text, c.options, 128)
			in, err := Read(t.Context(), strings.NewReader(c.text), &c.options)
			if err != nil {
				t.Fatal(err)
			}
			if got := describe(in); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func refuses(t *testing.T, cases []reading) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			streamsAlike(t, c.text, c.options, 128)
			in, err := Read(t.Context(), strings.NewReader(c.text), &c.options)
			if in != nil {
				t.Fatalf("read as %s", describe(in))
			}
			message := err.Error()
			if bad, ok := errors.AsType[*FormatError](err); ok {
				message += fmt.Sprint(" ", bad.Option, bad.Values)
			}
			if !strings.Contains(message, c.want) {
				t.Errorf("the error %q does not have %q", message, c.want)
			}
		})
	}
}

func gzipped(t *testing.T, text string) string {
	t.Helper()
	var out bytes.Buffer
	z := gzip.NewWriter(&out)
	if _, err := z.Write([]byte(text)); errors.Join(err, z.Close()) != nil {
		t.Fatal("gzip failed")
	}
	return out.String()
}

const banner = "%%MatrixMarket matrix "

func TestMatrixMarket(t *testing.T) {
	const (
		general   = "mtx [[0 1.5 0] [0 0 -200]]"
		symmetric = "mtx [[1 2 0] [2 0 3] [0 3 0]]"
		skew      = "mtx [[0 -2 0] [2 0 -3] [0 3 0]]"
	)
	const plain = banner + "coordinate real general\n% note\n\n2 3 2\n2 3 -2e2\n1 2 1.5\n"
	accepts(t, []reading{
		{name: "general", text: plain, want: general},
		{name: "gzip", text: gzipped(t, plain), want: general},
		{name: "Windows", text: "\ufeff" + strings.ReplaceAll(plain, "\n", "\r\n"), want: general},
		{name: "capitals and no last line end", text: strings.ToUpper(strings.TrimSpace(plain)), want: general},
		{
			name: "Fortran and repeats",
			text: banner + "coordinate real general\n2 3 3\n2 3 -2D+2\n1 2 1\n1\t2\t.5\n",
			want: general,
		},
		{name: "array", text: banner + "array real general\n2 3\n0\n0\n1.5\n0\n0\n-200\n", want: general},
		{name: "lower", text: banner + "coordinate integer symmetric\n3 3 3\n1 1 1\n2 1 2\n3 2 3\n", want: symmetric},
		{name: "upper", text: banner + "coordinate real symmetric\n3 3 3\n1 1 1\n1 2 2\n2 3 3\n", want: symmetric},
		{name: "mixed", text: banner + "coordinate real symmetric\n3 3 3\n1 1 1\n1 2 2\n3 2 3\n", want: symmetric},
		{name: "symmetric array", text: banner + "array integer symmetric\n3 3\n1\n2\n0\n0\n3\n0\n", want: symmetric},
		{name: "skew lower", text: banner + "coordinate real skew-symmetric\n3 3 2\n2 1 2\n3 2 3\n", want: skew},
		{name: "skew upper", text: banner + "coordinate real skew-symmetric\n3 3 2\n1 2 -2\n2 3 -3\n", want: skew},
		{name: "skew array", text: banner + "array real skew-symmetric\n3 3\n2\n0\n3\n", want: skew},
		{name: "pattern", text: banner + "coordinate pattern general\n2 2 1\n1 2\n", want: "mtx [[0 1] [0 0]]"},
		{
			name: "symmetric pattern",
			text: banner + "coordinate pattern symmetric\n2 2 2\n2 1\n2 2\n",
			want: "mtx [[0 1] [1 1]]",
		},
		{name: "vector", text: "%%MatrixMarket vector coordinate real general\n2 1\n2 7\n", want: "mtx [[0] [7]]"},
	})
	const start = banner + "coordinate real general\n"
	refuses(t, []reading{
		{name: "complex", text: banner + "coordinate complex general\n1 1 1\n1 1 1 0\n", want: "complex"},
		{name: "no sizes", text: start, want: "ends before"},
		{name: "cut", text: start + "2 2 2\n1 1 1\n", want: "promises 2 entries, but the file has 1"},
		{name: "cut in a line", text: start + "2 2 2\n1 1 1\n2 2", want: "line 4"},
		{name: "cut gzip", text: gzipped(t, plain)[:30], want: "gzip"},
		{name: "too many", text: start + "2 2 1\n1 1 1\n2 2 1\n", want: "promises 1 entries"},
		{name: "vast count", text: start + "2 2 9000000000000000000\n1 1 1\n", want: "promises"},
		{name: "vast array", text: banner + "array real general\n2 2000000000\n1\n", want: "promises 4000000000"},
		{name: "vast side", text: start + "99999999999 2 0\n", want: "the size"},
		{name: "index 0", text: start + "2 2 1\n0 1 1\n", want: `line 3: the row "0"`},
		{name: "index too high", text: start + "2 2 1\n1 3 1\n", want: `the column "3"`},
		{name: "not finite", text: start + "1 1 1\n1 1 1e999\n", want: "not a finite number"},
		{name: "decimal comma", text: start + "1 1 1\n1 1 1,5\n", want: "decimal point"},
		{
			name: "both triangles",
			text: banner + "coordinate real symmetric\n2 2 2\n1 2 1\n2 1 1\n",
			want: "both triangles",
		},
		{name: "symmetric oblong", text: banner + "coordinate real symmetric\n2 3 0\n", want: "square"},
		{name: "skew diagonal", text: banner + "coordinate real skew-symmetric\n2 2 1\n1 1 1\n", want: "diagonal"},
		{name: "misspelt banner", text: "%%MatrixMarkt matrix coordinate real general\n1 1 0\n", want: "banner"},
		{name: "coloured banner", text: "\x1b[1m" + plain, want: "banner"},
		{name: "late banner", text: "% note\n" + plain, want: "banner"},
	})
}

func TestMETIS(t *testing.T) {
	accepts(t, []reading{
		{name: "plain", text: "% note\n3 2\n2\n1 3\n2\n", want: "metis [[0 1 0] [1 0 1] [0 1 0]]"},
		{name: "lone vertex", text: "3 1\n3\n\n1\n", want: "metis [[0 0 1] [0 0 0] [1 0 0]]"},
		{name: "edge weights", text: "3 2 001\n2 5\n1 5 3 7\n2 7\n", want: "metis [[0 5 0] [5 0 7] [0 7 0]]"},
		{name: "vertex weights", text: "2 1 011 2\n9 9 2 5\n8 8 1 5\n", want: "metis [[0 5] [5 0]]"},
	})
	o := Options{Format: METIS}
	refuses(t, []reading{
		{"cut", "3 2\n2\n1 3\n", "cut short", o},
		{"vast", "2000000000 1\n2\n1\n", "cut short", o},
		{"one way", "3 1\n2\n3\n\n", "does not list it", o},
		{"outside", "2 1\n3\n1\n", "line 2: the neighbour 3", o},
	})
}

func TestGridMap(t *testing.T) {
	const header = "type octile\nheight 2\nwidth 3\nmap\n"
	accepts(t, []reading{
		{name: "Moving AI", text: header + ".@G\nTS.\n", want: "map 0,0 0,2 1,1 1,2"},
		{name: "drawn", text: "####\r\n#..#\r\n####\r\n", want: "map 1,1 1,2"},
	})
	refuses(t, []reading{
		{name: "cut", text: header + "...\n", want: "promises 2 rows"},
		{name: "ragged", text: header + "...\n..\n", want: "line 6: the row has 2 cells"},
		{name: "unknown cell", text: header + "...\n.x.\n", want: `column 2 has "x"`},
		{name: "all walls", text: "##\n##\n", want: "no free cell"},
	})
}

func TestNumPy(t *testing.T) {
	var cases []reading
	for _, name := range []string{
		"float64.npy", "fortran-float32.npy", "big-endian-int16.npy", "dense.npz",
		"scipy-csr.npz", "scipy-csc.npz", "scipy-coo.npz", "scipy-coo-array.npz", "scipy-dia.npz", "scipy-bsr.npz",
	} {
		cases = append(cases, reading{name: name, text: string(fixture(t, name)), want: "numpy [[1 0 2 0] [0 0 3 4]]"})
	}
	array, points := cases[0].text, Options{Format: Points}
	accepts(t, append(cases, reading{"points", array, "points [[1 0 2 0] [0 0 3 4]]", points}))
	refuses(t, []reading{
		{name: "complex", text: string(fixture(t, "complex.npy")), want: "complex"},
		{name: "cut array", text: array[:len(array)-1], want: "cut short"},
		{name: "lying shape", text: strings.Replace(array, "(2, 4)", "(9, 9)", 1), want: "promises 648 bytes"},
		{name: "cut archive", text: cases[4].text[:200], want: "cut short"},
		{name: "a basis", text: string(fixture(t, "v1-basis.npz")), want: "save_npz"},
		{"NaN point", array[:len(array)-2] + "\xff\x7f", "not a finite number", points},
	})
}

func TestReadRefusesWhatIsNoInput(t *testing.T) {
	refuses(t, []reading{
		{name: "empty", text: " \n", want: "empty"},
		{name: "binary", text: "\x7fELF\x00\x00", want: "not text"},
		{name: "comments", text: "# one\n# two\n", want: "only comments"},
		{"format", "1 2", `"xml"`, Options{Format: "xml"}},
		{"decimal", "1 2", "decimal mark", Options{Decimal: ";"}},
		{"encoding", "1 2", "not known", Options{Encoding: "runes"}},
	})
}

func TestReadKeepsToItsMemoryLimit(t *testing.T) {
	for name, text := range map[string]string{
		"header": banner + "coordinate real general\n2000000000 2000000000 0\n",
		"gzip":   gzipped(t, strings.Repeat("1 2\n", 1<<20)),
	} {
		_, err := Read(t.Context(), strings.NewReader(text), &Options{Settings: cramped})
		if _, ok := errors.AsType[*eigenwalk.MemoryError](err); !ok {
			t.Errorf("%s: got %v, want a MemoryError", name, err)
		}
	}
}

func TestReadIsCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Read(ctx, strings.NewReader("1 2\n"), nil); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

// A long file is parsed in chunks, which must keep the entries and the line numbers straight.
func TestLongFiles(t *testing.T) {
	const n = 60000
	var body strings.Builder
	for i := 1; i <= n; i++ {
		fmt.Fprintf(&body, "%d %d %d.5\n", i, i%n+1, i)
	}
	heads := []string{fmt.Sprintln(banner+"coordinate real general\n", n, n, n), "# ring\nfrom to weight\n"}
	for _, head := range heads {
		o := &Options{Settings: eigenwalk.Settings{Workers: 3}}
		in, err := Read(t.Context(), strings.NewReader(head+body.String()), o)
		if err != nil {
			t.Fatal(err)
		}
		for i := range n {
			if got := in.Matrix.At(i, (i+1)%n); got != float64(i)+1.5 || in.Matrix.NNZ() != n {
				t.Fatalf("%s: row %d has %v, of %d entries", in.Format, i, got, in.Matrix.NNZ())
			}
		}
		_, err = Read(t.Context(), strings.NewReader(head+body.String()+"1 2 x\n"), o)
		if bad, ok := errors.AsType[*FormatError](err); !ok || bad.Line != n+3 {
			t.Errorf("%s: got %v, want a fault on line %d", in.Format, err, n+3)
		}
	}
}
