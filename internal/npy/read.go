package npy

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"github.com/x448/float16"

	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/job"
	"github.com/eigenwalk/eigenwalk/internal/mem"
)

var (
	typeField  = regexp.MustCompile(`'descr':\s*'([<>|=][biufSU]\d{1,6})'`)
	shapeField = regexp.MustCompile(`'shape':\s*\(([\d,\sL]*)\)`)
	orderField = regexp.MustCompile(`'fortran_order':\s*True`)
)

// IsArray reports whether data starts like a .npy file.
func IsArray(data []byte) bool { return bytes.HasPrefix(data, []byte(magic)) }

// IsArchive reports whether data starts like a .npz file.
func IsArchive(data []byte) bool { return bytes.HasPrefix(data, []byte("PK\x03\x04")) }

// Reader reads an array's values in order, a run at a time.
type Reader struct {
	Array       // with no Data
	Start int64 // where the values start in the .npy file

	from   io.Reader
	left   int64 // bytes
	buffer []byte
}

// NewReader reads the header of a .npy file of the given size.
func NewReader(r io.Reader, size int64) (*Reader, error) {
	header, used, err := readHeader(r)
	if err != nil {
		return nil, err
	}
	kind, shape := typeField.FindStringSubmatch(header), shapeField.FindStringSubmatch(header)
	if kind == nil || shape == nil {
		return nil, fmt.Errorf(
			"the array is not of real numbers or text (complex, object and record arrays cannot be read): %.80q",
			strings.TrimSpace(header))
	}
	a := Array{Type: kind[1], fortran: orderField.MatchString(header)}
	needed := float64(a.itemSize())
	for _, word := range strings.FieldsFunc(shape[1], func(c rune) bool { return c < '0' || c > '9' }) {
		side, err := strconv.Atoi(word)
		if err != nil || side > math.MaxInt32 && needed*float64(side) != float64(size-used) {
			return nil, fmt.Errorf("the array has a side of %s, which is too large", word)
		}
		a.Shape = append(a.Shape, side)
		needed *= float64(side)
	}
	if needed != float64(size-used) || a.itemSize() == 0 {
		return nil, fmt.Errorf("the header promises %.0f bytes of data, but the array has %d; is it cut short?",
			needed, size-used)
	}
	return &Reader{Array: a, Start: used, from: r, left: size - used}, nil
}

// Next returns a vector of the next values, at most so many, which lasts until the next call.
func (r *Reader) Next(count int) (Array, error) {
	size := int(min(r.left, int64(count)*int64(r.itemSize())))
	if len(r.buffer) < size {
		r.buffer = aligned(size)
	}
	run := Array{Type: r.Type, Shape: []int{size / r.itemSize()}, Data: r.buffer[:size]}
	return run, r.fill(run.Data)
}

// Skip passes over so many values.
func (r *Reader) Skip(count int) error {
	skipped, err := io.CopyN(io.Discard, r.from, int64(count)*int64(r.itemSize()))
	r.left -= skipped
	return err
}

func (r *Reader) fill(data []byte) error {
	_, err := io.ReadFull(r.from, data)
	r.left -= int64(len(data))
	if err == nil && r.left == 0 {
		_, err = io.Copy(io.Discard, r.from) // an archive checks its sum at the end
	}
	return err
}

// aligned returns bytes that can be viewed as numbers of any type.
func aligned(size int) []byte { return mem.Bytes(make([]float64, size/8+1))[:size] }

// All returns the whole array.
func (r *Reader) All(j *job.Job) (Array, error) {
	if err := j.Reserve("the array", float64(r.left)); err != nil {
		return Array{}, err
	}
	a := r.Array
	a.Data = aligned(int(r.left))
	for piece := range slices.Chunk(a.Data, 1<<20) {
		if err := errors.Join(r.fill(piece), j.Err()); err != nil {
			return Array{}, err
		}
	}
	return a, nil
}

// Read reads a .npy file of the given size.
func Read(j *job.Job, r io.Reader, size int64) (Array, error) {
	values, err := NewReader(r, size)
	if err != nil {
		return Array{}, err
	}
	return values.All(j)
}

func readHeader(r io.Reader) (header string, used int64, err error) {
	start := make([]byte, len(magic)+6)
	if _, err := io.ReadFull(r, start); err != nil || !IsArray(start) {
		return "", 0, errors.New("it is not a .npy array, or is cut short")
	}
	// Version 1 gives the length in two bytes, and later ones in four.
	length := int64(binary.LittleEndian.Uint32(start[8:]))
	text := []byte(nil)
	if start[len(magic)] == 1 {
		length = int64(binary.LittleEndian.Uint16(start[8:])) - 2
		text = start[10:]
	}
	rest, err := io.ReadAll(io.LimitReader(r, min(length, 1<<16)))
	if err != nil || int64(len(rest)) != length {
		return "", 0, errors.New("the array's header is cut short or damaged")
	}
	return string(text) + string(rest), int64(len(start)) + length, nil
}

// Member is an array of a .npz file, not yet read.
type Member struct {
	Name string
	file *zip.File
}

// Members lists the arrays of a .npz file.
func Members(r io.ReaderAt, size int64) ([]Member, error) {
	archive, err := zip.NewReader(r, size)
	if err != nil {
		return nil, fmt.Errorf("it is not a .npz file, or is cut short: %w", err)
	}
	var members []Member
	for _, file := range archive.File {
		const bestDeflate = 1040
		if file.CompressedSize64 > uint64(size) || file.UncompressedSize64/bestDeflate > file.CompressedSize64 {
			return nil, fmt.Errorf("%s claims %d bytes, more than the file can hold",
				file.Name, file.UncompressedSize64)
		}
		members = append(members, Member{strings.TrimSuffix(file.Name, ".npy"), file})
	}
	return members, nil
}

