package mem

// Scratch returns an arena for the many short steps of one goroutine, which then leave no garbage. It deals out a
// block of the given arena, of about so many bytes, and takes all of it back at each Reset. What does not fit lies
// on the heap. The caller must Release the block.
func Scratch(in *Arena, size int) (scratch *Arena, block []float64) {
	const perLine = cacheLine / 8
	block = Floats[float64](in, (size/cacheLine+1)*perLine)
	return &Arena{block: Bytes(block)}, block
}

// deal returns the start of the next size bytes of the block, cleared.
func (a *Arena) deal(size int) *byte {
	array := a.block[a.dealt:][:size]
	clear(array)
	a.dealt += (size + cacheLine - 1) / cacheLine * cacheLine
	return &array[0]
}

// Reset takes back every array of a scratch arena.
func (a *Arena) Reset() {
	if poison && a.dealt > 0 {
		unmapRegion(a.block[:a.dealt])
	}
	a.dealt = 0
}
