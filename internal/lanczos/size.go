package lanczos

import (
	"github.com/eigenwalk/eigenwalk/internal/par"
)

const (
	// workBlocks are held beside the basis: the frontier, its image, and a transform's scratch.
	workBlocks = 4
	// roomyBytes is the size of a basis past which more restarts are a better price than more memory.
	roomyBytes = 6e9
	// driftingGrowth enlarges a basis that most steps do not read, so that a search seldom restarts.
	driftingGrowth = 1.5
	// retainedShare of the blocks beyond the wanted ones survive a restart. More slows each cycle,
	// and fewer loses the next values, which set the rate of convergence.
	retainedShare = 0.4
)

// Blocks is the size at which a basis for want pairs restarts. Most shift-invert searches end just
// inside it.
func Blocks(want int) int { return par.Pieces(5*want/2+6*Width, Width) }

// LeastBlocks is the size below which restarts would take over.
func LeastBlocks(want int) int { return par.Pieces(5*want/4, Width) + 4 }

// Bytes is the memory of a search with a basis of so many blocks; or at its end, of the answer.
func Bytes(n, k, blocks int) float64 {
	return 8 * float64(n) * float64(max(Width*(blocks+workBlocks), 2*k+Width))
}

// Generous is a guess, on the high side, at the memory of k pairs of a graph with n vertices of a
// given degree. It allows for a few copies of the matrix, and a factor.
func Generous(n, degree, k int) float64 {
	const perEntry = 100
	return Bytes(n, k, Blocks(k)) + perEntry*float64(n)*float64(1+degree)
}

// mostBlocks is the largest basis in a space of dimension n that leaves room for the frontier and
// its image to be orthogonal to it.
func mostBlocks(n int) int { return n/Width - 3 }

// HasRoom reports whether a basis for want pairs fits in a space of dimension n.
func HasRoom(n, want int) bool { return LeastBlocks(want) <= mostBlocks(n) }

// retained returns how many blocks of a full basis survive a restart.
func retained(want, capacity int) int {
	wanted := par.Pieces(want, Width)
	return wanted + int(retainedShare*float64(capacity-wanted))
}

// capacity returns the size of the basis in blocks: the best that the space and memory allow.
func (s *search) capacity(want int) (int, error) {
	least := LeastBlocks(want)
	locked := len(s.basis.locked)
	blockBytes := 8 * Width * float64(s.N)
	roomy := max(least, int(roomyBytes/blockBytes)-locked)
	best := Blocks(want)
	if s.f.Traits().Slack > 0 {
		best = int(driftingGrowth * float64(best))
	}
	blocks := min(best, mostBlocks(s.room()), roomy)
	for {
		err := s.Fits("the Lanczos basis", Bytes(s.N, s.k, blocks+locked)+s.f.Traits().Bytes)
		if err == nil || blocks <= least {
			return blocks, err
		}
		blocks = max(least, blocks*7/8)
	}
}
