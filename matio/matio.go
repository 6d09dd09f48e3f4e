// Package matio reads graphs and matrices from files, and writes results.
//
// [Read] tells a file's format from its content, and undoes gzip and bzip2. Where a file could
// mean two things it refuses, and names the option that settles it. Each Save function takes its
// format from the path's extension, and replaces an earlier file whole or not at all.
package matio

import (
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/csr"
	"github.com/eigenwalk/eigenwalk/internal/job"
	"github.com/eigenwalk/eigenwalk/internal/mem"
	"github.com/eigenwalk/eigenwalk/internal/par"
	"github.com/eigenwalk/eigenwalk/mdp"
)

// Format is a kind of input.
type Format string

// The formats. The last four are tables: text with a row on each line.
const (
	MatrixMarket Format = "mtx"
	NumPy        Format = "numpy" // a dense .npy, or SciPy's save_npz
	METIS        Format = "metis"
	GridMap      Format = "map"
	Tra          Format = "tra" // PRISM's and Storm's transitions
	Edges        Format = "edges"
	Matrix       Format = "matrix"
	Transitions  Format = "transitions"
	Points       Format = "points" // may also be a .npy
)

// Options adjust reading. The zero value is the default.
type Options struct {
	eigenwalk.Settings

	// Format is told from the content if empty.
	Format Format

	// Columns picks a table's columns, each by name or by number from 1; "" skips an optional one.
	// Edges take source, target and weight. Transitions take state, action, next state, reward,
	// duration, episode, done, truncated and weight; "x+y" is a state of two columns.
	// Points take their coordinates.
	Columns []string

	// Table asks for discrete transitions in Input.Table, in place of Samples and Weights.
	Table bool

	// Header says whether a table's first row names its columns. If nil, the content must show it.
	Header *bool

	// Decimal is a table's decimal mark, "." or ",". If empty, the content must show it.
	Decimal string

	// Encoding is the text's, such as "windows-1252". By default it is UTF-8, or what a byte-order
	// mark says.
	Encoding string

	// Continuous accepts transitions whose states are continuous. Input then has both Samples and Points,
	// whose row i is state i.
	Continuous bool
}

// Input is what a file holds: a matrix, a grid, samples or points; or for continuous states, the last two.
type Input struct {
	Format  Format
	Matrix  *csr.Matrix
	Grid    *mdp.Grid
	Samples []mdp.Transition
	Table   *mdp.Table // if the options ask for it
	Points  *mat.Dense // one in each row

	// Names are those that the file gave its vertices or states, and Actions its actions. Whole
	// numbers are in rising order, and any other names in the order of their bytes; a matrix's
	// are in its own order. Both are nil where the file gives no names.
	Names, Actions *Label

	// Weights has the probability or count of each sample. It is nil if each counts once.
	Weights []float64

	// VertexWeights are a METIS graph's, with a row for each vertex and a column for each balance
	// constraint. It is nil if the file has none.
	VertexWeights *mat.Dense

	Reading Reading
}

// reader is one call of Read.
type reader struct {
	*job.Job
	Options
}

func (o Options) check() error {
	known := []Format{"", MatrixMarket, NumPy, METIS, GridMap, Tra, Edges, Matrix, Transitions, Points}
	if !slices.Contains(known, o.Format) {
		problem := fmt.Sprintf("is %q, but must be one of %v", o.Format, known[1:])
		return &eigenwalk.ArgumentError{Name: "the format", Problem: problem}
	}
	if o.Decimal != "" && o.Decimal != "." && o.Decimal != "," {
		problem := fmt.Sprintf("is %q, but must be . or ,", o.Decimal)
		return &eigenwalk.ArgumentError{Name: "the decimal mark", Problem: problem}
	}
	return nil
}

// startReading checks the options, and returns a reader with the stream's contents, which lie in
// the job's arena.
func startReading(j *job.Job, from io.Reader, o Options) (reader, []byte, error) {
	if err := o.check(); err != nil {
		return reader{}, nil, err
	}
	r := reader{j, o}
	data, err := r.contents(from)
	return r, data, err
}