// Open starts to read the array.
func (m Member) Open() (*Reader, error) {
	data, err := m.file.Open()
	if err != nil {
		return nil, m.Blame(err)
	}
	values, err := NewReader(data, int64(m.file.UncompressedSize64))
	return values, m.Blame(err)
}

// Read returns the whole array.
func (m Member) Read(j *job.Job) (Array, error) {
	values, err := m.Open()
	if err != nil {
		return Array{}, err
	}
	a, err := values.All(j)
	return a, m.Blame(err)
}

// Offset returns where the member's .npy file starts in the archive. A compressed one has no such place.
func (m Member) Offset() (int64, error) {
	if m.file.Method != zip.Store {
		return 0, m.Blame(errors.New("it is compressed, so its rows cannot be looked up in place"))
	}
	return m.file.DataOffset()
}

// Blame adds the member's name to an error, if there is one.
func (m Member) Blame(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", m.file.Name, err)
}

// ReadArchive reads every array of a .npz file.
func ReadArchive(j *job.Job, r io.ReaderAt, size int64) (map[string]Array, error) {
	members, err := Members(r, size)
	if err != nil {
		return nil, err
	}
	arrays := map[string]Array{}
	for _, m := range members {
		if arrays[m.Name], err = m.Read(j); err != nil {
			return nil, err
		}
	}
	return arrays, nil
}

// InRows reports whether a matrix lies row after row.
func (a Array) InRows() bool { return !a.fortran }

func (a Array) itemSize() int {
	size, _ := strconv.Atoi(a.Type[2:])
	if a.Type[1] == 'U' {
		return 4 * size
	}
	return size
}

// Len returns the number of values; 0 if the array is missing.
func (a Array) Len() int {
	if a.Type == "" {
		return 0
	}
	return len(a.Data) / a.itemSize()
}

// NumbersBytes returns the memory that Numbers allocates.
func (a Array) NumbersBytes() float64 {
	copies := 0
	if a.Type != nativeOrder+"f8" {
		copies++
	}
	if a.fortran {
		copies++
	}
	return 8 * float64(copies) * float64(a.Len())
}

// view returns the data as values of type T, in this machine's byte order.
func view[T any](a Array) []T {
	var one T
	size := int(unsafe.Sizeof(one))
	data := a.Data
	if order := a.Type[:1]; order != nativeOrder && (order == "<" || order == ">") {
		data = aligned(len(data))
		copy(data, a.Data)
		for item := range slices.Chunk(data, size) {
			slices.Reverse(item)
		}
	}
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/size)
}

func widen[T int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64 | float32](a Array) []float64 {
	narrow := view[T](a)
	x := make([]float64, len(narrow))
	for i, v := range narrow {
		x[i] = float64(v)
	}
	return x
}

func widenHalves(a Array) []float64 {
	halves := view[float16.Float16](a)
	x := make([]float64, len(halves))
	for i, v := range halves {
		x[i] = float64(v.Float32())
	}
	return x
}

// Numbers returns the values of an array of any real type, in C order.
func (a Array) Numbers() ([]float64, error) {
	if a.Type == "" {
		return nil, errors.New("an array is missing")
	}
	convert := map[string]func(Array) []float64{
		"f8": view[float64], "f4": widen[float32], "f2": widenHalves, "b1": widen[uint8],
		"i1": widen[int8], "i2": widen[int16], "i4": widen[int32], "i8": widen[int64],
		"u1": widen[uint8], "u2": widen[uint16], "u4": widen[uint32], "u8": widen[uint64],
	}[a.Type[1:]]
	if convert == nil || a.fortran && len(a.Shape) > 2 {
		return nil, fmt.Errorf("an array of type %s and shape %v cannot be read as numbers; save it as float64",
			a.Type, a.Shape)
	}
	x := convert(a)
	if a.fortran && len(a.Shape) == 2 && len(x) > 0 {
		x = dense.Over(a.Shape[1], a.Shape[0], x).T().Clone().Data
	}
	return x, nil
}

// Int32s returns the values of a vector of int32, or nil for any other.
func (a Array) Int32s() []int32 {
	if !strings.HasSuffix(a.Type, "i4") || len(a.Shape) != 1 {
		return nil
	}
	return view[int32](a)
}

// Int64s returns the values of a vector of int64, which Numbers would round, or nil for any other.
func (a Array) Int64s() []int64 {
	if !strings.HasSuffix(a.Type, "i8") || len(a.Shape) != 1 {
		return nil
	}
	return view[int64](a)
}

// Texts returns the values of an array of strings or bytes, or nil for any other.
func (a Array) Texts() (texts []string) {
	switch {
	case strings.Contains(a.Type, "S"):
		for item := range slices.Chunk(a.Data, a.itemSize()) {
			texts = append(texts, strings.TrimRight(string(item), "\x00"))
		}
	case strings.Contains(a.Type, "U"):
		for item := range slices.Chunk(view[rune](a), a.itemSize()/4) {
			texts = append(texts, strings.TrimRight(string(item), "\x00"))
		}
	}
	return texts
}

// FloatsAt reads so many values of an array of float64, of which a has the header, from a place in its file.
func (a Array) FloatsAt(file io.ReaderAt, offset int64, count int) ([]float64, error) {
	a.Data = mem.Bytes(make([]float64, count))
	_, err := file.ReadAt(a.Data, offset)
	return view[float64](a), err
}
