package env

import (
	"slices"
	"testing"
)

func TestHallwaysAreFoundFromTheMap(t *testing.T) {
	for want, g := range map[*[][2]int]*Grid{
		{{3, 6}, {6, 2}, {7, 9}, {10, 6}}: FourRooms(),
		// A long passage has one hallway. A dead end, and a gap between two pillars, have none.
		{{1, 4}}: drawn(`
			...###.......
			.............
			...###..#.#..
			#.####.......
			#.####.......`),
	} {
		var got [][2]int
		for _, s := range g.Hallways() {
			row, col := g.Cell(s)
			got = append(got, [2]int{row, col})
		}
		if !slices.Equal(got, *want) {
			t.Errorf("got %v, want %v", got, *want)
		}
	}
}

func TestReachable(t *testing.T) {
	g := drawn("..#. ###.")
	if part := g.Reachable(g.State(1, 3)); part.States() != 2 || part.State(0, 0) != Wall || part.State(0, 3) != 0 {
		t.Errorf("got %+v", part)
	}
}