// ReadFile reads a file, whose content shows its format.
func ReadFile(ctx context.Context, path string, options *Options) (*Input, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	in, err := Read(ctx, f, options)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return in, nil
}

// Read is ReadFile for a stream.
func Read(ctx context.Context, from io.Reader, options *Options) (*Input, error) {
	o := job.Options(options)
	j := job.New(ctx, o.Settings)
	defer j.End()
	r, data, err := startReading(j, from, o)
	if err != nil {
		return nil, err
	}
	in, err := r.decode(data)
	if err != nil {
		return nil, err
	}
	if err := r.arrange(in); err != nil {
		return nil, err
	}
	in.Reading.Alike = alike(j.Pool, in.Names, in.Actions)
	if err := j.Err(); err != nil {
		return nil, err
	}
	return in, nil
}

// bzip2Start is the signature, the block size, and the mark of a block or of the end. The first
// three letters alone could start a vertex's name.
var bzip2Start = regexp.MustCompile(`^BZh[1-9](1AY&SY|\x17rE8P)`)

// contents reads everything, and undoes gzip or bzip2.
func (r reader) contents(from io.Reader) ([]byte, error) {
	data, err := r.load(from)
	if err != nil {
		return nil, err
	}
	unpacked := unpacker(data, bytes.NewReader(data))
	if unpacked == nil {
		return data, nil
	}
	return r.drain(unpacked)
}

// unpacker returns a reader that undoes gzip or bzip2, or nil if a stream with that head has neither.
func unpacker(head []byte, from io.Reader) io.Reader {
	switch {
	case bytes.HasPrefix(head, []byte("\x1f\x8b")):
		z, err := gzip.NewReader(from)
		return &unpacking{"gzip", z, err}
	case bzip2Start.Match(head):
		return &unpacking{"bzip2", bzip2.NewReader(from), nil}
	}
	return nil
}

// unpacking names its method in its errors.
type unpacking struct {
	method string
	from   io.Reader
	err    error
}

func (u *unpacking) Read(p []byte) (n int, err error) {
	if u.err == nil {
		n, u.err = u.from.Read(p)
	}
	if u.err == nil || errors.Is(u.err, io.EOF) {
		return n, u.err
	}
	return n, fmt.Errorf("undoing %s: %w", u.method, u.err)
}

// load reads everything; a regular file, in parallel.
func (r reader) load(from io.Reader) ([]byte, error) {
	f, isFile := from.(*os.File)
	if !isFile {
		return r.drain(from)
	}
	info, err := f.Stat()
	start, seekErr := f.Seek(0, io.SeekCurrent)
	if err != nil || seekErr != nil || !info.Mode().IsRegular() || info.Size() <= start {
		return r.drain(from)
	}
	if err := r.Reserve("reading the file", float64(info.Size())); err != nil {
		return nil, err
	}
	data := mem.Make[byte](r.Arena(), int(info.Size()-start))
	return data, par.First(par.Map(r.Pool, len(data), 4<<20, func(lo, hi int) error {
		if err := r.Err(); err != nil {
			return err
		}
		_, err := f.ReadAt(data[lo:hi], start+int64(lo))
		return err
	}))
}

// drain reads a stream of unknown length, within the memory limit.
func (r reader) drain(from io.Reader) (data []byte, err error) {
	const most = 4 << 20 // between looks at the context
	for err == nil {
		size := len(data)
		if size == cap(data) {
			if err := r.Fits("reading the stream", 2*float64(size)); err != nil {
				return nil, err
			}
			data = mem.Extend(r.Arena(), data, 4096)
		}
		var n int
		n, err = from.Read(data[size:min(cap(data), size+most)])
		data = data[:size+n]
		err = errors.Join(err, r.Err())
	}
	if errors.Is(err, io.EOF) {
		err = r.Err()
	}
	r.Hold(float64(len(data)))
	return data, err
}
