package matio

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/eigenwalk/eigenwalk/internal/mem"
	"github.com/eigenwalk/eigenwalk/internal/par"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
)

// marketHeader is the banner and the size line of a Matrix Market file.
type marketHeader struct {
	rows, cols int
	entries    int64
	line       int // that of the sizes
	indices    int // on each line: 0 in an array, 1 in a sparse vector, else 2
	pattern    bool
	mirror     float64 // the factor from an entry to its mirror; 0 for a general matrix
}

func readMarketHeader(l *lines) (h marketHeader, err error) {
	banner, _ := l.content("")
	words := strings.Fields(strings.ToLower(strings.TrimLeft(string(banner), "%")))
	if len(words) != 5 || words[0] != "matrixmarket" {
		return h, fault(l.number,
			"the banner is %s, but must be like \"%%%%MatrixMarket matrix coordinate real general\"", shown(banner))
	}
	if words[3] == "complex" {
		return h, fault(l.number, "the matrix is complex, and only real matrices can be read")
	}
	for i, known := range [][]string{
		{"matrix", "vector"}, {"coordinate", "array"}, {"real", "double", "integer", "unsigned-integer", "pattern"},
		{"general", "symmetric", "hermitian", "skew-symmetric"},
	} {
		if !slices.Contains(known, words[i+1]) {
			return h, fault(l.number, "the banner has %s where it needs one of %v", shown(words[i+1]), known)
		}
	}
	h.pattern = words[3] == "pattern"
	h.mirror = map[string]float64{"symmetric": 1, "hermitian": 1, "skew-symmetric": -1}[words[4]]
	sides := 2
	if words[1] == "vector" {
		sides = 1
	}
	if words[2] == "coordinate" {
		h.indices = sides
	} else if h.pattern {
		return h, fault(l.number, "an array cannot be a pattern")
	}
	return h, h.readSizes(l, sides)
}

func (h *marketHeader) readSizes(l *lines, sides int) error {
	line, ok := l.content("%")
	if !ok {
		return fault(l.number, "the file ends before the line of sizes")
	}
	h.line = l.number
	words := bytes.Fields(line)
	sizes := make([]int64, len(words))
	for i, word := range words {
		var err error
		sizes[i], err = strconv.ParseInt(string(word), 10, 64)
		if err != nil || sizes[i] < 0 || i < sides && sizes[i] > sparse.MaxDim {
			return fault(l.number, "the size %s is not a whole number from 0 to %d", shown(word), sparse.MaxDim)
		}
	}
	if want := sides + min(h.indices, 1); len(sizes) != want {
		return fault(l.number, "the line of sizes has %d numbers, not %d", len(sizes), want)
	}
	h.rows, h.cols = int(sizes[0]), 1
	if sides == 2 {
		h.cols = int(sizes[1])
	}
	n := int64(h.rows)
	switch {
	case h.mirror != 0 && (sides == 1 || h.rows != h.cols):
		return fault(l.number, "a symmetric matrix must be square")
	case h.indices > 0:
		h.entries = sizes[sides]
	case h.mirror == 0:
		h.entries = n * int64(h.cols)
	default:
		h.entries = n * (n + int64(h.mirror)) / 2
	}
	return nil
}

func (r reader) matrixMarket(text []byte) (*Input, error) {
	l := lines{rest: text}
	h, err := readMarketHeader(&l)
	if err != nil {
		return nil, err
	}
	t, err := r.triplets(l, h.rows, h.parse)
	if err != nil {
		return nil, err
	}
	if err := h.checkCount(int64(len(t.Val))); err != nil {
		return nil, err
	}
	if h.indices == 0 {
		h.placeArray(t)
	}
	if h.mirror != 0 {
		if err := r.addMirrors(t, h.rows, h.mirror); err != nil {
			return nil, err
		}
	}
	in, err := matrixInput(MatrixMarket)(r.compress(t, h.rows, h.cols))
	if err != nil {
		return nil, err
	}
	in.Reading = h.reading()
	return in, nil
}

func (h *marketHeader) reading() Reading { return Reading{FirstVertex: 1, Mirrored: h.mirror > 0} }

func (h *marketHeader) checkCount(found int64) error {
	if found == h.entries {
		return nil
	}
	return fault(h.line, "the header promises %d entries, but the file has %d; is it cut short, or was it edited?",
		h.entries, found)
}

// entryBytes is the memory of an entry in a list of triplets, and then in its matrix.
const entryBytes = 16 + 12

// listBytes returns the memory to list so many entries, and to sort them into so many rows.
func listBytes(entries, rows int) float64 { return entryBytes*float64(entries) + 16*float64(rows) }

// emptyList declares the memory for a matrix, and returns a list with room for its entries.
func (r reader) emptyList(entries, rows int) (sparse.Triplets, error) {
	if err := r.Fits("the matrix", listBytes(entries, rows)); err != nil {
		return sparse.Triplets{}, err
	}
	return withRoom(entries), nil
}

func withRoom(entries int) sparse.Triplets {
	return sparse.Triplets{
		Row: make([]int32, 0, entries), Col: make([]int32, 0, entries), Val: make([]float64, 0, entries),
	}
}

