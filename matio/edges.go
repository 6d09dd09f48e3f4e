package matio

import (
	"regexp"
	"slices"

	"github.com/eigenwalk/eigenwalk/internal/sparse"
)

var (
	// KONECT's first line gives the kind of graph. Its second may count the edges, and the vertices
	// in each column.
	konectBanner = regexp.MustCompile(`(?m)^%\s*(sym|asym|bip)\b`)
	konectCounts = regexp.MustCompile(`(?m)^%\s*(?:sym|asym|bip)\b.*\n%[ \t]*(\d+)(?:[ \t]+(\d+)[ \t]+(\d+))?\s*$`)
	snapCount    = regexp.MustCompile(`(?m)^#\s*nodes:\s*\d+\s+edges:\s*(\d+)`)
)

// konectKind returns sym, asym or bip, or "" if the file is not KONECT's.
func (t *table) konectKind() string {
	if match := konectBanner.FindStringSubmatch(t.remarks); match != nil {
		return match[1]
	}
	return ""
}

// edgeColumns returns the columns of the source and the target, and that of any weight.
func (t *table) edgeColumns() (ends, weight []int, err error) {
	if t.Columns != nil {
		chosen, err := t.chosenColumns(2, 3)
		if err != nil {
			return nil, nil, err
		}
		return chosen[:2], found(chosen[2]), t.checkNotPoints(chosen[:2])
	}
	if ends, err = t.endColumns(); err != nil {
		return nil, nil, err
	}
	weight, err = t.weightColumn(ends)
	return ends, weight, err
}

// endColumns goes by the headings, or else takes the first two columns if nothing speaks against it.
func (t *table) endColumns() ([]int, error) {
	source, target := sourceRole.in(t.header), targetRole.in(t.header)
	if source >= 0 && target >= 0 {
		return []int{source, target}, nil
	}
	first := 0
	if t.header != nil && t.header[0] == "" {
		first = 1
	}
	if t.width < first+2 {
		return nil, fault(t.rows[0].after.number,
			"the file has one column, but an edge needs two, parted by spaces, tabs, commas or semicolons")
	}
	ends := []int{first, first + 1}
	otherRoles := slices.Concat(weightRole, timeRole, rewardRole, episodeRole)
	misplaced := sourceRole.has(t.heading(first+1)) || targetRole.has(t.heading(first))
	for _, c := range ends {
		misplaced = misplaced || len(t.heading(c)) > 1 && otherRoles.has(t.heading(c))
	}
	if err := t.checkNotPoints(ends); err != nil || !misplaced {
		return ends, err
	}
	return nil, doubt(0, "the headings %q do not show the source and the target", t.header).
		settledBy("Columns", "SOURCE,TARGET[,WEIGHT]")
}

// checkNotPoints refuses fractions as the names of vertices, unless the table is said to hold edges.
func (t *table) checkNotPoints(ends []int) error {
	for _, c := range ends {
		if t.Format == "" && !isKnownHeader(t.header) && t.numeric[c] && t.holdsFractions(c) {
			return doubt(0, "the fractions in column %d could be coordinates or the names of vertices", c+1).
				settledBy("Format", "points", "edges")
		}
	}
	return nil
}

// weightColumn returns the column with a weight's heading, or else the only other one of numbers.
func (t *table) weightColumn(ends []int) ([]int, error) {
	others := slices.DeleteFunc(span(0, t.width), func(c int) bool {
		return slices.Contains(ends, c) || c == 0 && t.header != nil && t.header[0] == ""
	})
	if t.header == nil {
		return t.unheadedWeight(others)
	}
	if c := headings("weight weights").in(t.header); slices.Contains(others, c) {
		return []int{c}, nil
	}
	candidates := slices.DeleteFunc(slices.Clone(others), func(c int) bool { return !weightRole.has(t.heading(c)) })
	if len(candidates) == 0 {
		candidates = slices.DeleteFunc(others, func(c int) bool { return !t.numeric[c] || timeRole.has(t.heading(c)) })
	}
	logRoles := slices.Concat(actionRole, rewardRole, episodeRole, doneRole, truncatedRole)
	switch {
	case len(candidates) > 1:
		return nil, doubt(0, "several of the columns %q could be the weight", t.header).
			settledBy("Columns", "SOURCE,TARGET[,WEIGHT]")
	case len(candidates) == 1 && logRoles.has(t.heading(candidates[0])):
		return nil, weightOr("part of a log", ends, candidates[0])
	}
	return candidates, nil
}

// unheadedWeight returns the third column, if it is the only one that can be a weight.
func (t *table) unheadedWeight(others []int) ([]int, error) {
	const third = 2
	ends := span(0, third)
	switch {
	case len(others) == 0 || t.rows[0].field(third) == "{}": // NetworkX's edge with no attributes
		return nil, nil
	case t.konectKind() != "":
	case !t.numeric[third]:
		return nil, doubt(t.rows[0].after.number, "the third column is not a weight: "+
			"these could be edges with labels, or transitions that lack a header").settledBy("Columns", "1,2")
	case t.holdsTimes(third):
		return nil, weightOr("Unix times", ends, third)
	case slices.ContainsFunc(others[1:], func(c int) bool { return t.numeric[c] && !t.holdsTimes(c) }):
		return nil, weightOr("something else, since more numbers follow", ends, third)
	}
	return []int{third}, nil
}

