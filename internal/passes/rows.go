package passes

import (
	"cmp"

	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/store"
)

// writeRows writes the rows of m that the part owns, in the order of the whole graph.
func (p *part) writeRows(w *store.Writer, m dense.Matrix) {
	w.Rows(len(p.owned), m.Cols, func(at int) []float64 { return m.Row(int(p.owned[at])) })
}

// eachRow visits what writeRows wrote, with each row's vertex, until visit returns false.
func (p *part) eachRow(r *store.Reader, cols int, visit func(v int, row []float64) bool) {
	rows := store.Rows{Reader: r, Cols: cols}
	for _, v := range p.owned {
		if row := rows.Next(); row == nil || !visit(int(v), row) {
			return
		}
	}
}

// merge passes the rows of all parts' objects in the order of the vertices, a band at a time, with their parts.
func (s *state) merge(from *store.Client, k kind, pass, cols int, visit func([]int32, dense.Matrix) error) (err error) {
	rows := from.Merge(s.Scale.Parts, cols, func(p int) string { return k.name(pass, p) })
	defer rows.Close()
	list := from.Open(owners.name(s.CutIn, 0))
	var parts []int32
	for done := 0; done < s.N && err == nil; done += len(parts) {
		parts = store.Read(list, nil, parts)
		if list.Err() != nil {
			break
		}
		var band dense.Matrix
		band, err = rows.Take(parts)
		if err == nil {
			err = visit(parts, band)
		}
	}
	return cmp.Or(list.Close(), err)
}
