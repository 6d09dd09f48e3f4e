package mdp

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/eigenwalk/eigenwalk"
)

// The actions of a Grid.
const (
	North = iota
	East
	South
	West
)

const (
	// GoalReward is paid on entering a Grid's goal, which ends the episode.
	GoalReward = 100
	// Wall is the state of a cell that is not free, and the goal of a Grid that has none.
	Wall = -1
)

var (
	moves   = []int{North, East, South, West}
	offsets = [4][2]int{North: {-1, 0}, East: {0, 1}, South: {1, 0}, West: {0, -1}}
)

// Grid is a world of free cells and walls. Its states are the free cells, row by row. A move into a
// wall or off the map stays put, and by default so does one in ten of the others.
type Grid struct {
	rows, cols int
	state      []int32  // by cell
	cell       []int32  // by state
	open       []uint8  // by state: a bit for each move that leads elsewhere
	stride     [4]int32 // by move: what it adds to a cell's number
	goal       int
	rules      Rules
}

// Rules say how a Grid's moves fail, and what they pay.
type Rules struct {
	Failure float64 // the probability that a move stays put; 0.1 in a new Grid
	Slip    float64 // the probability that it goes in a uniformly random direction
	Cost    bool    // every step pays −1, and the goal nothing more
}

// NewGrid returns the grid whose cell (row, col), counted from 0, is free if free says so.
func NewGrid(rows, cols int, free func(row, col int) bool) (*Grid, error) {
	if rows < 1 || cols < 1 || rows > (1<<29)/cols {
		return nil, &eigenwalk.ArgumentError{
			Name:    "the map",
			Problem: fmt.Sprintf("is %d×%d, but must have from 1 to %d cells", rows, cols, 1<<29),
		}
	}
	g := &Grid{rows: rows, cols: cols, state: make([]int32, rows*cols), goal: Wall, rules: Rules{Failure: 0.1}}
	states := int32(0)
	for cell := range g.state {
		g.state[cell] = Wall
		if free(cell/cols, cell%cols) {
			g.state[cell] = states
			states++
		}
	}
	if states == 0 {
		return nil, &eigenwalk.ArgumentError{Name: "the map", Problem: "has no free cell"}
	}
	for move, offset := range offsets {
		g.stride[move] = int32(offset[0]*cols + offset[1])
	}
	g.cell = make([]int32, states)
	g.open = make([]uint8, states)
	for cell, s := range g.state {
		if s == Wall {
			continue
		}
		g.cell[s] = int32(cell)
		row, col := g.Cell(int(s))
		for move, offset := range offsets {
			if g.State(row+offset[0], col+offset[1]) != Wall {
				g.open[s] |= 1 << move
			}
		}
	}
	return g, nil
}

// WithGoal returns the same grid with a goal.
func (g *Grid) WithGoal(row, col int) (*Grid, error) {
	with := *g
	with.goal = g.State(row, col)
	if with.goal == Wall || g.States() == 1 {
		return nil, &eigenwalk.ArgumentError{
			Name: "the goal",
			Problem: fmt.Sprintf(
				"is row %d, column %d, but must be one of several free cells of the %d×%d map, counting from 0",
				row,
				col,
				g.rows,
				g.cols,
			),
		}
	}
	return &with, nil
}

// WithRules returns the same grid under other rules.
func (g *Grid) WithRules(r Rules) (*Grid, error) {
	if !(r.Failure >= 0 && r.Slip >= 0 && r.Failure+r.Slip < 1) {
		return nil, &eigenwalk.ArgumentError{
			Name:    "the rules",
			Problem: fmt.Sprintf("are %+v, but the probabilities must be at least 0, and sum to less than 1", r),
		}
	}
	with := *g
	with.rules = r
	return &with, nil
}

// WithBarriers returns the same grid, in which a move stays put wherever barred says so. A barrier
// may be one-way.
func (g *Grid) WithBarriers(barred func(row, col, move int) bool) *Grid {
	with := *g
	with.open = slices.Clone(g.open)
	for s := range with.open {
		row, col := g.Cell(s)
		for _, move := range moves {
			if barred(row, col, move) {
				with.open[s] &^= 1 << move
			}
		}
	}
	return &with
}

