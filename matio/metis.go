package matio

import (
	"bytes"
	"strconv"

	"github.com/eigenwalk/eigenwalk/internal/sparse"
)

// metisHeader is the first line of a METIS graph: "vertices edges [flags [weights per vertex]]".
type metisHeader struct {
	vertices, edges int
	leading         int  // numbers before the neighbours on each line: the vertex's size and weights
	weighted        bool // each neighbour is followed by the edge's weight
}

func readMETISHeader(l *lines) (h metisHeader, ok bool) {
	line, _ := l.content("%")
	words, numbers := bytes.Fields(line), []int{0, 0, 0, 1}
	if len(words) < 2 || len(words) > len(numbers) {
		return h, false
	}
	for i, word := range words {
		var err error
		if numbers[i], err = strconv.Atoi(string(word)); err != nil || numbers[i] < 0 || i != 1 && numbers[i] > sparse.MaxDim {
			return h, false
		}
	}
	flags := numbers[2]
	h = metisHeader{numbers[0], numbers[1], flags/100 + flags/10%10*numbers[3], flags%10 == 1}
	return h, flags <= 111 && flags/10%10 <= 1 && flags%10 <= 1
}

// mayBeMETIS reports whether a text has a METIS header, and about a line for each vertex.
func mayBeMETIS(text []byte) bool {
	l := lines{rest: text}
	h, ok := readMETISHeader(&l)
	if !ok || h.vertices < 2 {
		return false
	}
	body := bytes.TrimRight(l.rest, " \t\r\n")
	return bytes.Count(l.rest, []byte{'\n'})+1 >= h.vertices && bytes.Count(body, []byte{'\n'})-bytes.Count(body, []byte{'%'}) < h.vertices
}

func (r reader) metis(text []byte) (*sparse.Matrix, error) {
	l := lines{rest: text}
	h, ok := readMETISHeader(&l)
	if !ok {
		return nil, fault(l.number, "a METIS graph starts with its numbers of vertices and edges, and perhaps its flags")
	}
	var t sparse.Triplets
	var numbers []float64
	vertex := 0
	for line, more := l.next(); more && r.Err() == nil; line, more = l.next() {
		if len(line) > 0 && line[0] == '%' || len(line) == 0 && vertex >= h.vertices {
			continue
		}
		numbers = numbers[:0]
		for word := range bytes.FieldsSeq(line) {
			v, ok := parseNumber(word)
			if numbers = append(numbers, v); !ok {
				return nil, notANumber(l.number, word)
			}
		}
		if err := h.addNeighbours(&t, l.number, vertex, numbers); err != nil {
			return nil, err
		}
		vertex++
	}
	// The last vertex's line may be empty and have no end.
	if vertex+1 < h.vertices || len(t.Val) != 2*h.edges {
		if err := r.Err(); err != nil {
			return nil, err
		}
		return nil, fault(0, "the header promises %d vertices and %d edges, but the file has %d and %.1f; is it cut short?", h.vertices, h.edges, vertex, float64(len(t.Val))/2)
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
	return m, err
}

func (h metisHeader) addNeighbours(t *sparse.Triplets, line, vertex int, numbers []float64) error {
	step := 1
	if h.weighted {
		step = 2
	}
	if vertex >= h.vertices || len(numbers) < h.leading || (len(numbers)-h.leading)%step != 0 {
		return fault(line, "the line does not fit the header's %d vertices and its flags", h.vertices)
	}
	for at := h.leading; at < len(numbers); at += step {
		j, weight := numbers[at], 1.0
		if h.weighted {
			weight = numbers[at+1]
		}
		if j < 1 || j > float64(h.vertices) || j != float64(int(j)) || int(j) == vertex+1 {
			return fault(line, "the neighbour %v is not another vertex from 1 to %d", j, h.vertices)
		}
		t.Add(vertex, int(j)-1, weight)
	}
	return nil
}
