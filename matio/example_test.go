package matio_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/eigenwalk/eigenwalk/basis"
	"github.com/eigenwalk/eigenwalk/matio"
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