// triplets parses the remaining lines in parallel. parse stores at most one entry for each line of
// its chunk, and returns how many.
func (r reader) triplets(
	l lines, rows int, parse func(c *chunk, t sparse.Triplets) (int, error),
) (*sparse.Triplets, error) {
	chunks, most := l.split(r.Pool)
	if err := r.Fits("the matrix", listBytes(most, rows)); err != nil {
		return nil, err
	}
	t := sparse.Triplets{Row: mem.Make[int32](r.Arena(), most), Col: make([]int32, most), Val: make([]float64, most)}
	counts := make([]int, len(chunks))
	if err := par.First(par.Map(r.Pool, len(chunks), 1, func(c, _ int) (err error) {
		if err = r.Report("reading", float64(c)/float64(len(chunks))); err == nil {
			counts[c], err = parse(&chunks[c], t.Slice(chunks[c].first, most))
		}
		return err
	})); err != nil {
		return nil, err
	}
	end := 0
	for c, count := range counts {
		if first := chunks[c].first; first != end {
			copy(t.Row[end:], t.Row[first:][:count])
			copy(t.Col[end:], t.Col[first:][:count])
			copy(t.Val[end:], t.Val[first:][:count])
		}
		end += count
	}
	t = t.Slice(0, end)
	return &t, nil
}

func (r reader) compress(t *sparse.Triplets, rows, cols int) (*sparse.Matrix, error) {
	m := t.CompressUnlessCancelled(r.Pool, rows, cols)
	mem.Release(r.Arena(), t.Row)
	if m == nil {
		return nil, r.Err()
	}
	return m, m.CheckFinite(r.Pool)
}

// parse reads a chunk's entries. Whatever is not a plain entry goes to explain.
func (h *marketHeader) parse(c *chunk, t sparse.Triplets) (count int, err error) {
	text, limits := c.rest, [2]uint64{uint64(h.rows), uint64(h.cols)}
	for at := 0; at < len(text); {
		start, index, value, sound := at, [2]uint64{1, 1}, 1.0, true
		at = skipBlanks(text, at)
		for k := range h.indices {
			from := at
			index[k], at = scanDigits(text, at, 0)
			sound = sound && index[k]-1 < limits[k] && at-from < 19 && (at == len(text) || text[at] <= ' ')
			at = skipBlanks(text, at)
		}
		if !h.pattern {
			from := at
			value, at = scanNumber(text, at)
			sound = sound && at > from
			at = skipBlanks(text, at)
		}
		if sound && (at == len(text) || text[at] == '\n') {
			t.Row[count], t.Col[count], t.Val[count] = int32(index[0]-1), int32(index[1]-1), value
			count, at, c.number = count+1, at+1, c.number+1
			continue
		}
		c.rest = text[start:]
		if line, _ := c.next(); len(line) > 0 && line[0] != '%' {
			return 0, h.explain(c.number, line)
		}
		at = len(text) - len(c.rest)
	}
	return count, nil
}

// explain says what is wrong with a line that is not an entry.
func (h *marketHeader) explain(number int, line []byte) error {
	words := bytes.Fields(line)
	want := h.indices
	if !h.pattern {
		want++
	}
	if len(words) != want {
		return fault(number, "%s has %d fields, but an entry of this file has %d", shown(line), len(words), want)
	}
	for k, limit := range []int{h.rows, h.cols}[:h.indices] {
		if i, err := strconv.ParseUint(string(words[k]), 10, 31); err != nil || i < 1 || int(i) > limit {
			return fault(number, "the %s %s is not a whole number from 1 to %d",
				[]string{"row", "column"}[k], shown(words[k]), limit)
		}
	}
	return notANumber(number, words[want-1])
}

func notANumber[T string | []byte](line int, word T) error {
	hint := ""
	if strings.Contains(string(word), ",") {
		hint = "; write it with a decimal point and no commas"
	}
	return fault(line, "%s is not a finite number%s", shown(word), hint)
}

// placeArray gives an array's values their places, column by column, and drops the zeros.
func (h *marketHeader) placeArray(t *sparse.Triplets) {
	values := t.Val
	*t = t.Slice(0, 0)
	for j := 0; len(values) > 0; j++ {
		first := 0
		if h.mirror != 0 {
			first = j + int(1-h.mirror)/2
		}
		for i, v := range values[:h.rows-first] {
			if v != 0 {
				t.Add(first+i, j, v)
			}
		}
		values = values[h.rows-first:]
	}
}

// triangles says on which sides of the diagonal some entries lie.
type triangles struct{ upper, lower bool }

func (s *triangles) note(i, j int) {
	s.upper = s.upper || i < j
	s.lower = s.lower || i > j
}

func (s triangles) both() bool { return s.upper && s.lower }

// reflect adds the mirror of each entry off the diagonal, times a factor, and notes the entries' sides.
func (s *triangles) reflect(t *sparse.Triplets, factor float64) error {
	stored := len(t.Val)
	t.Row, t.Col, t.Val = slices.Grow(t.Row, stored), slices.Grow(t.Col, stored), slices.Grow(t.Val, stored)
	for at := range stored {
		i, j := int(t.Row[at]), int(t.Col[at])
		if i != j {
			t.Add(j, i, factor*t.Val[at])
		} else if factor < 0 && t.Val[at] != 0 {
			return fault(0, "the matrix is called skew-symmetric, but row %d has a diagonal entry", i+1)
		}
		s.note(i, j)
	}
	return nil
}

// addMirrors completes a matrix of which each pair of entries is stored once, in either triangle.
func (r reader) addMirrors(t *sparse.Triplets, n int, factor float64) error {
	stored := len(t.Val)
	var sides triangles
	if err := sides.reflect(t, factor); err != nil || !sides.both() {
		return err
	}
	ones := slices.Repeat([]float64{1}, stored)
	pattern := sparse.Triplets{Row: t.Row[:stored], Col: slices.Clone(t.Col[:stored]), Val: ones}
	given := pattern.Compress(r.Pool, n, n)
	for at := stored; at < len(t.Val); at++ {
		if i, j := int(t.Row[at]), int(t.Col[at]); given.At(i, j) != 0 {
			return fault(
				0,
				"the matrix is called symmetric, but row %d, column %d is stored in both triangles; "+
					"drop one, or call it general",
				i+1,
				j+1,
			)
		}
	}
	return nil
}
