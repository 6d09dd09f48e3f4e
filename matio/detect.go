package matio

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/csr"
	"github.com/eigenwalk/eigenwalk/internal/npy"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
)

// headBytes is how much of a text shows its format.
const headBytes = 8192

var (
	// A damaged or misplaced banner must still reach the Matrix Market reader, which explains it.
	marketBanner = regexp.MustCompile(
		`(?i)^\s*(%+\s*matrix\s*market|%%\S*\s+(matrix|vector)\s+(coordinate|array))` +
			`|%matrixmarket\S*\s+(matrix|vector)\b`,
	)
	mapHeader = regexp.MustCompile(`(?i)^\s*type[ \t]+\w+\s+(height|width)\s`)
)

// decode tells the format, and reads it.
func (r reader) decode(data []byte) (*Input, error) {
	if npy.IsArray(data) || npy.IsArchive(data) || r.Format == NumPy {
		return r.numpy(data)
	}
	text, err := r.text(data)
	if err != nil {
		return nil, err
	}
	format := r.declaredFormat(text)
	if format == "" && r.isTra(text) {
		format = Tra
	}
	switch format {
	case MatrixMarket:
		return r.matrixMarket(text)
	case GridMap:
		g, err := r.grid(text)
		return &Input{Format: GridMap, Grid: g}, err
	case Tra:
		return r.tra(text)
	case METIS:
		return r.metis(text)
	}
	if r.leaveLayoutOpen() && mayBeMETIS(text) {
		return r.metisOrTable(text)
	}
	return r.table(text)
}

// declaredFormat returns the format that the options or a text's first lines state, or "".
func (o Options) declaredFormat(text []byte) Format {
	switch head := text[:min(len(text), headBytes)]; {
	case o.Format != "":
		return o.Format
	case marketBanner.Match(head):
		return MatrixMarket
	case mapHeader.Match(head) || isDrawn(head):
		return GridMap
	}
	return ""
}

// leaveLayoutOpen reports whether the options say neither what a text is, nor that it is a table.
func (o Options) leaveLayoutOpen() bool { return o.Format == "" && o.Columns == nil && o.Header == nil }

// mostVerticesByChance bounds the METIS graphs that a table may spell by chance, as "3 3, 2 3, 1 3,
// 1 2" does. In a larger one, too many rows must list one another.
const mostVerticesByChance = 8

// metisOrTable reads a text whose first line could be a METIS header, or a table's first row.
func (r reader) metisOrTable(text []byte) (*Input, error) {
	graph, notMETIS := r.metis(text)
	if notMETIS == nil {
		if n, _ := graph.Matrix.Dims(); n > mostVerticesByChance || !looksTabular(text) {
			return graph, nil
		}
		return nil, doubt(0, "this could be a METIS graph or a list of edges").settledBy("Format", "metis", "edges")
	}
	table, notTable := r.table(text)
	switch {
	case notTable != nil:
		return nil, fmt.Errorf("as a table, %w; as a METIS graph, %w", notTable, notMETIS)
	case hasMETISCounts(text):
		return nil, doubt(0, "this could be a table, or a METIS graph with a fault (%v)", notMETIS).
			settledBy("Format", string(table.Format))
	}
	return table, nil
}

// looksTabular reports whether every line with content has as many words as the first, and that has
// no flags in METIS's style, such as 011.
func looksTabular(text []byte) bool {
	l := lines{rest: text}
	line, _ := l.content("%")
	first := bytes.Fields(line)
	if len(first) > 2 && len(first[2]) == 3 && first[2][0] == '0' {
		return false
	}
	for line, more := l.content("%"); more; line, more = l.content("%") {
		if len(bytes.Fields(line)) != len(first) {
			return false
		}
	}
	return true
}

func matrixInput(format Format) func(*sparse.Matrix, error) (*Input, error) {
	return func(m *sparse.Matrix, err error) (*Input, error) {
		if err != nil {
			return nil, err
		}
		return &Input{Format: format, Matrix: sparse.Seal[csr.Matrix](m)}, nil
	}
}

// decoder returns what makes UTF-8 of a text with that head, or nil if it needs nothing.
func (o Options) decoder(head []byte) (transform.Transformer, error) {
	if o.Encoding == "" {
		if len(head) == 0 || head[0] < 0x80 {
			return nil, nil
		}
		return unicode.BOMOverride(encoding.Nop.NewDecoder()), nil
	}
	named, err := htmlindex.Get(o.Encoding)
	if err != nil {
		return nil, &eigenwalk.ArgumentError{Name: "the encoding", Problem: fmt.Sprintf("%q is not known", o.Encoding)}
	}
	return unicode.BOMOverride(named.NewDecoder()), nil
}

// text returns the data as UTF-8, with lines that end in a line feed. It refuses what is empty or binary.
func (r reader) text(data []byte) ([]byte, error) {
	decoder, err := r.decoder(data)
	if err != nil {
		return nil, err
	}
	text := data
	if decoder != nil {
		if err := r.Reserve("decoding the text", float64(len(data))); err != nil {
			return nil, err
		}
		if text, _, err = transform.Bytes(decoder, data); err != nil {
			return nil, err
		}
	}
	if bytes.IndexByte(text, '\n') < 0 {
		text = withLineFeeds(text)
	}
	return text, checkText(text)
}

func withLineFeeds(text []byte) []byte { return bytes.ReplaceAll(text, []byte{'\r'}, []byte{'\n'}) }

func checkText(text []byte) error {
	switch {
	case len(bytes.TrimSpace(text)) == 0:
		return fault(0, "the file is empty")
	case bytes.IndexByte(text[:min(len(text), headBytes)], 0) >= 0:
		return doubt(0, "the file is not text, nor a NumPy, gzip or bzip2 file; unpack it, or name its encoding").
			settledBy("Encoding", "NAME")
	}
	return nil
}

// isDrawn reports whether nearly all of a text is a map's cells, some of them free.
func isDrawn(head []byte) bool {
	cells, others := 0, 0
	for _, c := range head {
		switch {
		case strings.IndexByte(freeCells+wallCells, c) >= 0:
			cells++
		case c >= '0' && c <= '9' || c == ',' || c == ';':
			return false
		case c > ' ':
			others++
		}
	}
	return cells > 10*others && bytes.ContainsAny(head, "#.")
}
