package main

import (
	"fmt"
	"time"

	"github.com/eigenwalk/eigenwalk/csr"
	"github.com/eigenwalk/eigenwalk/eigs"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
	"github.com/eigenwalk/eigenwalk/matio"
)

type solverFlags struct {
	Method    eigs.Method `enum:"auto,dense,shift-invert,substructuring,preconditioned,filtered,lanczos,outliers" default:"auto" help:"Eigensolver: one of ${enum}."`
	Tolerance float64     `placeholder:"X" help:"The most that a residual may be, over the largest wanted eigenvalue, from 1e-10 to 0.1 (default: 1e-4 or less)."`
}

func (f solverFlags) reportTolerance(s *session) {
	if f.Tolerance != 0 {
		s.report(fields{"tolerance": f.Tolerance}, "tolerance %g of the largest wanted eigenvalue", f.Tolerance)
	}
}

type eigsCommand struct {
	inputFlags
	solverFlags
	K       int    `short:"k" required:"" placeholder:"K" help:"Number of eigenpairs."`
	Mass    string `placeholder:"FILE" help:"A positive definite matrix M, to solve Kx = λMx. The vectors are orthonormal in M. The reading flags apply to both files."`
	Largest bool   `help:"Find the largest rather than the smallest."`
	Output  string `short:"o" placeholder:"FILE" help:"Save as .npz (values and vectors), .npy, .csv or .mtx."`
}

func (eigsCommand) Help() string {
	return `Examples:

  eigenwalk eigs stiffness.mtx -k 10 -o modes.npz
  eigenwalk eigs stiffness.mtx --mass mass.mtx -k 10
  eigenwalk eigs covariance.mtx -k 3 --largest`
}

func (c *eigsCommand) Run(s *session) error {
	if err := checkOutputs(c.Output); err != nil {
		return err
	}
	in, err := c.read(s)
	if err != nil {
		return err
	}
	o := &eigs.Options{Settings: s.settings, Method: c.Method, Tolerance: c.Tolerance}
	if c.Mass != "" {
		if o.Mass, err = c.readMass(s, in); err != nil {
			return err
		}
	}
	start := time.Now()
	solve := eigs.Smallest
	if c.Largest {
		solve = eigs.Largest
	}
	r, err := solve(s.ctx, in.matrix, c.K, o)
	if err != nil {
		return err
	}
	c.reportTolerance(s)
	reportSpectrum(s, r)
	s.finished(start)
	return s.write(c.Output, func() error { return matio.SaveEigenpairs(s.ctx, c.Output, r, in.labelsFor(c.Output)) })
}

// readMass returns the mass matrix, which must list the input's unknowns in their order.
func (c *eigsCommand) readMass(s *session, in *input) (*csr.Matrix, error) {
	path := c.Mass
	file, err := s.open(path, c.readingOptions())
	if err != nil {
		return nil, err
	}
	if file.Matrix == nil {
		return nil, fmt.Errorf("%s was read as %s, but the mass must be a square matrix", path, file.Format)
	}
	rows, cols := file.Matrix.Dims()
	if n, _ := in.dims(); rows == n && file.Names != nil && len(in.labels) == 1 {
		for v := range n {
			if name := file.Names.At(v); name != in.labels[0].At(v) {
				return nil, fmt.Errorf("%s has %q where the matrix has %s", path, name, in.quoted(v))
			}
		}
	}
	s.hold(sparse.Open(file.Matrix).Bytes())
	s.report(fields{"mass_entries": file.Matrix.NNZ()},
		"mass %s (%s): %d×%d, %d entries", path, file.Format, rows, cols, file.Matrix.NNZ())
	return file.Matrix, nil
}

func reportSpectrum(s *session, r *eigs.Result) {
	s.report(fields{"k": len(r.Values), "values": r.Values, "gap": r.Gap, "cuts_cluster": r.CutsCluster},
		"%d eigenvalues: %s; gap to the next %.3g", len(r.Values), abridged(r.Values), r.Gap)
	if r.CutsCluster {
		s.report(nil,
			"k cuts a cluster: the next eigenvalue equals the last, so the last vectors are one choice among many")
	}
	s.report(fields{
		"method": r.Method, "residual": r.Residual, "products": r.Products, "factorisations": r.Factorisations,
		"factor_entries": r.FactorEntries, "random_blocks": r.RandomBlocks,
		"none_skipped": r.Evidence(),
	}, "method %s, largest residual %.2g", r.Method, r.Residual)
}
