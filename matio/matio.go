// Package matio reads graphs and matrices from files, and writes results.
package matio

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/csr"
	"github.com/eigenwalk/eigenwalk/internal/job"
	"github.com/eigenwalk/eigenwalk/internal/mem"
	"github.com/eigenwalk/eigenwalk/internal/par"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
	"github.com/eigenwalk/eigenwalk/smdp/env"
)

// Format is a kind of input.
type Format string

// The formats.
const (
	MatrixMarket Format = "mtx"
	GridMap      Format = "map"
)

// Options adjust reading. The zero value is the default.
type Options struct {
	eigenwalk.Settings
}

// Input is what a file holds: a matrix or a grid.
type Input struct {
	Format Format
	Matrix *csr.Matrix
	Grid   *env.Grid
}

// FormatError reports a file that cannot be read as it stands.
type FormatError struct {
	Line    int // from 1; 0 if the fault is not on one line
	Problem string
}

func (e *FormatError) Error() string {
	if e.Line == 0 {
		return e.Problem
	}
	return fmt.Sprintf("line %d: %s", e.Line, e.Problem)
}

func fault(line int, format string, args ...any) error {
	return &FormatError{line, fmt.Sprintf(format, args...)}
}

// reader is one call of Read.
type reader struct {
	*job.Job
	Options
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
	r := reader{job.New(ctx, o.Settings), o}
	data, err := r.load(from)
	if err != nil {
		return nil, err
	}
	defer mem.Release(data)
	text := data
	if len(text) > 0 && text[0] >= 0x80 { // spares plain files a copy
		if text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text); err != nil {
			return nil, err
		}
	}
	if start := bytes.TrimSpace(text[:min(len(text), 4096)]); bytes.HasPrefix(start, []byte("%")) {
		m, err := r.matrixMarket(text)
		if err != nil {
			return nil, err
		}
		return &Input{Format: MatrixMarket, Matrix: sparse.Seal[csr.Matrix](m)}, nil
	}
	g, err := readGrid(text)
	return &Input{Format: GridMap, Grid: g}, err
}

// load reads everything; a regular file, in parallel.
func (r reader) load(from io.Reader) ([]byte, error) {
	f, isFile := from.(*os.File)
	if !isFile {
		return io.ReadAll(from)
	}
	info, err := f.Stat()
	start, seekErr := f.Seek(0, io.SeekCurrent)
	if err != nil || seekErr != nil || !info.Mode().IsRegular() || info.Size() <= start {
		return io.ReadAll(from)
	}
	if err := r.Fits("reading the file", float64(info.Size())); err != nil {
		return nil, err
	}
	data := mem.Make[byte](int(info.Size() - start))
	return data, par.First(par.Map(r.Pool, len(data), 4<<20, func(lo, hi int) error {
		_, err := f.ReadAt(data[lo:hi], start+int64(lo))
		return errors.Join(err, r.Err())
	}))
}
