// Command gen writes the assembly of package kernel. Run it with go generate.
//
// Each kernel is described once, in the operations of a machine, and written for every instruction set.
// To add one, describe it, list it in kernels, and give it a twin and a place in each of package kernel's sets.
package main

import (
	"log"

	"github.com/mmcloughlin/avo/build"
)

func main() {
	build.ConstraintExpr("!noasm")
	laneMasks := laneMaskTable()
	avx512 := &writer{machine: x86{suffix: "AVX512", size: 64}}
	avx512.kernels()
	avx512.expandingScatter()

	avx2 := &writer{machine: x86{suffix: "AVX2", size: 32, laneMasks: laneMasks}}
	avx2.kernels()
	avx2.scatter()
	avx2.sparseVector()
	build.Generate()

	program := &arm64{}
	arm := &writer{machine: neon{arm64: program}}
	arm.kernels()
	arm.scatter()
	arm.sparseVector()
	if err := program.save("../kernels_arm64"); err != nil {
		log.Fatal(err)
	}
}

// kernels writes those that every instruction set has a form of.
func (w *writer) kernels() {
	w.gemm()
	w.sparsePanel()
	w.forward()
	w.backward()
	w.dot()
	w.sum()
	w.axpy()
	w.elementwise("scale", times)
	w.elementwise("divide", over)
	w.rotate()
	w.dotAxpy4()
	w.square()
	w.screen()
}
