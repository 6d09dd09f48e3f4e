//go:build !noasm

package kernel

import "golang.org/x/sys/cpu"

// accelerated returns the assembly sets that this processor runs, fastest first.
func accelerated() (sets []set) {
	x := &cpu.X86
	if !x.HasAVX2 || !x.HasFMA {
		return nil
	}
	if x.HasAVX512F && x.HasAVX512DQ && x.HasAVX512VL && x.HasBMI2 {
		sets = append(sets, set{
			"avx512", gemmAVX512, sparsePanelAVX512, forwardAVX512, backwardAVX512,
			dotAVX512, sumAVX512, axpyAVX512, scaleAVX512, divideAVX512, rotateAVX512,
			dotAxpy4AVX512, scatterAVX512, sparseVectorAVX2, squareAVX512, screenAVX512,
		})
	}
	return append(sets, set{
		"avx2", gemmAVX2, sparsePanelAVX2, forwardAVX2, backwardAVX2,
		dotAVX2, sumAVX2, axpyAVX2, scaleAVX2, divideAVX2, rotateAVX2, dotAxpy4AVX2, scatterAVX2, sparseVectorAVX2,
		squareAVX2, screenAVX2,
	})
}
