package mem

import (
	"sync"
	"unsafe"
)

// hugePage is the size of a huge page, and so the least that is worth mapping.
const hugePage = 2 << 20

// Arena owns the workspaces of one call. Large ones are mapped outside Go's heap: they lie on huge
// pages, and go back to the system when they are released, or at the latest when the call ends. So
// nothing that a call returns, or shows to a caller's code, may lie in its arena.
//
// A nil Arena allocates on the heap. With the build tag poison, so does any other, and it overwrites
// every array that it takes back, whatever its size.
type Arena struct {
	mu      sync.Mutex
	regions map[*byte][]byte // by the start of the array in each; with poison, nil once released
	count   int              // ever made

	// A scratch arena maps nothing, and deals out a block instead.
	block []byte
	dealt int
}

// Make returns n zero values. T must hold no pointers.
func Make[T any](a *Arena, n int) []T {
	var zero T
	size := n * int(unsafe.Sizeof(zero))
	if a == nil || size == 0 || !a.serves(size) {
		return make([]T, n)
	}
	start := a.take(size)
	if start == nil {
		return make([]T, n)
	}
	return unsafe.Slice((*T)(unsafe.Pointer(start)), n)
}

// Floats is Make for floats that start on a cache line.
func Floats[T float32 | float64](a *Arena, n int) []T {
	if a == nil || !a.serves(n*int(unsafe.Sizeof(T(0)))) {
		return Aligned[T](n)
	}
	return Make[T](a, n)
}

// serves reports whether an array of so many bytes lies in the arena, and not on the heap.
func (a *Arena) serves(size int) bool {
	if a.block != nil {
		return size <= len(a.block)-a.dealt
	}
	return size >= hugePage || poison
}

// take maps size bytes, and returns their start; or nil, if the system does not map.
func (a *Arena) take(size int) *byte {
	if a.block != nil {
		return a.deal(size)
	}
	// Arrays that are read side by side must not start at one place in a huge page, or they would
	// compete for the same sets of the cache.
	const stagger, places = 17 * cacheLine, 61
	a.mu.Lock()
	defer a.mu.Unlock()
	offset := a.count % places * stagger
	a.count++
	region, aligned := mapRegion(offset + size)
	if region == nil {
		return nil
	}
	if a.regions == nil {
		a.regions = map[*byte][]byte{}
	}
	start := &region[aligned+offset]
	a.regions[start] = region
	return start
}

// Release takes back the array that starts where x does, if it is the arena's. It must be called at most
// once for an array, whose address may be used again.
func Release[T any](a *Arena, x []T) {
	if a == nil || len(Bytes(x[:cap(x)])) < hugePage && !poison {
		return
	}
	start := (*byte)(unsafe.Pointer(unsafe.SliceData(x)))
	a.mu.Lock()
	region, owned := a.regions[start]
	delete(a.regions, start)
	if poison && owned {
		a.regions[start] = nil
	}
	a.mu.Unlock()
	if owned && region == nil {
		panic("mem: an array was released twice")
	}
	if owned {
		unmapRegion(region)
	}
}

// Close takes back every array.
func (a *Arena) Close() {
	for _, region := range a.regions {
		if region != nil {
			unmapRegion(region)
		}
	}
	a.regions = nil
}

// Resize returns n values of undefined content, in the storage of x if they fit.
func Resize[T any](a *Arena, x []T, n int) []T {
	if n <= cap(x) {
		return x[:n]
	}
	Release(a, x)
	return Make[T](a, n+n/4)[:n]
}

// Extend returns x followed by n values of undefined content.
func Extend[T any](a *Arena, x []T, n int) []T {
	if len(x)+n <= cap(x) {
		return x[:len(x)+n]
	}
	longer := Make[T](a, 2*len(x)+n)[:len(x)+n]
	copy(longer, x)
	Release(a, x)
	return longer
}
