package linear_test

import (
	"context"
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"github.com/eigenwalk/eigenwalk/linear"
)

// Four resistors of one ohm form a ring. One ampere goes in at vertex 0, and out at vertex 1 or 2.
func ExamplePrepare() {
	ctx := context.Background()
	ring := mat.NewDense(4, 4, []float64{
		2, -1, 0, -1,
		-1, 2, -1, 0,
		0, -1, 2, -1,
		-1, 0, -1, 2,
	})
	solver, err := linear.Prepare(ctx, ring, nil)
	if err != nil {
		log.Fatal(err)
	}
	for _, out := range []int{1, 2} {
		currents := mat.NewDense(4, 1, nil)
		currents.Set(0, 0, 1)
		currents.Set(out, 0, -1)
		volts, err := solver.Solve(ctx, currents)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("resistance from 0 to %d: %.2f\n", out, volts.X.At(0, 0)-volts.X.At(out, 0))
	}
	// Output:
	// resistance from 0 to 1: 0.75
	// resistance from 0 to 2: 1.00
}
