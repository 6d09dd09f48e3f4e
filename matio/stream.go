package matio

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/csr"
	"github.com/eigenwalk/eigenwalk/internal/job"
	"github.com/eigenwalk/eigenwalk/internal/npy"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
	"github.com/eigenwalk/eigenwalk/mdp"
)

// ErrNoStream is wrapped by the error for a file that can only be read whole.
var ErrNoStream = errors.New("what can be streamed is a regular file with a Matrix Market coordinate matrix, " +
	"a list of edges between numbered vertices, SciPy's csr, csc or coo .npz, or a map")

func noStream(format string, args ...any) error {
	return fmt.Errorf("%s cannot be streamed; %w", fmt.Sprintf(format, args...), ErrNoStream)
}

// Stream is a graph that stays in its file. It is a [csr.Source] with the entries that [ReadFile] would
// give, and each call of Entries reads the file again. It is not safe for concurrent use.
type Stream struct {
	Format Format

	// Grid is set for a map, which has no entries of its own: smdp.GridRows gives its graphs.
	Grid *mdp.Grid

	// Vertices is the matrix's order, and Listed the number of entries that the file lists. For a list
	// of edges these, Names and Reading are known only once Survey or Entries has been called.
	Vertices int
	Listed   int64
	Names    *Label
	Reading  Reading

	file    streamFile
	survey  func(r reader) error // nil once it is done, or if the header says all
	entries func(r reader, add func(*sparse.Triplets) error) error
}

var _ csr.Source = (*Stream)(nil)

// OpenStream reads as much of a file as shows its format and size, and keeps nothing open. The
// options serve all later calls.
func OpenStream(ctx context.Context, path string, options *Options) (*Stream, error) {
	return openStream(ctx, streamFile{path: path, window: windowBytes, Options: job.Options(options)})
}

func openStream(ctx context.Context, file streamFile) (*Stream, error) {
	if err := file.check(); err != nil {
		return nil, err
	}
	info, err := os.Stat(file.path)
	if err != nil {
		return nil, err
	}
	file.size = info.Size()
	s := &Stream{file: file}
	if err := s.run(ctx, func(r reader) error {
		if !info.Mode().IsRegular() {
			return noStream("a pipe, device or folder")
		}
		return s.detect(r)
	}); err != nil {
		return nil, err
	}
	return s, nil
}

// run does some reading in a job of its own, and names the file in any error.
func (s *Stream) run(ctx context.Context, work func(reader) error) error {
	j := job.New(ctx, s.file.Settings)
	defer j.End()
	if err := work(reader{j, s.file.Options}); err != nil {
		return fmt.Errorf("%s: %w", s.file.path, err)
	}
	return nil
}

// Survey completes the stream's fields. It reads a list of edges through, to number its vertices.
func (s *Stream) Survey(ctx context.Context) error {
	if s.survey == nil {
		return nil
	}
	if err := s.run(ctx, s.survey); err != nil {
		return err
	}
	s.survey = nil
	return nil
}

// Entries passes every entry to add, in batches, and returns the matrix's order.
func (s *Stream) Entries(ctx context.Context, add func(rows, cols []int32, weights []float64) error) (int, error) {
	if s.Grid != nil {
		return 0, &eigenwalk.ArgumentError{Name: "the stream", Problem: "is a map, whose graphs smdp.GridRows gives"}
	}
	if err := s.Survey(ctx); err != nil {
		return 0, err
	}
	var refusal error // the caller's own, which is no fault of the file
	err := s.run(ctx, func(r reader) error {
		return s.entries(r, func(t *sparse.Triplets) error {
			err := t.CheckFinite()
			if err == nil && len(t.Val) > 0 {
				refusal = add(t.Row, t.Col, t.Val)
				return refusal
			}
			return err
		})
	})
	if refusal != nil {
		return 0, refusal
	}
	return s.Vertices, err
}

// detect tells the format from the file's start, as decode does from all of it.
func (s *Stream) detect(r reader) error {
	f, err := os.Open(s.file.path)
	if err != nil {
		return err
	}
	defer f.Close()
	from, packed := unpacked(f)
	head, _ := from.Peek(headBytes) // a fault shows when the text is read
	switch {
	case npy.IsArchive(head) && packed:
		return noStream("a .npz file inside gzip or bzip2")
	case npy.IsArchive(head):
		return s.openSciPy(r, f)
	case npy.IsArray(head) || r.Format == NumPy:
		return noStream("a dense array")
	}
	text, err := s.file.head(r)
	if err != nil {
		return err
	}
	switch r.declaredFormat(text) {
	case MatrixMarket:
		return s.openMarket(text)
	case GridMap:
		return s.openMap(r, f)
	case "", Edges:
		return s.openEdges(r, text)
	}
	return noStream("the format %s", r.Format)
}

// unpacked returns a stream's contents, and whether they were in gzip or bzip2.
func unpacked(from io.Reader) (contents *bufio.Reader, packed bool) {
	const bufferBytes = 1 << 16
	raw := bufio.NewReaderSize(from, bufferBytes)
	head, _ := raw.Peek(headBytes) // a fault comes back with the next read
	if inner := unpacker(head, raw); inner != nil {
		return bufio.NewReaderSize(inner, bufferBytes), true
	}
	return raw, false
}

// openMap reads a map whole, since its grid is several times the size of its text.
func (s *Stream) openMap(r reader, f *os.File) error {
	if _, err := f.Seek(0, io.SeekStart); err != nil {
		return err
	}
	data, err := r.contents(f)
	if err != nil {
		return err
	}
	in, err := r.decode(data)
	if err != nil {
		return err
	}
	s.Format, s.Grid = in.Format, in.Grid
	return nil
}

func (s *Stream) openMarket(head []byte) error {
	l := lines{rest: head}
	h, err := readMarketHeader(&l)
	if err != nil {
		return err
	}
	if h.indices == 0 {
		return noStream("a dense Matrix Market array")
	}
	s.Format = MatrixMarket
	s.Vertices = h.rows
	s.Listed = h.entries
	s.Reading = h.reading()
	s.entries = func(r reader, add func(*sparse.Triplets) error) error { return s.file.marketEntries(r, h, add) }
	return sparse.CheckSquare(h.rows, h.cols)
}

func (f streamFile) marketEntries(r reader, h marketHeader, add func(*sparse.Triplets) error) error {
	found := int64(0)
	var sides triangles
	err := f.eachWindow(r, h.line, func(r reader, l lines) error {
		t, err := r.triplets(l, 0, h.parse)
		if err != nil {
			return err
		}
		found += int64(len(t.Val))
		if h.mirror != 0 {
			if err := sides.reflect(t, h.mirror); err != nil {
				return err
			}
		}
		if sides.both() { // only the whole matrix shows whether a pair is stored twice
			return noStream("a symmetric matrix with entries in both triangles")
		}
		return add(t)
	})
	if err != nil {
		return err
	}
	return h.checkCount(found)
}

// errEnough ends a pass over a file early, and is no fault.
var errEnough = errors.New("enough was read")

// head returns the first window of the file's text.
func (f streamFile) head(r reader) (text []byte, err error) {
	r.Job = r.Quiet()
	f.window = windowBytes
	err = f.eachWindow(r, 0, func(_ reader, l lines) error {
		text = bytes.Clone(l.rest)
		return errEnough
	})
	if err != nil {
		return nil, err
	}
	return text, checkText(text)
}
