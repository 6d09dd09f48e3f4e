package matio

import (
	"cmp"
	"context"
	"encoding/csv"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/internal/atomicfile"
	"github.com/eigenwalk/eigenwalk/internal/cell"
	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/npy"
)

// sheet is a result with a row for each vertex, ready for any output format.
type sheet struct {
	name     string       // of the main array
	values   dense.Matrix // the main array
	flat     bool         // it is a vector
	whole    bool         // it holds integers
	headings []string     // of its columns in a table; by default the name, numbered
	labels   Labels
	details  []npy.Named // what only .npz has room for

	// bands, if set, passes the main array's rows in order, and values has only their shape.
	bands func(visit func(dense.Matrix) error) error
}

// eachBand passes visit the main array, in bands of rows that together have its shape.
func (s sheet) eachBand(visit func(dense.Matrix) error) error {
	if s.bands == nil {
		return visit(s.values)
	}
	rows := 0
	misfit := &eigenwalk.ArgumentError{
		Name:    "the bands of " + s.name,
		Problem: fmt.Sprintf("do not make up %d rows of %d columns", s.values.Rows, s.values.Cols),
	}
	err := s.bands(func(band dense.Matrix) error {
		rows += band.Rows
		if band.Cols != s.values.Cols || rows > s.values.Rows {
			return misfit
		}
		return visit(band)
	})
	if err == nil && rows < s.values.Rows {
		return misfit
	}
	return err
}

// eachRow passes visit the main array's rows in order.
func (s sheet) eachRow(visit func(i int, row []float64) error) error {
	first := 0
	return s.eachBand(func(band dense.Matrix) (err error) {
		for i := 0; i < band.Rows && err == nil; i++ {
			err = visit(first+i, band.Row(i))
		}
		first += band.Rows
		return err
	})
}

var writers = map[string]func(sheet, io.Writer) error{
	".npz": sheet.writeArchive, ".npy": sheet.writeArray, ".csv": sheet.writeCSV, ".mtx": sheet.writeMarket,
}

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

// CheckOutput reports, before any work is done, whether a result can be saved at path.
func CheckOutput(path string) error {
	if err := checkExtension(path); err != nil {
		return err
	}
	return atomicfile.Check(path)
}

func checkExtension(path string) error {
	if writers[extension(path)] == nil {
		return &eigenwalk.ArgumentError{Name: "the output " + path, Problem: "must end in .npz, .npy, .csv or .mtx"}
	}
	return nil
}

func (s sheet) save(ctx context.Context, path string) error {
	if err := checkExtension(path); err != nil {
		return err
	}
	taken := []string{s.name, "labels"}
	for _, d := range s.details {
		taken = append(taken, d.Name)
	}
	for _, l := range s.labels {
		if l.len() != s.values.Rows || l.Text != nil && l.Numbers != nil || l.Name == "" ||
			slices.Contains(taken, l.Name) {
			return badLabel(l, s.values.Rows)
		}
		taken = append(taken, l.Name)
	}
	return atomicfile.Write(ctx, path, func(w io.Writer) error { return writers[extension(path)](s, w) })
}

func badLabel(l Label, rows int) error {
	problem := fmt.Sprintf("needs a name of its own, and either text or numbers for all %d rows", rows)
	return &eigenwalk.ArgumentError{Name: "the label " + shown(l.Name), Problem: problem}
}

func floatArray(m dense.Matrix) npy.Array {
	if m.Stride != m.Cols {
		m = m.N().Clone()
	}
	return npy.Floats(m.Data[:m.Rows*m.Cols], m.Rows, m.Cols)
}

func (s sheet) array() npy.Array {
	encode := func(band dense.Matrix) npy.Array {
		if s.whole {
			return npy.Ints(band.Data)
		}
		return floatArray(band)
	}
	a := encode(dense.Matrix{})
	a.Shape = []int{s.values.Rows, s.values.Cols}
	a.Pieces = func(w io.Writer) error {
		return s.eachBand(func(band dense.Matrix) error {
			_, err := w.Write(encode(band).Data)
			return err
		})
	}
	if s.flat {
		a.Shape = a.Shape[:1]
	}
	return a
}

func (s sheet) writeArray(w io.Writer) error { return s.array().Write(w) }

func (s sheet) writeArchive(w io.Writer) error {
	arrays := append([]npy.Named{{Name: s.name, Array: s.array()}}, s.details...)
	var names []string
	for _, l := range s.labels {
		arrays = append(arrays, npy.Named{Name: l.Name, Array: l.array()})
		names = append(names, l.Name)
	}
	if names != nil {
		arrays = append(arrays, npy.Named{Name: "labels", Array: npy.Strings(names, len(names))})
	}
	return npy.WriteArchive(w, arrays...)
}

func (s sheet) format(v float64) string {
	if s.whole {
		return strconv.Itoa(int(v))
	}
	return strconv.FormatFloat(v, 'g', -1, 64)
}

func (s sheet) heading(column int) string {
	switch {
	case s.headings != nil:
		return s.headings[column]
	case s.flat:
		return s.name
	}
	return fmt.Sprint(s.name, "_", column)
}

func (s sheet) writeCSV(w io.Writer) error {
	labels := s.labels
	if len(labels) == 0 {
		labels = Labels{Computed("vertex", s.values.Rows, func(i int) int { return i })}
	}
	out := csv.NewWriter(w)
	var record []string
	for _, l := range labels {
		record = append(record, cell.Inert(l.Name))
	}
	for c := range s.values.Cols {
		record = append(record, cell.Inert(s.heading(c)))
	}
	if err := out.Write(record); err != nil {
		return err
	}
	err := s.eachRow(func(i int, row []float64) error {
		record = record[:0]
		for _, l := range labels {
			record = append(record, cell.Inert(l.At(i)))
		}
		for _, v := range row {
			record = append(record, s.format(v))
		}
		return out.Write(record)
	})
	out.Flush()
	return cmp.Or(err, out.Error())
}

func (s sheet) writeMarket(w io.Writer) error {
	field := "real"
	if s.whole {
		field = "integer"
	}
	_, err := fmt.Fprintf(w, "%%%%MatrixMarket matrix array %s general\n%d %d\n", field, s.values.Rows, s.values.Cols)
	for c := 0; c < s.values.Cols && err == nil; c++ {
		err = s.eachRow(func(_ int, row []float64) error {
			_, err := io.WriteString(w, s.format(row[c])+"\n")
			return err
		})
	}
	return err
}
