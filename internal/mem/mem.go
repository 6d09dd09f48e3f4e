// Package mem allocates large numeric arrays and says how much memory is free.
package mem

import (
	"strings"
	"unsafe"
)

const (
	cacheLine = 64
	// large is the size from which page faults cost more than a system call to avoid them.
	large = 1 << 20
	// vast is the size from which memory is better given back than kept for reuse.
	vast = 4 << 20
)

// Make returns n zero values, on huge pages if the array is large and the system has them.
func Make[T any](n int) (x []T) {
	var zero T
	switch any(zero).(type) {
	case float64, float32, int, int32:
		if size := n * int(unsafe.Sizeof(zero)); size >= vast {
			x = unsafe.Slice((*T)(untouched(size)), n)
		}
	}
	if x == nil {
		x = make([]T, n)
	}
	if b := Bytes(x); len(b) >= large {
		adviseHuge(b)
	}
	return x
}

// untouched returns zero bytes that hold no pointers. Where make reuses memory it clears it all on
// one core; these pages are cleared by the system, on whichever core first uses each.
func untouched(size int) unsafe.Pointer {
	var uncleared strings.Builder // the one way to heap memory that Go does not clear
	uncleared.Grow(size)
	uncleared.WriteByte(0)
	b := unsafe.Slice(unsafe.StringData(uncleared.String()), size)
	lo, hi := discard(b)
	clear(b[:lo])
	clear(b[hi:])
	return unsafe.Pointer(&b[0])
}

// Aligned is Make for floats that start on a cache line, so that no vector load straddles two.
func Aligned[T float32 | float64](n int) []T {
	size := unsafe.Sizeof(T(0))
	x := Make[T](n + int(cacheLine/size))
	skip := int(-uintptr(unsafe.Pointer(&x[0])) % cacheLine / size)
	return x[skip : skip+n : skip+n]
}

// Release gives the pages of a vast x back now, rather than after some later collection. Its contents
// become undefined. T must hold no pointers.
func Release[T any](x []T) {
	if b := Bytes(x); len(b) >= vast {
		discard(b)
	}
}

// Resize returns n values of undefined content, in the storage of x if they fit.
func Resize[T any](x []T, n int) []T {
	if n <= cap(x) {
		return x[:n]
	}
	Release(x[:cap(x)])
	return Make[T](n + n/4)[:n]
}

// Extend returns x followed by n values of undefined content.
func Extend[T any](x []T, n int) []T {
	if len(x)+n <= cap(x) {
		return x[:len(x)+n]
	}
	longer := Make[T](2*len(x) + n)[:len(x)+n]
	copy(longer, x)
	Release(x[:cap(x)])
	return longer
}

// Bytes returns the storage of x.
func Bytes[T any](x []T) []byte {
	var one T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(x))), len(x)*int(unsafe.Sizeof(one)))
}
