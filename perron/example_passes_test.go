package perron_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/eigenwalk/eigenwalk/csr"
	"github.com/eigenwalk/eigenwalk/perron"
)

// The mean length of a queue that is served only a little faster than it fills: ρ/(1 − ρ).
func ExampleInPasses() {
	ctx := context.Background()
	const room = 100_000
	queue := csr.Rows(room, func(length int, add func(next int, rate float64)) {
		add(min(length+1, room-1), 0.999)
		add(max(length-1, 0), 1)
	})
	stored, err := perron.InPasses(ctx, queue, &perron.PassOptions{Rates: true, Scratch: os.TempDir()})
	if err != nil {
		log.Fatal(err)
	}
	length, mean := 0.0, 0.0
	err = stored.EachPsi(ctx, func(band []float64) error {
		for _, probability := range band {
			mean += length * probability
			length++
		}
		return nil
	})
	fmt.Printf("%.6f %v %v\n", mean, err, stored.Close())
	// Output: 999.000000 <nil> <nil>
}