// Size returns the numbers of rows and columns.
func (g *Grid) Size() (rows, cols int) { return g.rows, g.cols }

// Goal returns the goal's state, or Wall.
func (g *Grid) Goal() int { return g.goal }

// State returns the state of a cell, or Wall.
func (g *Grid) State(row, col int) int {
	if row < 0 || row >= g.rows || col < 0 || col >= g.cols {
		return Wall
	}
	return int(g.state[row*g.cols+col])
}

// Cell returns the cell of a state.
func (g *Grid) Cell(state int) (row, col int) {
	return int(g.cell[state]) / g.cols, int(g.cell[state]) % g.cols
}

// States returns the number of free cells.
func (g *Grid) States() int { return len(g.cell) }

// Actions returns the four moves.
func (g *Grid) Actions(int) []int { return moves }

// Next returns the state that a move leads to when it succeeds.
func (g *Grid) Next(state, move int) int {
	if g.open[state]>>move&1 == 0 {
		return state
	}
	return int(g.state[g.cell[state]+g.stride[move]])
}

// around returns Next for each move.
func (g *Grid) around(state int) (next [4]int32) {
	for move := range next {
		next[move] = int32(g.Next(state, move))
	}
	return next
}

// Start draws any state but the goal.
func (g *Grid) Start(rng *rand.Rand) int {
	for {
		if s := rng.IntN(g.States()); s != g.goal {
			return s
		}
	}
}

// Step tries a move.
func (g *Grid) Step(state, move int, rng *rand.Rand) Step {
	if draw := rng.Float64(); draw < g.rules.Failure {
		return g.enter(state)
	} else if draw < g.rules.Failure+g.rules.Slip {
		move = rng.IntN(len(moves))
	}
	return g.enter(g.Next(state, move))
}

// Outcomes lists the results of a move.
func (g *Grid) Outcomes(state, move int, yield func(Step, float64)) {
	yield(g.enter(g.Next(state, move)), 1-g.rules.Failure-g.rules.Slip)
	yield(g.enter(state), g.rules.Failure)
	for other := 0; g.rules.Slip > 0 && other < len(moves); other++ {
		yield(g.enter(g.Next(state, other)), g.rules.Slip/float64(len(moves)))
	}
}

func (g *Grid) enter(state int) Step {
	step := Step{Next: state, Done: state == g.goal}
	if g.rules.Cost {
		step.Reward = -1
	} else if step.Done {
		step.Reward = GoalReward
	}
	return step
}

// Central returns the middle state, in their order, of the largest connected region.
func (g *Grid) Central() int {
	_, regions := g.regions(func(int) bool { return true })
	largest := slices.MaxFunc(regions, func(a, b []int) int { return len(a) - len(b) })
	return largest[len(largest)/2]
}

// Moves returns the fewest moves from a state to each; 0 for those that it cannot reach.
func (g *Grid) Moves(from int) []float64 {
	moves := make([]float64, g.States())
	for queue := []int32{int32(from)}; len(queue) > 0; queue = queue[1:] {
		for _, s := range g.around(int(queue[0])) {
			if moves[s] == 0 && int(s) != from {
				moves[s] = moves[queue[0]] + 1
				queue = append(queue, s)
			}
		}
	}
	return moves
}

// Reachable returns the grid with a wall on every cell that is cut off from a state. It has no goal.
func (g *Grid) Reachable(state int) *Grid {
	region, _ := g.regions(func(int) bool { return true })
	part, err := NewGrid(g.rows, g.cols, func(row, col int) bool {
		s := g.State(row, col)
		return s != Wall && region[s] == region[state]
	})
	if err != nil {
		panic(err) // the state itself is free
	}
	part.rules = g.rules
	return part
}

// WithRewards returns samples taken without a goal as they would have been rewarded with this
// grid's: those that end on the goal pay and end the episode, and those that start on it are dropped.
func (g *Grid) WithRewards(samples []Transition, gamma float64) (rewarded []Transition) {
	for _, t := range samples {
		t.Done = t.Next == g.goal
		if t.Done && !g.rules.Cost {
			t.Reward = GoalReward * math.Pow(gamma, max(t.Duration-1, 0))
		}
		if t.State != g.goal {
			rewarded = append(rewarded, t)
		}
	}
	return rewarded
}
