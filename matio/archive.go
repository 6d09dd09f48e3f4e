package matio

import (
	"context"
	"fmt"
	"io"
	"math"
	"os"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/job"
	"github.com/eigenwalk/eigenwalk/internal/npy"
)

// formatVersion is the version of the .npz files that load back. Every release reads every
// earlier version.
const formatVersion = 1

// anyLength stands for a side of an array that may have any length.
const anyLength = -1

func stamp(content string) []npy.Named {
	return []npy.Named{integer("format_version", formatVersion), word("content", content)}
}

// archive reads the arrays of a .npz file. It keeps its first error, and then returns zeros.
type archive struct {
	arrays map[string]npy.Array
	rows   int      // of the main array, which every label must match
	job    *job.Job // nil for a short run of values, whose memory is not declared
	err    error
}

// load reads a saved file that must have the given content, and decodes it.
func load[T any](ctx context.Context, path, content string, decode func(*archive) *T) (*T, Labels, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, nil, err
	}
	j := job.New(ctx, eigenwalk.Settings{})
	defer j.End()
	result, labels, err := unpack(j, io.NewSectionReader(f, 0, info.Size()), content, decode)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", path, err)
	}
	return result, labels, nil
}

func unpack[T any](j *job.Job, r *io.SectionReader, content string, decode func(*archive) *T) (*T, Labels, error) {
	a := &archive{job: j}
	a.arrays, a.err = npy.ReadArchive(j, r, r.Size())
	a.checkStamp(content)
	result := decode(a)
	labels := a.labels()
	if a.err != nil {
		return nil, nil, a.err
	}
	return result, labels, nil
}

func (a *archive) checkStamp(content string) {
	if !a.has("content") || a.word("content") != content {
		a.fail("it does not hold a saved %s", content)
	}
	if version := a.number("format_version"); version > formatVersion {
		a.fail("it has format version %v, and this release reads up to %d; upgrade eigenwalk", version, formatVersion)
	}
}

// peek reads the arrays of a .npz file that are wanted whole. Of the others it reads only the
// headers, and returns them by name.
func peek(j *job.Job, f *os.File, size int64, whole func(name string) bool) (*archive, map[string]npy.Member) {
	a := &archive{job: j, arrays: map[string]npy.Array{}}
	var members []npy.Member
	members, a.err = npy.Members(f, size)
	unread := map[string]npy.Member{}
	for _, m := range members {
		if whole(m.Name) {
			a.arrays[m.Name], a.err = m.Read(j)
		} else if values, err := m.Open(); err == nil {
			a.arrays[m.Name] = values.Array
			unread[m.Name] = m
		} else {
			a.err = err
		}
		if a.err != nil {
			break
		}
	}
	return a, unread
}

func (a *archive) fail(format string, args ...any) {
	if a.err == nil {
		a.err = fault(0, format, args...)
	}
}

// reserve declares memory, and reports whether all is still well.
func (a *archive) reserve(bytes float64) bool {
	if a.err == nil && a.job != nil {
		a.err = a.job.Reserve("the arrays", bytes)
	}
	return a.err == nil
}

func (a *archive) has(name string) bool { return a.arrays[name].Type != "" }

func (a *archive) checkShape(name string, shape ...int) {
	array := a.arrays[name]
	fits := len(array.Shape) == len(shape)
	for i := 0; fits && i < len(shape); i++ {
		fits = shape[i] == anyLength || shape[i] == array.Shape[i]
	}
	if !fits {
		a.fail("the array %s has shape %v, which does not fit the others", name, array.Shape)
	}
}

// floats returns an array that must have the given shape.
func (a *archive) floats(name string, shape ...int) []float64 {
	array := a.arrays[name]
	if !a.reserve(array.NumbersBytes()) {
		return nil
	}
	x, err := array.Numbers()
	if err != nil {
		a.fail("%s: %v", name, err)
	}
	a.checkShape(name, shape...)
	if a.err != nil {
		return nil
	}
	return x
}

func (a *archive) matrix(name string, rows, cols int) dense.Matrix {
	x := a.floats(name, rows, cols)
	if a.err == nil {
		return dense.Over(a.arrays[name].Shape[0], a.arrays[name].Shape[1], x)
	}
	return dense.Matrix{}
}

// vectors returns the main array of a basis.
func (a *archive) vectors() dense.Matrix {
	m := a.matrix("vectors", anyLength, anyLength)
	a.rows = m.Rows
	if len(m.Data) == 0 {
		a.fail("it has no vectors")
	}
	return m
}

func (a *archive) ints(name string, shape ...int) []int {
	x := a.floats(name, shape...)
	if !a.reserve(8 * float64(len(x))) {
		return nil
	}
	whole := make([]int, len(x))
	for i, v := range x {
		whole[i] = int(v)
		if v != math.Trunc(v) || math.Abs(v) > 1<<53 {
			a.fail("the array %s has %v, which is not a whole number", name, v)
		}
	}
	return whole
}

func (a *archive) number(name string) float64 { return append(a.floats(name), 0)[0] }

func (a *archive) word(name string) string {
	texts := a.arrays[name].Texts()
	if len(texts) != 1 {
		a.fail("the text %s is missing", name)
		return ""
	}
	return texts[0]
}

func (a *archive) labels() (labels Labels) {
	for _, name := range a.arrays["labels"].Texts() {
		l := Label{Name: name, Text: a.arrays[name].Texts()}
		for _, id := range a.arrays[name].Int64s() {
			l.Numbers = append(l.Numbers, int(id))
		}
		if l.len() == 0 {
			l.Numbers = a.ints(name, anyLength)
		}
		if l.len() != a.rows {
			a.fail("the label %s has %d rows, not %d", shown(name), l.len(), a.rows)
		}
		labels = append(labels, l)
	}
	return labels
}
