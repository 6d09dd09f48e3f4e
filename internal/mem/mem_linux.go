package mem

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

func adviseHuge(b []byte) { advise(b, unix.MADV_HUGEPAGE) }

// discard gives back the whole pages inside b, and returns the range that then reads as zero.
func discard(b []byte) (lo, hi int) { return advise(b, unix.MADV_DONTNEED) }

// advise applies a hint to the whole pages inside b, and returns their range; or none, if the
// system refuses.
func advise(b []byte, hint int) (lo, hi int) {
	page := os.Getpagesize()
	lo = int(-uintptr(unsafe.Pointer(&b[0])) % uintptr(page))
	hi = lo + (len(b)-lo)/page*page
	if unix.Madvise(b[lo:hi], hint) != nil {
		return 0, 0
	}
	return lo, hi
}

// Available returns the bytes that the process can still take: the least of what the machine
// and its control group have free.
func Available() int64 {
	free := int64(math.MaxInt64)
	if kb, ok := number("/proc/meminfo", "MemAvailable:"); ok {
		free = kb << 10
	}
	if limit, ok := number("/sys/fs/cgroup/memory.max", ""); ok {
		used, _ := number("/sys/fs/cgroup/memory.stat", "anon ")
		free = min(free, limit-used)
	}
	return free
}

// number returns the integer that follows label in a file.
func number(path, label string) (value int64, ok bool) {
	text, err := os.ReadFile(path)
	_, rest, found := bytes.Cut(text, []byte(label))
	if err != nil || !found {
		return 0, false
	}
	_, err = fmt.Fscan(bytes.NewReader(rest), &value)
	return value, err == nil
}
