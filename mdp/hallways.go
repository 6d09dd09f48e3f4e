package mdp

import "slices"

// Hallways returns the states that join rooms: the middle cell of each straight passage, one cell
// wide, whose two ends are not otherwise in one room.
func (g *Grid) Hallways() (hallways []int) {
	narrow := func(s int) bool {
		stays := func(move int) bool { return g.Next(s, move) == s }
		return stays(North) && stays(South) || stays(East) && stays(West)
	}
	room, _ := g.regions(func(s int) bool { return !narrow(s) })
	_, passages := g.regions(narrow)
	for _, passage := range passages {
		if len(g.neighbours(passage, room)) > 1 {
			hallways = append(hallways, passage[len(passage)/2])
		}
	}
	slices.Sort(hallways)
	return hallways
}

// regions splits the states that inside accepts into connected regions, in the order of their
// first states. It returns each state's region, or Wall, and each region's states in rising order.
func (g *Grid) regions(inside func(state int) bool) (region []int, members [][]int) {
	region = slices.Repeat([]int{Wall}, g.States())
	for start := range region {
		if region[start] != Wall || !inside(start) {
			continue
		}
		region[start] = len(members)
		list := []int{start}
		for head := 0; head < len(list); head++ {
			for _, s := range g.around(list[head]) {
				if region[s] == Wall && inside(int(s)) {
					region[s] = len(members)
					list = append(list, int(s))
				}
			}
		}
		slices.Sort(list)
		members = append(members, list)
	}
	return region, members
}

// neighbours returns the distinct labels, other than Wall, of the states beside some states.
func (g *Grid) neighbours(states, label []int) (found []int) {
	for _, from := range states {
		for _, s := range g.around(from) {
			if label[s] != Wall {
				found = append(found, label[s])
			}
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// HallwayOptions returns one option for each room and each hallway beside it, by room and then by
// hallway. An option starts inside its room, and takes a shortest path to its hallway.
func (g *Grid) HallwayOptions() (options []Option) {
	hallway := slices.Repeat([]int{Wall}, g.States())
	for _, s := range g.Hallways() {
		hallway[s] = s
	}
	room, rooms := g.regions(func(s int) bool { return hallway[s] == Wall })
	place := make([]int32, g.States())
	for id, states := range rooms {
		for at, s := range states {
			place[s] = int32(at)
		}
		for _, target := range g.neighbours(states, hallway) {
			option := &hallwayOption{states: states, room: room, id: id, place: place}
			option.plan(g, target)
			options = append(options, option)
		}
	}
	return options
}

type hallwayOption struct {
	states []int
	id     int
	room   []int   // by state
	place  []int32 // by state: where it stands in its room's states
	moves  []uint8 // by place
}

// plan gives each state the first move, in the order of their ids, that gets nearer the target.
func (o *hallwayOption) plan(g *Grid, target int) {
	steps := make([]int32, len(o.states)) // 0 until reached
	distance := func(s int32) int32 {
		if o.room[s] == o.id {
			return steps[o.place[s]]
		}
		if int(s) == target {
			return 0
		}
		return Wall
	}
	for queue := []int32{int32(target)}; len(queue) > 0; queue = queue[1:] {
		for _, s := range g.around(int(queue[0])) {
			if o.room[s] == o.id && distance(s) == 0 {
				steps[o.place[s]] = distance(queue[0]) + 1
				queue = append(queue, s)
			}
		}
	}
	o.moves = make([]uint8, len(o.states))
	for at, s := range o.states {
		next := g.around(s)
		o.moves[at] = uint8(slices.IndexFunc(next[:], func(to int32) bool { return distance(to) == steps[at]-1 }))
	}
}

func (o *hallwayOption) Starts() []int        { return o.states }
func (o *hallwayOption) Action(state int) int { return int(o.moves[o.place[state]]) }

func (o *hallwayOption) Stop(state int) float64 {
	if o.room[state] == o.id {
		return 0
	}
	return 1
}
