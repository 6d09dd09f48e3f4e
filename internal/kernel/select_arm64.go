//go:build !noasm

package kernel

// accelerated returns NEON, which every arm64 processor has.
func accelerated() []set {
	return []set{{
		"neon", gemmNEON, sparsePanelNEON, forwardNEON, backwardNEON,
		dotNEON, sumNEON, axpyNEON, scaleNEON, divideNEON, rotateNEON, dotAxpy4NEON, scatterNEON, sparseVectorNEON,
		squareNEON, screenNEON,
	}}
}
