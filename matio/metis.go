package matio

import (
	"bytes"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/mat"

	"github.com/eigenwalk/eigenwalk/internal/sparse"
)

// metisHeader is the first line of a METIS graph: "vertices edges [fmt [ncon]]". The three binary
// digits of fmt say whether there are vertex sizes, vertex weights and edge weights.
type metisHeader struct {
	vertices, edges int
	sizes           int // 1 if a vertex's line starts with its size, and else 0
	constraints     int // the number of vertex weights, which come next
	perNeighbour    int // 2 if each neighbour is followed by the edge's weight, and else 1
}

func readMETISHeader(l *lines) (h metisHeader, ok bool) {
	line, _ := l.content("%")
	words := bytes.Fields(line)
	var numbers [4]int
	if len(words) < 2 || len(words) > len(numbers) {
		return h, false
	}
	for i, word := range words {
		number, err := strconv.Atoi(string(word))
		if err != nil || number < 0 || i != 1 && number > sparse.MaxDim {
			return h, false
		}
		numbers[i] = number
	}
	flags, ncon := numbers[2], numbers[3]
	sizes, vertexWeights, edgeWeights := flags/100, flags/10%10, flags%10
	h = metisHeader{vertices: numbers[0], edges: numbers[1], sizes: sizes, perNeighbour: 1 + edgeWeights}
	h.constraints = vertexWeights * max(ncon, 1) // METIS reads an ncon of 0 as 1
	return h, max(sizes, vertexWeights, edgeWeights) <= 1
}

// leading returns how many numbers come before the neighbours on each line.
func (h metisHeader) leading() int { return h.sizes + h.constraints }

// hasMETISCounts reports whether a text has just as many words as its METIS header promises.
func hasMETISCounts(text []byte) bool {
	l := lines{rest: text}
	h, _ := readMETISHeader(&l)
	words := 0
	for line, more := l.content("%"); more; line, more = l.content("%") {
		words += len(bytes.Fields(line))
	}
	return words == h.vertices*h.leading()+2*h.edges*h.perNeighbour
}

// mayBeMETIS reports whether a text has a METIS header, and about a line for each vertex.
func mayBeMETIS(text []byte) bool {
	l := lines{rest: text}
	h, ok := readMETISHeader(&l)
	if !ok {
		return false
	}
	var count lineCount
	count.add(l.rest)
	return count.suits(h)
}

// lineCount counts the lines below a METIS header.
type lineCount struct {
	all  int // line feeds
	sure int // those before the last content, less any that may end comments
	idle int // those after it
}

// add counts some more of the text.
func (c *lineCount) add(text []byte) {
	body := bytes.TrimRight(text, " \t\r\n")
	inner, trailing := bytes.Count(body, []byte{'\n'}), bytes.Count(text[len(body):], []byte{'\n'})
	c.all += inner + trailing
	if len(body) > 0 {
		c.sure += c.idle + inner - bytes.Count(body, []byte{'%'})
		c.idle = 0
	}
	c.idle += trailing
}

func (c *lineCount) suits(h metisHeader) bool {
	return h.vertices >= 2 && c.all+1 >= h.vertices && c.sure < h.vertices
}

func (r reader) metis(text []byte) (*Input, error) {
	l := lines{rest: text}
	h, ok := readMETISHeader(&l)
	if !ok {
		return nil, fault(l.number,
			"a METIS graph starts with its numbers of vertices and edges, and perhaps its flags")
	}
	// The header is not yet checked, but a neighbour takes two bytes of the text, and a vertex one.
	t, err := r.emptyList(2*min(h.edges, len(text)/4), min(h.vertices, len(text)))
	if err != nil {
		return nil, err
	}
	var numbers, weights []float64
	vertex := 0
	for line, more := l.next(); more && r.Err() == nil; line, more = l.next() {
		if len(line) > 0 && line[0] == '%' || len(line) == 0 && vertex >= h.vertices {
			continue
		}
		numbers = numbers[:0]
		for word := range bytes.FieldsSeq(line) {
			v, ok := parseNumber(word)
			numbers = append(numbers, v)
			if !ok {
				return nil, notANumber(l.number, word)
			}
		}
		if err := h.addNeighbours(&t, l.number, vertex, numbers); err != nil {
			return nil, err
		}
		if slices.ContainsFunc(numbers[:h.leading()], func(v float64) bool { return v < 0 }) {
			return nil, fault(l.number, "vertex %d has a negative size or weight", vertex+1)
		}
		weights = append(weights, numbers[h.sizes:h.leading()]...)
		vertex++
	}
	if vertex+1 == h.vertices && h.leading() == 0 {
		vertex++ // the last vertex's line may be empty and have no end
	}
	if vertex < h.vertices || len(t.Val) != 2*h.edges {
		if err := r.Err(); err != nil {
			return nil, err
		}
		return nil, fault(0,
			"the header promises %d vertices and %d edges, but the file has %d and %.1f; is it cut short?",
			h.vertices, h.edges, vertex, float64(len(t.Val))/2)
	}
	m, err := r.compress(&t, h.vertices, h.vertices)
	for i := 0; i < m.Rows && err == nil; i++ {
		idx, val := m.Row(i)
		for q, j := range idx {
			if m.At(int(j), i) != val[q] {
				return nil, fault(0, "vertex %d lists vertex %d, which does not list it with the same weight", i+1, j+1)
			}
		}
	}
	in, err := matrixInput(METIS)(m, err)
	if err != nil {
		return nil, err
	}
	in.Reading.FirstVertex = 1
	if h.sizes > 0 {
		in.Reading.Ignored = []string{"vertex sizes"} // they count only towards communication volume
	}
	if len(weights) > 0 {
		in.VertexWeights = mat.NewDense(h.vertices, h.constraints, weights)
	}
	return in, nil
}

func (h metisHeader) addNeighbours(t *sparse.Triplets, line, vertex int, numbers []float64) error {
	leading := h.leading()
	step := h.perNeighbour
	if vertex >= h.vertices || len(numbers) < leading || (len(numbers)-leading)%step != 0 {
		return fault(line, "the line does not fit the header's %d vertices and its flags", h.vertices)
	}
	for at := leading; at < len(numbers); at += step {
		j, weight := numbers[at], 1.0
		if step == 2 {
			weight = numbers[at+1]
		}
		if j < 1 || j > float64(h.vertices) || j != float64(int(j)) || int(j) == vertex+1 {
			return fault(line, "the neighbour %v is not another vertex from 1 to %d", j, h.vertices)
		}
		t.Add(vertex, int(j)-1, weight)
	}
	return nil
}
