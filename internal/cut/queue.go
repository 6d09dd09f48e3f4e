package cut

// queue is a heap of moves, best gain first and then newest first. A vertex whose gain changes is
// pushed again, so users skip the entries that are stale.
type queue struct {
	moves []move
	clock int64
}

type move struct {
	key    int64
	vertex int32
}

func (m move) gain() int32 { return int32(m.key >> 32) }

func (q *queue) reset() { q.moves, q.clock = q.moves[:0], 0 }

func (q *queue) push(v, gain int32) {
	q.clock++
	m, at := move{int64(gain)<<32 | q.clock, v}, len(q.moves)
	q.moves = append(q.moves, m)
	for ; at > 0 && q.moves[(at-1)/2].key < m.key; at = (at - 1) / 2 {
		q.moves[at] = q.moves[(at-1)/2]
	}
	q.moves[at] = m
}

func (q *queue) pop() {
	last := len(q.moves) - 1
	heap, at := q.moves, 0
	for child := 1; child < last; at, child = child, 2*child+1 {
		child += int(uint64(heap[child].key-heap[child+1].key) >> 63)
		if heap[child].key <= heap[last].key {
			break
		}
		heap[at] = heap[child]
	}
	heap[at], q.moves = heap[last], heap[:last]
}
