package matio

import (
	"regexp"
	"slices"
	"strings"

	"github.com/eigenwalk/eigenwalk/internal/sparse"
)

var (
	saysUndirected = regexp.MustCompile(`(?m)(^[#%\s]*|\b(is|are)\s+|:\s*)(an\s+)?undirected\b`)
	saysOtherwise  = regexp.MustCompile(`\bdirected\b|\bundirected\s*[:=?]\s*(false|no|0)\b`)
)

// directionColumn returns the column, if any, that says which edges are undirected: Gephi's Type.
func (t *table) directionColumn() []int {
	for _, c := range where(t.header, headings("type direction").has) {
		says := func(row sampled) bool { return headings("directed undirected").has(row.field(c)) }
		if slices.ContainsFunc(t.rows, says) {
			return []int{c}
		}
	}
	return nil
}

// adjacency returns the matrix of the edges, with the undirected ones both ways. If there are
// directions, they are the third column of names.
func (c *columns) adjacency(edges *sparse.Triplets, names Label, directions bool) (
	m *sparse.Matrix, mirrored bool, err error,
) {
	undirected, err := c.marked(directions)
	if err != nil {
		return nil, false, err
	}
	mirrored = mirror(edges, undirected)
	m, err = c.compress(edges, names.len(), names.len())
	if err != nil || !c.mayLackReverses(directions) {
		return m, mirrored, err
	}
	return c.complete(m, names)
}

// marked returns the test for a row that a column of directions, or KONECT's banner, calls undirected.
func (c *columns) marked(directions bool) (undirected func(row int) bool, err error) {
	if directions {
		truths, err := c.truths(2, headings("directed undirected"))
		return func(row int) bool { return truths[row] }, err
	}
	all := c.konectKind() == "sym" || c.konectKind() == "bip"
	return func(int) bool { return all }, nil
}

// mayLackReverses reports whether only the comments speak of undirected edges.
func (t *table) mayLackReverses(directions bool) bool {
	return !directions && t.konectKind() == "" && strings.Contains(t.remarks, "undirected")
}

// wantsReverses reports whether such comments ask for the reverses that an asymmetric list lacks.
func (t *table) wantsReverses() (bool, error) {
	if saysUndirected.MatchString(t.remarks) && !saysOtherwise.MatchString(t.remarks) {
		return true, nil
	}
	if t.Format == Edges {
		return false, nil
	}
	return false, doubt(0, `the comments leave open whether the edges are undirected or go only as listed; `+
		`a comment "# undirected" alone says the first, and naming the format the second`).
		settledBy("Format", "edges")
}

// mirror adds the reverse of each undirected edge but a loop, and reports whether it added any.
// Each row is an edge of its own, so 1 2 and 2 1 add.
func mirror(edges *sparse.Triplets, undirected func(row int) bool) bool {
	rows := len(edges.Row)
	for row := range rows {
		if i, j := int(edges.Row[row]), int(edges.Col[row]); i != j && undirected(row) {
			edges.Add(j, i, edges.Val[row])
		}
	}
	return len(edges.Row) > rows
}

// complete fills in the missing reverses of a graph whose comments call it undirected. Such files
// list an edge once, or once each way.
func (t *table) complete(m *sparse.Matrix, names Label) (whole *sparse.Matrix, mirrored bool, err error) {
	if err := t.Fits("the reverse edges", m.PairingBytes()); err != nil {
		return nil, false, err
	}
	pair := m.Pair(t.Pool, nil)
	if err := t.Err(); err != nil {
		return nil, false, err
	}
	if slices.Equal(pair.Val, pair.Back) {
		return m, false, nil
	}
	if wanted, err := t.wantsReverses(); !wanted {
		return m, false, err
	}
	for i := range pair.Rows {
		for at := pair.Ptr[i]; at < pair.Ptr[i+1]; at++ {
			forth, back := pair.Val[at], pair.Back[at]
			if forth == 0 {
				pair.Val[at] = back
			} else if back != 0 && back != forth {
				return nil, false, fault(0, "a comment calls the graph undirected, but the edge from %s to %s "+
					"weighs %v, and its reverse %v; mend the weights, or delete the comment",
					shown(names.At(i)), shown(names.At(int(pair.Idx[at]))), forth, back)
			}
		}
	}
	return pair.WithoutZeros(t.Pool), true, nil
}
