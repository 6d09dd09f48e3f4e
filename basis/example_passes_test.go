package basis_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/eigenwalk/eigenwalk/basis"
	"github.com/eigenwalk/eigenwalk/csr"
	"github.com/eigenwalk/eigenwalk/matio"
)

// A model gives its graph row by row, and neither the graph nor the basis is ever whole in memory.
func ExampleInPasses() {
	ctx := context.Background()
	folder, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(folder) }()

	const n = 50_000 // states on a ring, which the walk mostly goes round one way
	ring := csr.Rows(n, func(state int, add func(next int, weight float64)) {
		add((state+1)%n, 0.9)
		add((state+n-1)%n, 0.1)
	})
	stored, err := basis.InPasses(ctx, ring, 3, &basis.PassOptions{Scratch: folder})
	if err != nil {
		fmt.Println(err)
		return
	}
	err = matio.SaveStored(ctx, filepath.Join(folder, "ring.npz"), stored, nil)
	fmt.Printf("%.4g %v %v\n", stored.Values, err, stored.Close()) // 1 − cos(2π/n), twice
	// Output: [0 7.896e-09 7.896e-09] <nil> <nil>
}
