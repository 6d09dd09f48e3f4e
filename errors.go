package eigenwalk

import (
	"fmt"
	"strconv"
	"strings"
)

// ArgumentError reports an argument or option that a call cannot take.
type ArgumentError struct {
	Name    string // such as "k" or "the matrix"
	Problem string // such as "is 4, but must be from 1 to 3"
}

func (e *ArgumentError) Error() string { return e.Name + " " + e.Problem }

// EntryError reports a matrix entry that a call cannot take.
type EntryError struct {
	Row, Col int // from 0
	Value    float64
	Problem  string // such as "a weight cannot be negative"
}

func (e *EntryError) Error() string {
	return fmt.Sprintf("the entry at row %d, column %d (counting from 0) is %v: %s", e.Row, e.Col, e.Value, e.Problem)
}

// VertexError reports a vertex, or state, at which a call has no answer.
type VertexError struct {
	Vertex  int    // from 0
	Problem string // such as "is both a target and avoided"
}

func (e *VertexError) Error() string {
	return fmt.Sprintf("vertex %d (counting from 0) %s", e.Vertex, e.Problem)
}

// ReducibleError reports a graph whose walk cannot reach every vertex from every other, where
// the call needs it to. Such a chain is not irreducible.
type ReducibleError struct {
	DeadEnds  []int // the vertices with no way out
	Classes   []int // the first vertex of each closed class: a set that the walk never leaves
	Transient int   // how many vertices are neither
	Remedy    string
	// Split says that teleporting would not help: the caller must choose which components to keep.
	Split bool
}

func (e *ReducibleError) Error() string {
	return e.describe(func(vertices []int) string {
		word := "vertices "
		if len(vertices) == 1 {
			word = "vertex "
		}
		return word + firstFew(vertices, strconv.Itoa, " ") + ", counting from 0"
	})
}

// Describe is Error with the caller's names for the vertices.
func (e *ReducibleError) Describe(name func(vertex int) string) string {
	return e.describe(func(vertices []int) string { return firstFew(vertices, name, ", ") })
}

func (e *ReducibleError) describe(list func(vertices []int) string) string {
	var found []string
	note := func(vertices []int, one, many string) {
		if len(vertices) == 1 {
			found = append(found, fmt.Sprintf("1 %s (at %s)", one, list(vertices)))
		} else if len(vertices) > 1 {
			found = append(found, fmt.Sprintf("%d %s (at %s)", len(vertices), many, list(vertices)))
		}
	}
	note(e.DeadEnds, "dead end", "dead ends")
	note(e.Classes, "closed class", "closed classes")
	if e.Transient == 1 {
		found = append(found, "1 transient vertex")
	} else if e.Transient > 1 {
		found = append(found, fmt.Sprintf("%d transient vertices", e.Transient))
	}
	return fmt.Sprintf("the graph is not strongly connected (irreducible): it has %s; %s",
		strings.Join(found, ", "), e.Remedy)
}

// firstFew names the first few vertices.
func firstFew(vertices []int, name func(int) string, separator string) string {
	const shown = 5
	var names []string
	for _, v := range vertices[:min(shown, len(vertices))] {
		names = append(names, name(v))
	}
	if len(vertices) > shown {
		names = append(names, "...")
	}
	return strings.Join(names, separator)
}

// ConvergenceError reports that a method stopped short of its tolerance. The call that returns
// it also returns its best result.
type ConvergenceError struct {
	Method     string
	Iterations int
	Reached    float64 // the residual, or other measure of error, at the end
	Tolerance  float64
}

func (e *ConvergenceError) Error() string {
	return fmt.Sprintf("%s did not converge: after %d iterations its error measure is %.2g, above %.2g",
		e.Method, e.Iterations, e.Reached, e.Tolerance)
}

// InterfaceError reports a graph that is too large for memory, and that has no small separators to cut it at.
type InterfaceError struct {
	Vertices      int   // in the interface between the parts
	Needed, Limit int64 // bytes of memory
}

func (e *InterfaceError) Error() string {
	return fmt.Sprintf("the graph has no small separators: the interface between its parts has about %d vertices, "+
		"and needs %.3g GB of memory where the limit is %.3g GB",
		e.Vertices, float64(e.Needed)/1e9, float64(e.Limit)/1e9)
}

// DiskError reports work that was refused because it would not fit on a disk.
type DiskError struct {
	Path         string
	Needed, Free int64 // bytes
}

func (e *DiskError) Error() string {
	return fmt.Sprintf("the work needs %.3g GB in %s, and %.3g GB are free",
		float64(e.Needed)/1e9, e.Path, float64(e.Free)/1e9)
}

// MemoryError reports work that was refused because it would not fit in memory.
type MemoryError struct {
	What          string
	Needed, Limit int64 // bytes
}

func (e *MemoryError) Error() string {
	return fmt.Sprintf("%s needs %.3g GB of memory, and the limit is %.3g GB",
		e.What, float64(e.Needed)/1e9, float64(e.Limit)/1e9)
}
