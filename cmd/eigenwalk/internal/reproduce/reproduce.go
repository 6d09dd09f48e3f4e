// Package reproduce reruns the experiments of the two papers that eigenwalk follows. Each writes a
// picture, a table or both.
package reproduce

import (
	"context"
	"encoding/csv"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/cmd/eigenwalk/internal/picture"
	"github.com/eigenwalk/eigenwalk/internal/atomicfile"
)

type experiment struct {
	name string
	run  func(*sheet)
}

var experiments = []experiment{
	{"figure-6", embeddings},
	{"figure-7", corner},
	{"figure-9", fourRoomCurves},
	{"figure-10", eightRoomCurves},
	{"figure-11", partedCurves},
	{"partings", partings},
	{"sweep", sweep},
	{"claims", claims},
	{"chain", chainBases},
	{"two-rooms", directedRooms},
	{"pendulum", pendulumBases},
	{"mountain-car", mountainCarBases},
	{"blockers", blockerBases},
	{"circle", circle},
	{"eight-states", eightStates},
	{"scaling-functions", scalingFunctions},
	{"approximation", approximation},
	{"inversion", inversion},
	{"cover-time", coverTime},
}

// Names lists the experiments.
func Names() (names []string) {
	for _, e := range experiments {
		names = append(names, e.name)
	}
	return names
}

// Config is what all experiments share.
type Config struct {
	Settings eigenwalk.Settings
	Folder   string
	Quick    bool // fewer runs and settings, to try things out
}

// Run runs the named experiments, or all, and returns the files written.
func Run(ctx context.Context, c Config, names []string) (files []string, err error) {
	for _, name := range names {
		if !slices.Contains(Names(), name) {
			return nil, fmt.Errorf("the experiment %q is not one of %v", name, Names())
		}
	}
	if err := os.MkdirAll(c.Folder, 0o777); err != nil {
		return nil, err
	}
	if err := atomicfile.Check(filepath.Join(c.Folder, "results.csv")); err != nil {
		return nil, err
	}
	for i, e := range experiments {
		if len(names) > 0 && !slices.Contains(names, e.name) {
			continue
		}
		s := &sheet{Config: c, ctx: ctx}
		if report := c.Settings.Progress; report != nil {
			s.Settings.Progress = func(eigenwalk.Progress) {
				report(eigenwalk.Progress{Stage: e.name, Fraction: float64(i) / float64(len(experiments))})
			}
		}
		written, err := s.complete(e)
		files = append(files, written...)
		if err != nil {
			return files, fmt.Errorf("%s: %w", e.name, err)
		}
	}
	return files, nil
}

// sheet gathers one experiment's results.
type sheet struct {
	Config
	ctx    context.Context
	figure picture.Figure
	table  [][]string
}

// failure carries an error out of an experiment, which then reads like its description.
type failure struct{ error }

func must[T any](value T, err error) T {
	if err != nil {
		panic(failure{err})
	}
	return value
}

func (s *sheet) complete(e experiment) (files []string, err error) {
	defer func() {
		if caught := recover(); caught != nil {
			f, ours := caught.(failure)
			err = f.error
			if !ours {
				panic(caught)
			}
		}
	}()
	e.run(s)
	path := filepath.Join(s.Folder, e.name)
	files = []string{path + ".csv"}
	writeTable := func(w io.Writer) error { return csv.NewWriter(w).WriteAll(s.table) }
	err = atomicfile.Write(s.ctx, files[0], writeTable)
	if err == nil && !s.figure.Empty() {
		files = append(files, path+".png")
		err = s.figure.Save(s.ctx, path+".png")
	}
	return files, err
}

// row adds a row to the table. The first is its header.
func (s *sheet) row(cells ...any) {
	record := make([]string, len(cells))
	for i, cell := range cells {
		if x, ok := cell.(float64); ok {
			cell = fmt.Sprintf("%.6g", x)
		}
		record[i] = fmt.Sprint(cell)
	}
	s.table = append(s.table, record)
}

// effort returns the full number of something, or a small one for a quick run.
func (s *sheet) effort(full int) int {
	if s.Quick {
		return min(full, 2)
	}
	return full
}

// some returns all settings, or the first and the middle one for a quick run.
func some[T any](s *sheet, all []T) []T {
	if s.Quick && len(all) > 2 {
		return []T{all[0], all[len(all)/2]}
	}
	return all
}

// seeded returns the settings for the i-th independent repeat.
func (s *sheet) seeded(i int) eigenwalk.Settings {
	settings := s.Settings
	settings.Seed = settings.Seed*1000 + uint64(i)
	return settings
}
