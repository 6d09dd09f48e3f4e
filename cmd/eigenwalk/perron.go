package main

import (
	"fmt"
	"time"

	"github.com/eigenwalk/eigenwalk/matio"
	"github.com/eigenwalk/eigenwalk/perron"
)

type teleportFlag struct {
	Eta *float64 `placeholder:"X" help:"Probability of following an edge rather than teleporting; 1 means never teleport."`
}

func (f *teleportFlag) Validate() error {
	if f.Eta != nil && !(*f.Eta > 0 && *f.Eta <= 1) {
		return fmt.Errorf("--eta is %v, but must be above 0 and at most 1", *f.Eta)
	}
	return nil
}

// eta returns the value for the library, where 0 means the default.
func (f *teleportFlag) eta() float64 {
	if f.Eta == nil {
		return 0
	}
	return *f.Eta
}

type perronCommand struct {
	inputFlags
	teleportFlag
	Method perron.Method `default:"auto" help:"One of auto, power, gth."`
	Output string        `short:"o" placeholder:"FILE" help:"Save as .npy, .npz, .csv or .mtx."`
}

func (c *perronCommand) Run(s *session) error {
	if err := checkOutputs(c.Output); err != nil {
		return err
	}
	in, err := c.read(s)
	if err != nil {
		return err
	}
	start := time.Now()
	r, err := perron.Stationary(s.ctx, in.matrix, &perron.Options{Settings: s.settings, Method: c.Method, Eta: c.eta()})
	if err != nil {
		return err
	}
	s.report(fields{"method": r.Method, "residual": r.Residual, "iterations": r.Iterations, "factor_entries": r.FactorEntries},
		"method %s, componentwise residual %.2g", r.Method, r.Residual)
	s.finished(start)
	return s.write(c.Output, func() error { return matio.SaveVector(s.ctx, c.Output, "psi", r.Psi, in.labels) })
}
