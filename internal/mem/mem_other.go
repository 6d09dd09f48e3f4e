//go:build !linux

package mem

import "math"

func adviseHuge([]byte)           {}
func discard([]byte) (lo, hi int) { return 0, 0 }

// Available returns the bytes that the process can still take. Only Linux says, so elsewhere
// there is no limit.
func Available() int64 { return math.MaxInt64 }
