package matio

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/eigenwalk/eigenwalk/mdp"
)

// Moving AI maps have ground and swamp, and then trees, water and space outside. Plain maps have
// '#' and '.', and may mark hallways, the start and the goal.
const (
	freeCells = ".GSH"
	wallCells = "#@OTW"
)

// gridCellBytes is the memory of a free cell of a Grid.
const gridCellBytes = 9

func (r reader) grid(text []byte) (*mdp.Grid, error) {
	l := lines{rest: text}
	line, ok := l.content("")
	stated := map[string]int{}
	for header := bytes.HasPrefix(bytes.ToLower(line), []byte("type")); header; line, ok = l.content("") {
		switch words := strings.Fields(strings.ToLower(string(line))); {
		case !ok:
			return nil, fault(l.number, "the file ends before the line \"map\"")
		case len(words) == 1 && words[0] == "map":
			header = false
		case len(words) != 2:
			return nil, fault(l.number, "%s is not a header line like \"height 32\"", shown(line))
		case words[0] == "height" || words[0] == "width":
			size, err := strconv.Atoi(words[1])
			stated[words[0]] = size
			if err != nil {
				return nil, fault(l.number, "the %s %s is not a whole number", words[0], shown(words[1]))
			}
		}
	}
	var rows [][]byte
	for ; ok; line, ok = l.content("") {
		at := bytes.IndexFunc(line, func(c rune) bool { return !strings.ContainsRune(freeCells+wallCells, c) })
		if at >= 0 {
			return nil, fault(l.number, "column %d has %s, but a map has %s for free cells and %s for walls",
				at+1, shown(line[at:at+1]), freeCells, wallCells)
		}
		if _, known := stated["width"]; !known {
			stated["width"] = len(line)
		}
		if len(line) != stated["width"] {
			return nil, fault(l.number, "the row has %d cells, but the map is %d wide", len(line), stated["width"])
		}
		rows = append(rows, line)
	}
	if height, known := stated["height"]; known && height != len(rows) {
		return nil, fault(l.number, "the header promises %d rows, but the map has %d; is it cut short?",
			height, len(rows))
	}
	if err := r.Fits("the map", gridCellBytes*float64(len(rows))*float64(stated["width"])); err != nil {
		return nil, err
	}
	return mdp.NewGrid(len(rows), stated["width"],
		func(row, col int) bool { return strings.IndexByte(freeCells, rows[row][col]) >= 0 })
}