func weightOr(other string, ends []int, column int) error {
	return doubt(0, "column %d could be weights or %s", column+1, other).
		settledBy("Columns", numberList(ends), numberList(append(slices.Clone(ends), column)))
}

// holdsTimes reports whether every sampled number could be a Unix time from 1990 to 2040.
func (t *table) holdsTimes(column int) bool {
	return !t.holds(column, func(seconds float64) bool { return seconds < 6.3e8 || seconds > 2.2e9 })
}

func (t *table) edges() (*Input, error) {
	chosen, weight, err := t.edgeColumns()
	if err != nil {
		return nil, err
	}
	direction := t.directionColumn()
	rowBytes := entryBytes
	if len(direction) > 0 || t.konectKind() == "sym" || t.konectKind() == "bip" {
		rowBytes += 2 * entryBytes // the list is copied to make room for the reverses
	}
	c, err := t.read(slices.Concat(chosen, direction), weight, rowBytes)
	if err != nil {
		return nil, err
	}
	names, ends, err := c.number(0, 1)
	if err != nil {
		return nil, err
	}
	if err := t.checkNames(names); err != nil {
		return nil, err
	}
	if t.konectKind() == "bip" {
		if names, ends, err = c.numberSides(); err != nil {
			return nil, err
		}
	}
	if err := t.checkCounts(c.rows(), names); err != nil {
		return nil, err
	}
	names.Name = "name"
	triplets := sparse.Triplets{Row: ends[0], Col: ends[1], Val: c.weights(weight)}
	m, mirrored, err := c.adjacency(&triplets, names, len(direction) > 0)
	in, err := matrixInput(Edges)(m, err)
	if err != nil {
		return nil, err
	}
	in.Names = &names
	in.Reading = t.edgeReading(chosen, weight, direction)
	in.Reading.Mirrored = mirrored
	return in, nil
}

func (t *table) edgeReading(ends, weight, direction []int) Reading {
	return t.reading(part{"source", ends[:1]}, part{"target", ends[1:]}, part{"weight", weight},
		part{"direction", direction})
}

// weights returns each edge's weight: 1 if there is no such column.
func (c *columns) weights(column []int) []float64 {
	if len(column) > 0 {
		return c.numbers(0)
	}
	return slices.Repeat([]float64{1}, c.rows())
}

// numberSides numbers a bipartite graph, whose two columns count apart.
func (c *columns) numberSides() (names Label, ends [][]int32, err error) {
	for k, side := range []string{"left ", "right "} {
		label, numbered, err := c.number(k)
		if err != nil {
			return names, nil, err
		}
		for row := range numbered[0] {
			numbered[0][row] += int32(len(names.Text))
		}
		for i := range label.len() {
			names.Text = append(names.Text, side+label.At(i))
		}
		ends = append(ends, numbered[0])
	}
	return names, ends, nil
}

// checkCounts refuses a list that belies the counts in its comments, or whose first row may be the
// counts of its vertices and edges.
func (t *table) checkCounts(rows int, names Label) error {
	count := func(digits string) int {
		n, _ := wholeNumber(digits)
		return int(n)
	}
	belied := func(what string, promised, has int) error {
		if t.Format == Edges {
			return nil
		}
		return doubt(0, "a comment promises %d %s, but the file has %d: "+
			"it could be damaged, or the comment out of date", promised, what, has).settledBy("Format", "edges")
	}
	// SNAP counts some undirected edges once and lists them twice, so only a shortfall tells.
	if match := snapCount.FindStringSubmatch(t.remarks); match != nil && rows < count(match[1]) {
		return belied("edges", count(match[1]), rows)
	}
	if match := konectCounts.FindStringSubmatch(t.remarks); match != nil {
		vertices := max(count(match[2]), count(match[3]))
		if t.konectKind() == "bip" {
			vertices = count(match[2]) + count(match[3])
		}
		if rows != count(match[1]) {
			return belied("edges", count(match[1]), rows)
		}
		if vertices > 0 && names.len() > vertices {
			return belied("vertices", vertices, names.len())
		}
	}
	top, ids := t.rows[0], names.Numbers
	if t.Header != nil || t.header != nil || len(ids) <= 4 {
		return nil
	}
	vertices, edges := count(top.fields[0]), count(top.fields[len(top.fields)-1])
	if edges == rows-1 && edges > vertices && ids[len(ids)-2] <= vertices && ids[len(ids)-1] == edges {
		return doubt(top.after.number, "%q could be the counts of vertices and edges, or an edge", top.fields).
			settledBy("Header", "true", "false")
	}
	return nil
}
