// Package order chooses an order of elimination that keeps a sparse factorisation sparse.
package order

import "errors"

// Tree is an assembly tree. Each node is a group of vertices that are eliminated together, and
// every edge, given or filled in, joins a vertex to one in the same node or in an ancestor.
type Tree struct {
	NodeOf []int32 // by vertex; None for one that is kept, and not eliminated
	Nodes  []Node  // children before parents
}

// Node is a group of pivots.
type Node struct {
	Parent int32 // or None
	Width  int32 // pivots
	Border int32 // later vertices that the pivots touch; may be an estimate
}

// None is the parent of a root.
const None = -1

// ErrTooCostly says that a factorisation would cost more than its budget.
var ErrTooCostly = errors.New("the matrix is too costly to factor")

// Costs are in nanoseconds of one core. They are compared only with each other, and are
// constants so that one input always takes one route.
const (
	// MultiplyAddCost is the cost of a multiply-add in a large dense product.
	MultiplyAddCost = 0.025
	// FrontEntryCost is the cost of clearing, assembling and passing on one entry of a front.
	FrontEntryCost = 0.5
)

// Entries returns the size of the node's part of a triangular factor.
func (n Node) Entries() float64 {
	w, b := float64(n.Width), float64(n.Border)
	return w*(w+1)/2 + w*b
}

// Cost estimates the time to eliminate the node from an unsymmetric matrix. A symmetric one
// takes half as long.
func (n Node) Cost() float64 {
	w, b := float64(n.Width), float64(n.Border)
	return MultiplyAddCost*w*(w*w/3+w*b+b*b) + FrontEntryCost*(w+b)*(w+b)
}

// appendNodes appends a forest, renumbering its parents.
func appendNodes(nodes, forest []Node) []Node {
	first := int32(len(nodes))
	for _, node := range forest {
		if node.Parent != None {
			node.Parent += first
		}
		nodes = append(nodes, node)
	}
	return nodes
}

// adopt adds a node of the given vertices above the roots among the nodes from first on.
func (t *Tree) adopt(first int, node Node, vertices []int32) {
	id := int32(len(t.Nodes))
	for i := first; i < len(t.Nodes); i++ {
		if t.Nodes[i].Parent == None {
			t.Nodes[i].Parent = id
		}
	}
	for _, v := range vertices {
		t.NodeOf[v] = id
	}
	t.Nodes = append(t.Nodes, node)
}

// Cost estimates the time to factor with the tree.
func (t *Tree) Cost() (cost float64) {
	for _, node := range t.Nodes {
		cost += node.Cost()
	}
	return cost
}
