package matio

import (
	"bytes"
	"hash/maphash"
	"slices"
	"strconv"

	"github.com/eigenwalk/eigenwalk/internal/sparse"
)

// edgeStream is a list of edges whose layout the first window has shown.
type edgeStream struct {
	file                    streamFile
	layout                  table
	ends, weight, direction []int // columns

	// What the survey finds.
	mark     byte
	numbers  numbering
	reversed bool // the comments ask for reverses, and the list has none
}

func (s *Stream) openEdges(r reader, head []byte) error {
	if r.Format == "" && (declaresTra(head) || r.leaveLayoutOpen() && prismCounts.Match(head)) {
		return noStream("a .tra file")
	}
	if r.leaveLayoutOpen() {
		if err := s.file.refuseMETIS(r, head); err != nil {
			return err
		}
	}
	t, err := r.layOut(head)
	if err != nil {
		return err
	}
	format, err := t.format()
	if err != nil {
		return err
	}
	if format != Edges {
		return noStream("the format %s", format)
	}
	if t.konectKind() == "bip" {
		return noStream("a bipartite list, whose columns count apart,")
	}
	e := &edgeStream{file: s.file, layout: *t, direction: t.directionColumn()}
	if e.ends, e.weight, err = t.edgeColumns(); err != nil {
		return err
	}
	s.Format = Edges
	s.survey = func(r reader) error { return e.survey(r, s) }
	s.entries = e.entries
	return nil
}

// refuseMETIS is mayBeMETIS for a stream.
func (f streamFile) refuseMETIS(r reader, head []byte) error {
	l := lines{rest: head}
	h, ok := readMETISHeader(&l)
	if !ok {
		return nil
	}
	var count lineCount
	err := f.eachWindow(r, l.number, func(_ reader, l lines) error {
		count.add(l.rest)
		if count.sure >= h.vertices {
			return errEnough
		}
		return nil
	})
	if err == nil && count.suits(h) {
		return noStream("what may be a METIS graph")
	}
	return err
}

// eachWindow passes visit the table with each window in turn as its body.
func (e *edgeStream) eachWindow(r reader, visit func(*table) error) error {
	return e.file.eachWindow(r, e.layout.body.number, func(r reader, l lines) error {
		t := e.layout
		t.reader = r
		t.body = l
		t.quoted = bytes.IndexByte(l.rest, '"') >= 0
		return visit(&t)
	})
}

// decimalMark is table.decimalMark for a stream.
func (e *edgeStream) decimalMark(r reader) (byte, error) {
	if len(e.weight) == 0 || r.Decimal != "" {
		return e.layout.decimalMark(nil)
	}
	var search markSearch
	first := true // which mostly settles it, and so is read even if it has no comma
	err := e.eachWindow(r, func(t *table) (err error) {
		if first || t.mayHaveDecimalCommas() {
			err = search.scan(t, e.weight)
		}
		first = false
		if search.mark != 0 {
			return errEnough
		}
		return err
	})
	if err != nil {
		return 0, err
	}
	return search.result()
}

// parse returns a window's columns, and the numbers that name each edge's source and target.
func (e *edgeStream) parse(t *table) (c *columns, ids [2][]int, err error) {
	c, err = t.readWith(e.mark, slices.Concat(e.ends, e.direction), e.weight, 0)
	if err != nil {
		return nil, ids, err
	}
	for k := range ids {
		ids[k] = make([]int, 0, c.rows())
		for _, b := range c.batches {
			for _, key := range b.keys[k] {
				id, err := t.idOf(b, key)
				if err != nil {
					return nil, ids, err
				}
				ids[k] = append(ids[k], id)
			}
		}
	}
	return c, ids, nil
}

