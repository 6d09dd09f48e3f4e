package matio

import (
	"math/bits"
	"slices"
)

// idSet gathers the whole numbers that name a stream's vertices: small ones as bits, and others in a list.
type idSet struct {
	added  int64
	bits   []uint64
	others []int
	tidied int // the length of others when its repeats were last dropped
}

// freeBits is how far the bits reach whatever the list's length: 16 MB. Each name read adds one.
const freeBits = 1 << 27

func (s *idSet) add(ids []int) {
	s.added += int64(len(ids))
	for _, id := range ids {
		if id < 0 || int64(id) >= freeBits+s.added {
			s.others = append(s.others, id)
			continue
		}
		if missing := id/64 + 1 - len(s.bits); missing > 0 {
			s.bits = append(s.bits, make([]uint64, missing)...)
		}
		s.bits[id/64] |= 1 << (id % 64)
	}
	if len(s.others) > 2*s.tidied {
		slices.Sort(s.others)
		s.others = slices.Compact(s.others)
		s.tidied = len(s.others)
	}
}

func (s *idSet) bytes() float64 { return 8 * float64(cap(s.bits)+cap(s.others)) }

// most bounds the number of different ids.
func (s *idSet) most() int {
	count := len(s.others)
	for _, word := range s.bits {
		count += bits.OnesCount64(word)
	}
	return count
}

// sorted returns each id once, in rising order.
func (s *idSet) sorted() []int {
	ids := make([]int, 0, s.most())
	for at, word := range s.bits {
		for ; word != 0; word &= word - 1 {
			ids = append(ids, 64*at+bits.TrailingZeros64(word))
		}
	}
	if len(s.others) == 0 {
		return ids
	}
	ids = append(ids, s.others...)
	slices.Sort(ids)
	return slices.Compact(ids)
}

// numbering finds an id's place among sorted ids. It cuts their range into equal buckets, and searches one.
type numbering struct {
	ids   []int
	shift int     // a bucket spans 2^shift ids
	first []int32 // by bucket: its first place; nil if the ids have no gaps
}

const (
	// bucketIDs is the least mean number of ids in a bucket: a cache line of them.
	bucketIDs = 8
	// numberingBytes is for an id, and its share of a bucket.
	numberingBytes = 8 + 4.0/bucketIDs
	// unnumbered is the place of an id that is not listed.
	unnumbered = -1
)

func newNumbering(ids []int) numbering {
	n := numbering{ids: ids}
	span := n.offset(ids[len(ids)-1])
	if span == uint(len(ids)-1) {
		return n
	}
	for span>>n.shift > uint(len(ids)/bucketIDs) {
		n.shift++
	}
	n.first = make([]int32, span>>n.shift+2)
	for _, id := range ids {
		n.first[n.offset(id)>>n.shift+1]++
	}
	for bucket := range n.first[1:] {
		n.first[bucket+1] += n.first[bucket]
	}
	return n
}

func (n numbering) offset(id int) uint { return uint(id) - uint(n.ids[0]) }

// of returns the places of some ids.
func (n numbering) of(ids []int) []int32 {
	places := make([]int32, len(ids))
	for at, id := range ids {
		places[at] = n.place(id)
	}
	return places
}

func (n numbering) place(id int) int32 {
	if id < n.ids[0] || id > n.ids[len(n.ids)-1] {
		return unnumbered
	}
	if n.first == nil {
		return int32(n.offset(id))
	}
	bucket := n.offset(id) >> n.shift
	at, listed := slices.BinarySearch(n.ids[n.first[bucket]:n.first[bucket+1]], id)
	if !listed {
		return unnumbered
	}
	return n.first[bucket] + int32(at)
}
