package lab

import (
	"github.com/eigenwalk/eigenwalk/basis"
	"github.com/eigenwalk/eigenwalk/smdp"
)

// Parting says how to cut a graph for a basis in parts.
type Parting struct {
	Parts      int // 0 for a basis of the whole
	Overlap    *int
	Flow       bool
	SplitState bool
}

// Options returns the library's options, for a graph of the given pairs, or with nil for any other.
func (p Parting) Options(o basis.Options, pairs *smdp.Pairs) *basis.PartOptions {
	options := &basis.PartOptions{Options: o, Overlap: p.Overlap, Flow: p.Flow}
	for x := 0; pairs != nil && !p.SplitState && x < pairs.Len(); x++ {
		state, _ := pairs.At(x)
		options.Groups = append(options.Groups, state)
	}
	return options
}