// idOf returns the whole number that a batch's key stands for.
func (t *table) idOf(b *batch, key int64) (int, error) {
	if key < 0 {
		name := b.texts[^key]
		id, whole := t.wholeName(name)
		if !whole {
			return 0, noStream("a list with the name %s, on line %d,", shown(name), t.lineOf(name))
		}
		key = id
	}
	if int64(int(key)) != key {
		return 0, noStream("a list with a number of more than %d bits", strconv.IntSize)
	}
	return int(key), nil
}

// survey numbers the vertices, and makes the checks that need all rows.
func (e *edgeStream) survey(r reader, s *Stream) (err error) {
	if e.mark, err = e.decimalMark(r); err != nil {
		return err
	}
	var seen idSet
	pairing := reverseCheck{seed: maphash.MakeSeed()}
	unsure := e.layout.mayLackReverses(len(e.direction) > 0)
	rows := 0
	marked := false // some edge has a reverse by its direction, or by KONECT's banner
	err = e.eachWindow(r, func(t *table) error {
		c, ids, err := e.parse(t)
		if err != nil {
			return err
		}
		rows += c.rows()
		seen.add(ids[0])
		seen.add(ids[1])
		if unsure {
			pairing.add(ids, c.weights(e.weight))
		}
		undirected, err := c.marked(len(e.direction) > 0)
		if err != nil {
			return err
		}
		for row := 0; row < c.rows() && !marked; row++ {
			marked = ids[0][row] != ids[1][row] && undirected(row)
		}
		return r.Fits("the vertices' numbers", seen.bytes())
	})
	if err != nil {
		return err
	}
	if rows == 0 {
		return fault(0, "the file has no rows")
	}
	if err := r.Fits("the vertices' numbers", seen.bytes()+numberingBytes*float64(seen.most())); err != nil {
		return err
	}
	e.numbers = newNumbering(seen.sorted())
	names := Label{Name: "name", Numbers: e.numbers.ids}
	if err := e.layout.checkCounts(rows, names); err != nil {
		return err
	}
	if unsure && pairing.imbalance != 0 {
		if e.reversed, err = e.layout.wantsReverses(); err != nil {
			return err
		}
		if e.reversed && pairing.both() { // only the whole graph shows which reverses are missing
			return noStream("an undirected list that has neither every edge both ways, nor its ends in one order,")
		}
	}
	s.Vertices = names.len()
	s.Listed = int64(rows)
	s.Names = &names
	s.Reading = e.layout.edgeReading(e.ends, e.weight, e.direction)
	s.Reading.Mirrored = marked || e.reversed
	return sparse.CheckDims(s.Vertices, s.Vertices)
}

func (e *edgeStream) entries(r reader, add func(*sparse.Triplets) error) error {
	return e.eachWindow(r, func(t *table) error {
		c, ids, err := e.parse(t)
		if err != nil {
			return err
		}
		edges := sparse.Triplets{Row: e.numbers.of(ids[0]), Col: e.numbers.of(ids[1]), Val: c.weights(e.weight)}
		if slices.Contains(edges.Row, unnumbered) || slices.Contains(edges.Col, unnumbered) {
			return fault(0, "the file changed while it was read")
		}
		undirected, err := c.marked(len(e.direction) > 0)
		if err != nil {
			return err
		}
		mirror(&edges, func(row int) bool { return e.reversed || undirected(row) })
		return add(&edges)
	})
}

// reverseCheck tells whether a list has every edge both ways, without holding it.
type reverseCheck struct {
	triangles
	seed      maphash.Seed
	imbalance uint64 // the sum of the edges' hashes, less that of their reverses'
}

func (c *reverseCheck) add(ids [2][]int, weights []float64) {
	type edge struct {
		from, to int
		weight   float64
	}
	for row, w := range weights {
		i, j := ids[0][row], ids[1][row]
		if w != 0 {
			c.note(i, j)
			c.imbalance += maphash.Comparable(c.seed, edge{i, j, w}) - maphash.Comparable(c.seed, edge{j, i, w})
		}
	}
}
