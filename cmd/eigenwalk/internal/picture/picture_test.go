package picture

import (
	"image/color"
	"image/png"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"gonum.org/v1/plot/vg"

	"github.com/eigenwalk/eigenwalk/smdp/env"
)

func TestCrowdedLabelsDoNotOverlap(t *testing.T) {
	frame := vg.Rectangle{Max: vg.Point{X: 400, Y: 300}}
	for seed := range uint64(50) {
		rng := rand.New(rand.NewPCG(seed, 1))
		var points, sizes []vg.Point
		for range 8 {
			points = append(
				points,
				vg.Point{X: vg.Length(300 + 60*rng.Float64()), Y: vg.Length(100 + 30*rng.Float64())},
			)
			sizes = append(sizes, vg.Point{X: 36, Y: 11})
		}
		boxes := placeLabels(frame, points, sizes)
		for i, box := range boxes {
			if overlapsAny(box, boxes[:i]) || !within(box, frame) {
				t.Fatalf("seed %d: label %d is at %v among %v", seed, i, box, boxes)
			}
		}
	}
}

func TestSignedScaleHasTheHalvesThatValuesNeed(t *testing.T) {
	white := signedScale([]float64{-1, 1}, 1).colour(0)
	for _, c := range []struct {
		values []float64
		lo, hi float64
		above  bool
	}{
		{[]float64{-1, 3}, -2, 2, true},
		{[]float64{0, 1, math.NaN()}, 0, 2, false},
		{[]float64{-2, 0}, -2, 0, false},
	} {
		s := signedScale(c.values, 2)
		if s.lo != c.lo || s.hi != c.hi || s.above != c.above || s.under || s.colour(0) != white || len(s.ticks) < 3 {
			t.Errorf("%v: from %v to %v, pointed %v and %v, ticks %v", c.values, s.lo, s.hi, s.under, s.above, s.ticks)
		}
	}
}

func TestBarriersShow(t *testing.T) {
	g := env.TwoRooms(0, 9)
	var f Figure
	f.Signed("", g, make([]float64, g.States()))
	path := filepath.Join(t.TempDir(), "rooms.png")
	if err := f.Save(t.Context(), path); err != nil {
		t.Fatal(err)
	}
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	img, err := png.Decode(file)
	if err != nil {
		t.Fatal(err)
	}
	const margin, cell, closedRows = 12, 16, 8 // pixels, and rows without a door
	dark := 0
	for y := range img.Bounds().Dy() {
		if color.GrayModel.Convert(img.At(margin+10*cell, y)) == wall {
			dark++
		}
	}
	if dark < closedRows*(cell-1) {
		t.Errorf("%d pixels of wall between the rooms, want about %d", dark, closedRows*cell)
	}
}
