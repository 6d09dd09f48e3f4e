package matio

import (
	"io"
	"strconv"

	"github.com/eigenwalk/eigenwalk/internal/npy"
)

// Label is a column that says which row of a result is which. It has either text or numbers.
type Label struct {
	Name    string
	Text    []string
	Numbers []int

	rows     int // of a computed label
	computed func(row int) int
}

// Computed returns a label of so many rows whose numbers are never stored, but asked for as they are
// written. Its Numbers are nil.
func Computed(name string, rows int, number func(row int) int) Label {
	return Label{Name: name, rows: rows, computed: number}
}

// Labels are the columns that together name each row.
type Labels []Label

func (l Label) len() int { return len(l.Text) + len(l.Numbers) + l.rows }

func (l Label) number(i int) int {
	if l.computed != nil {
		return l.computed(i)
	}
	return l.Numbers[i]
}

// At returns the label of row i.
func (l Label) At(i int) string {
	if l.Text != nil {
		return l.Text[i]
	}
	return strconv.Itoa(l.number(i))
}

// Select returns the labels of the listed rows; of all, if the list is nil.
func (labels Labels) Select(rows []int) Labels {
	if rows == nil {
		return labels
	}
	selected := make(Labels, len(labels))
	for c, l := range labels {
		selected[c] = Label{Name: l.Name, Text: pick(l.Text, rows), Numbers: pick(l.Numbers, rows)}
		if l.computed != nil {
			selected[c] = Computed(l.Name, len(rows), func(at int) int { return l.computed(rows[at]) })
		}
	}
	return selected
}

func pick[T any](x []T, rows []int) (picked []T) {
	if x != nil {
		picked = make([]T, len(rows))
		for at, i := range rows {
			picked[at] = x[i]
		}
	}
	return picked
}

// array returns the label as a .npz file holds it.
func (l Label) array() npy.Array {
	if l.Text != nil {
		return npy.Strings(l.Text, l.len())
	}
	a := npy.Ints[int](nil, l.len())
	a.Pieces = func(w io.Writer) (err error) {
		const pieceRows = 1 << 16
		piece := make([]int, min(pieceRows, l.len()))
		for first := 0; first < l.len() && err == nil; first += pieceRows {
			piece = piece[:min(pieceRows, l.len()-first)]
			for at := range piece {
				piece[at] = l.number(first + at)
			}
			_, err = w.Write(npy.Ints(piece).Data)
		}
		return err
	}
	return a
}
