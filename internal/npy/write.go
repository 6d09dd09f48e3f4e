// Package npy reads and writes NumPy's .npy and .npz files.
package npy

import (
	"archive/zip"
	"encoding/binary"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/sys/cpu"

	"github.com/eigenwalk/eigenwalk/internal/mem"
)

const magic = "\x93NUMPY"

// nativeOrder is NumPy's mark for this machine's byte order.
var nativeOrder = map[bool]string{false: "<", true: ">"}[cpu.IsBigEndian]

// Array is an array in C order, with its bytes as the file has them.
type Array struct {
	Type  string // such as "<f8"
	Shape []int  // empty for a scalar
	Data  []byte

	// Pieces, if set, writes the bytes in place of Data, for an array that is never whole in memory.
	Pieces func(io.Writer) error

	fortran bool
}

// Floats returns an array over x.
func Floats(x []float64, shape ...int) Array {
	return Array{Type: nativeOrder + "f8", Shape: shape, Data: mem.Bytes(x)}
}

// Ints returns an array of x as int64.
func Ints[T int | int32 | float64](x []T, shape ...int) Array {
	wide := make([]int64, len(x))
	for i, v := range x {
		wide[i] = int64(v)
	}
	return Array{Type: nativeOrder + "i8", Shape: shape, Data: mem.Bytes(wide)}
}

// Strings returns an array of x as fixed-width Unicode, which NumPy loads without pickle.
func Strings(x []string, shape ...int) Array {
	width := 1
	for _, s := range x {
		width = max(width, utf8.RuneCountInString(s))
	}
	runes := make([]rune, width*len(x))
	for i, s := range x {
		copy(runes[i*width:], []rune(s))
	}
	return Array{Type: fmt.Sprint(nativeOrder, "U", width), Shape: shape, Data: mem.Bytes(runes)}
}

// Write writes a .npy file.
func (a Array) Write(w io.Writer) error {
	shape := ""
	for _, side := range a.Shape {
		shape += fmt.Sprint(side, ", ")
	}
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s), }",
		a.Type, strings.TrimSuffix(shape, " "))
	const prefix, alignment = len(magic) + 4, 64
	header += strings.Repeat(" ", alignment-1-(prefix+len(header))%alignment) + "\n"
	start := binary.LittleEndian.AppendUint16([]byte(magic+"\x01\x00"), uint16(len(header)))
	if _, err := w.Write(append(start, header...)); err != nil {
		return err
	}
	if a.Pieces != nil {
		return a.Pieces(w)
	}
	_, err := w.Write(a.Data)
	return err
}

// Named is an array in a .npz file.
type Named struct {
	Name string
	Array
}

// WriteArchive writes an uncompressed .npz file.
func WriteArchive(w io.Writer, arrays ...Named) error {
	archive := zip.NewWriter(w)
	for _, a := range arrays {
		member, err := archive.CreateHeader(&zip.FileHeader{Name: a.Name + ".npy", Method: zip.Store})
		if err != nil {
			return err
		}
		if err := a.Write(member); err != nil {
			return err
		}
	}
	return archive.Close()
}
