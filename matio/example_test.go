package matio_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"gonum.org/v1/gonum/floats"

	"github.com/eigenwalk/eigenwalk/basis"
	"github.com/eigenwalk/eigenwalk/matio"
	"github.com/eigenwalk/eigenwalk/mdp"
	"github.com/eigenwalk/eigenwalk/smdp"
)

func ExampleReadFile() {
	in, err := matio.ReadFile(context.Background(), "testdata/trains.csv", nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(in.Format, in.Names.Text, in.Matrix.At(0, 1))
	// Output: edges [Basel Bern Zürich] 12
}

func ExampleSaveBasis() {
	ctx := context.Background()
	in, err := matio.ReadFile(ctx, "testdata/trains.csv", nil)
	if err != nil {
		log.Fatal(err)
	}
	b, err := basis.Directed(ctx, in.Matrix, 2, nil)
	if err != nil {
		log.Fatal(err)
	}
	folder, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(folder) }()

	path := filepath.Join(folder, "basis.npz")
	if err := matio.SaveBasis(ctx, path, b, matio.Labels{*in.Names}); err != nil {
		fmt.Println(err)
		return
	}
	loaded, labels, err := matio.LoadBasis(ctx, path)
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Printf("%.2f %v\n", loaded.Values[1], labels[0].Text)
	// Output: 1.50 [Basel Bern Zürich]
}

// A saved basis serves the learners from disk, whatever its size.
func ExampleOpenBasis() {
	ctx := context.Background()
	check := func(err error) {
		if err != nil {
			log.Panic(err)
		}
	}
	folder, err := os.MkdirTemp("", "example")
	check(err)
	defer func() { _ = os.RemoveAll(folder) }()
	path := filepath.Join(folder, "corridor.npz")

	corridor, err := mdp.NewGrid(1, 6, func(_, _ int) bool { return true })
	check(err)
	corridor, err = corridor.WithGoal(0, 5)
	check(err)
	process, err := smdp.NewProcess(corridor)
	check(err)
	model, err := process.Model(ctx, nil)
	check(err)
	b, err := basis.Directed(ctx, model.PairGraph(nil), 24, nil)
	check(err)
	check(matio.SaveBasis(ctx, path, b, nil))

	saved, err := matio.OpenBasis(ctx, path)
	check(err)
	features, err := process.PairFeatures(saved)
	check(err)
	learnt, err := process.Learn(ctx, features, &smdp.LearnOptions{Episodes: 200})
	check(err)
	check(saved.Close())
	fmt.Println(learnt.Policy.Act(4) == mdp.East)
	// Output: true
}

func ExampleOpenStream() {
	ctx := context.Background()
	graph, err := matio.OpenStream(ctx, "testdata/scipy-square.npz", nil)
	if err != nil {
		log.Fatal(err)
	}
	total := 0.0
	n, err := graph.Entries(ctx, func(_, _ []int32, weights []float64) error {
		total += floats.Sum(weights)
		return nil
	})
	fmt.Println(n, total, err)
	// Output: 3 15 <nil>
}
