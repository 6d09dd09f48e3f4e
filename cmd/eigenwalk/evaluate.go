package main

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/eigenwalk/eigenwalk/internal/graphfile"
	"github.com/eigenwalk/eigenwalk/matio"
	"github.com/eigenwalk/eigenwalk/smdp"
	"github.com/eigenwalk/eigenwalk/value"
)

type evaluateCommand struct {
	walkFlags
	Rewards string  `required:"" placeholder:"FILE" help:"A reward for each vertex, or several columns of them: .npy, .npz, .mtx, or a table, which may have keys."`
	Gamma   float64 `required:"" placeholder:"G" help:"The discount; 1 gives the total reward until a terminal vertex."`
	rescaleFlag
	Method    value.Method `enum:"auto,direct,iterative,multilevel,wavelet" default:"auto" help:"One of ${enum}."`
	Precision float64      `placeholder:"X" help:"Of the wavelet tree (default: 1e-6)."`
	Output    string       `short:"o" placeholder:"FILE" help:"Save the values as .npy, .npz, .csv or .mtx."`
}

func (evaluateCommand) Help() string {
	return `Solves V = r + γPV, where P is the walk on the graph. A vertex with no way out is terminal (absorbing).

Example:

  eigenwalk evaluate policy.mtx --rewards r.npy --gamma 0.99 -o V.npy`
}

func (c *evaluateCommand) Run(s *session) error {
	if err := checkOutputs(c.Output); err != nil {
		return err
	}
	in, err := c.readChain(s, smdp.ChainOptions{})
	if err != nil {
		return err
	}
	rewards, err := s.readColumns(c.Rewards, in)
	if err != nil {
		return err
	}
	if c.Rescale == nil && (in.Rates || in.mayBeRates()) {
		return errors.New("the weights are, or may be, a CTMC's rates, but values are discounted by step; " +
			"for those of its embedded jump chain, give --rescale")
	}
	if err := c.settleRows(s, in, c.Gamma); err != nil {
		return err
	}
	n, count := rewards.Dims()
	if in.withEnd != nil {
		rewards = rewards.Grow(1, 0).(*mat.Dense)
		rewards.SetRow(n, make([]float64, count))
	}
	start := time.Now()
	o := &value.Options{Settings: s.settings, Method: c.Method, Precision: c.Precision}
	r, err := value.Evaluate(s.ctx, in.walk(), c.Gamma, rewards, o)
	if err != nil {
		return err
	}
	r.Values = r.Values.Slice(0, n, 0, count).(*mat.Dense)
	s.report(fields{"method": r.Method, "residual": r.Residual},
		"method %s; values from %.6g to %.6g, Bellman residual %.2g",
		r.Method, mat.Min(r.Values), mat.Max(r.Values), r.Residual)
	s.finished(start)
	return s.write(c.Output, func() error {
		return matio.SaveColumns(s.ctx, c.Output, "value", r.Values, in.labelsFor(c.Output))
	})
}

type rescaleFlag struct {
	Rescale *bool `negatable:"" help:"Divide each row by its sum; or not, so that the walk stops with the probability that a row lacks (default: yes, but ask if it is substochastic)."`
}

// settleRows decides whether the rows are weights to rescale, or probabilities as they stand.
func (c *rescaleFlag) settleRows(s *session, in *input, gamma float64) error {
	if rescale := c.Rescale != nil && *c.Rescale; !rescale && in.pairSums != nil {
		if x := shortRow(in.pairSums, gamma); x >= 0 {
			return fmt.Errorf("the probabilities of one state and action sum to %.12g; "+
				"give the rest to a row that is done, or take them as weights with --rescale", in.pairSums[x])
		}
	}
	if rows, cols := in.matrix.Dims(); rows != cols || rows == 0 || in.withEnd != nil {
		return nil // the solver refuses the first two, and the last is probabilities already
	}
	sums := in.rowSums()
	if c.Rescale == nil {
		if v := shortRow(sums, gamma); v >= 0 && in.cloud == nil {
			return fmt.Errorf("the row of %s sums to %.12g, and none to more than 1, so the rows could be weights, or "+
				"probabilities of a walk that may stop (substochastic); settle it with --rescale or --no-rescale",
				in.quoted(v), sums[v])
		}
	} else if !*c.Rescale {
		s.report(nil, "the rows were not rescaled: the walk stops with the probability that a row lacks")
		return in.stopShortRows(sums)
	}
	reportRescaling(s, sums)
	return nil
}

// shortRow returns a row that shows a matrix to be substochastic, or −1. Where some row is above 1
// by rounding, so may others be below it.
func shortRow(sums []float64, gamma float64) int {
	const (
		tolerated = 1e-4  // a lack of δ in each row changes the values by δ/(1 − γ), relatively
		rounding  = 1e-12 // of a sum in float64
	)
	excess := slices.Max(sums) - 1
	// Probabilities that are all lost in rounding would make no walk at all.
	if excess > graphfile.SumSlack || slices.Max(sums) < rounding {
		return -1
	}
	lack := max(rounding, tolerated*(1-gamma), 4*excess)
	return slices.IndexFunc(sums, func(sum float64) bool { return sum > 0 && sum < 1-lack })
}
