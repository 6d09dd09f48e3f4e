package frontal

import (
	"cmp"
	"slices"

	"github.com/eigenwalk/eigenwalk/internal/mem"
	"github.com/eigenwalk/eigenwalk/internal/order"
	"github.com/eigenwalk/eigenwalk/internal/par"
)

const (
	// taskCount is about how many tasks share the leaves: enough to balance many cores.
	taskCount = 128
	// leastTaskCost is the cost below which a task is not worth handing over.
	leastTaskCost = 50_000
	// frontOverhead is the fixed cost of a front.
	frontOverhead = 150
	// A front of its own costs as much as frontZeros stored zeros, and one more for so many entries of
	// the update that it passes on.
	frontZeros, updatesPerZero = 8, 32
)

// layout turns an assembly tree into fronts and tasks.
//
// A subtree is heavy if it costs more than a grain. Each unbranched chain of heavy nodes is a
// task, and the light subtrees that hang on it are batched into tasks of about a grain.
type layout struct {
	*Plan
	nodes  []branch // the tree's, and then an empty root above all
	grain  float64
	placed int32 // positions given out
}

type branch struct {
	order.Node
	cost           float64 // of the subtree
	child, sibling int32
	into           int32 // the node that this one was merged into, or itself
	front          int32
}

func layOut(p *par.Pool, tree *order.Tree, lean bool) *Plan {
	root := int32(len(tree.Nodes))
	l := layout{Plan: &Plan{lean: lean}, nodes: mem.Make[branch](p.Arena(), len(tree.Nodes)+1)}
	defer mem.Release(p.Arena(), l.nodes)
	p.Ranges(len(l.nodes), 1<<14, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			node := order.Node{Parent: order.None}
			if i < len(tree.Nodes) {
				node = tree.Nodes[i]
			}
			if node.Parent == order.None {
				node.Parent = root
			}
			l.nodes[i] = branch{Node: node, child: order.None, sibling: order.None, into: int32(i)}
		}
	})
	fronts := l.amalgamate()
	l.Fronts, l.children = make([]Front, fronts)[:0], make([]int32, fronts)[:0]
	l.grain = max(l.nodes[root].cost/taskCount, leastTaskCost)
	l.placeChain(root)

	// Merged nodes keep their order inside a front. Any other would repeat one pattern of rounding
	// errors in every front of a long chain.
	next, taken := make([]int32, len(tree.Nodes)), make([]int32, fronts) // positions, by node and by front
	for i, node := range tree.Nodes {
		front := l.nodes[l.nodes[i].into].front
		next[i], taken[front] = l.Fronts[front].First+taken[front], taken[front]+node.Width
	}
	l.Order = make([]int32, len(tree.NodeOf))
	l.Position = tree.NodeOf
	for v, node := range tree.NodeOf {
		at := l.placed + int32(l.Kept)
		if node == order.None {
			l.Kept++
		} else {
			at = next[node]
			next[node]++
		}
		l.Order[at] = int32(v)
		l.Position[v] = at
	}
	return l.Plan
}

// amalgamate merges a node into its parent where the zeros that this stores cost less than a
// front of its own. It then links the nodes that remain, and returns how many there are.
func (l *layout) amalgamate() (count int) {
	root := int32(len(l.nodes) - 1)
	for i := range root {
		b := &l.nodes[i]
		parent, border := &l.nodes[b.Parent], int(b.Border)
		zeros := int(b.Width) * (int(parent.Width+parent.Border) - border)
		worth := frontZeros
		if !l.lean {
			worth += border * border / updatesPerZero
		}
		if b.Parent != root && zeros <= worth {
			parent.Width, b.into = parent.Width+b.Width, b.Parent
		}
	}
	for i := root; i >= 0; i-- {
		l.nodes[i].into = l.nodes[l.nodes[i].into].into
	}
	for i := range root {
		if b := &l.nodes[i]; b.into == i {
			b.Parent = l.nodes[b.Parent].into
			parent := &l.nodes[b.Parent]
			b.cost += frontOverhead + b.Cost()
			b.sibling, parent.child, parent.cost = parent.child, i, parent.cost+b.cost
			count++
		}
	}
	return count + 1
}

// placeChain places the subtree under a heavy node, and returns the task that holds the node.
func (l *layout) placeChain(top int32) int {
	var chain, heavy, light []int32
	for heavy = []int32{top}; len(heavy) == 1; {
		chain = append(chain, heavy[0])
		heavy = heavy[:0]
		for c := l.nodes[chain[len(chain)-1]].child; c != order.None; c = l.nodes[c].sibling {
			if l.nodes[c].cost > l.grain {
				heavy = append(heavy, c)
			} else {
				light = append(light, c)
			}
		}
	}
	slices.SortStableFunc(heavy, func(a, b int32) int { return cmp.Compare(l.nodes[b].cost, l.nodes[a].cost) })
	var children []int
	for _, c := range heavy {
		children = append(children, l.placeChain(c))
	}
	for len(light) > 0 {
		children = append(children, l.addTask(nil, func() {
			for cost := 0.0; len(light) > 0 && cost < l.grain; light = light[1:] {
				cost += l.nodes[light[0]].cost
				l.placeSubtree(light[0])
			}
		}))
	}
	return l.addTask(children, func() {
		for _, node := range slices.Backward(chain) {
			l.place(node, node == top)
		}
	})
}

// addTask makes a task of the fronts that fill places.
func (l *layout) addTask(children []int, fill func()) int {
	t := Task{Lo: len(l.Fronts), From: int(l.placed), Children: children}
	fill()
	t.Hi, t.To = len(l.Fronts), int(l.placed)
	l.Tasks = append(l.Tasks, t)
	return len(l.Tasks) - 1
}

// placeSubtree places a subtree in postorder.
func (l *layout) placeSubtree(top int32) {
	for node := top; ; node = l.nodes[node].sibling {
		for l.nodes[node].child != order.None {
			node = l.nodes[node].child
		}
		for ; ; node = l.nodes[node].Parent {
			l.place(node, node == top)
			if node == top {
				return
			}
			if l.nodes[node].sibling != order.None {
				break
			}
		}
	}
}

// place makes the next front of a node whose children are placed.
func (l *layout) place(node int32, exported bool) {
	b, first := &l.nodes[node], len(l.children)
	for c := b.child; c != order.None; c = l.nodes[c].sibling {
		l.children = append(l.children, l.nodes[c].front)
	}
	b.front = int32(len(l.Fronts))
	l.Fronts = append(l.Fronts, Front{
		First: l.placed, Width: b.Width, Border: b.Border, task: int32(len(l.Tasks)),
		firstChild: int32(first), childCount: int32(len(l.children) - first), exported: exported,
	})
	l.placed += b.Width
}
