package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/cmd/eigenwalk/internal/picture"
	"github.com/eigenwalk/eigenwalk/internal/kernel"
	"github.com/eigenwalk/eigenwalk/matio"
)

// session is one run of a command. It gathers the report in both of its forms.
type session struct {
	ctx      context.Context
	stdin    io.Reader
	stdout   io.Writer // for a command that answers as it goes, and so has no report
	stderr   io.Writer
	flags    []string // those that the user gave the command
	settings eigenwalk.Settings
	guard    *guard
	input    *input // once it is read

	fields  map[string]any
	summary []string
}

// fields are entries of the JSON report.
type fields map[string]any

// report adds a line to the summary, and the same facts to the JSON.
func (s *session) report(facts fields, format string, args ...any) {
	if s.fields == nil {
		s.fields = fields{}
	}
	for name, value := range facts {
		s.fields[name] = finiteOrNil(value)
	}
	if format != "" {
		s.summary = append(s.summary, fmt.Sprintf(format, args...))
	}
}

func (s *session) print(w io.Writer, asJSON bool) error {
	if s.fields == nil {
		return nil
	}
	if asJSON {
		return json.NewEncoder(w).Encode(s.fields)
	}
	_, err := fmt.Fprintln(w, strings.Join(s.summary, "\n"))
	return err
}

// finished reports the time since the work started.
func (s *session) finished(start time.Time) {
	seconds := time.Since(start).Seconds()
	s.report(fields{"seconds": seconds, "kernels": kernel.Name()}, "took %.3g s with the %s kernels",
		seconds, kernel.Name())
}

// write calls save if the user asked for the file.
func (s *session) write(path string, save func() error) error {
	if path == "" {
		return nil
	}
	s.report(nil, "wrote %s", path)
	return save()
}

// checkOutputs refuses, before the work, a result or a picture that could not be written.
func checkOutputs(result string, pictures ...string) error {
	for _, path := range pictures {
		if path == "" {
			continue
		}
		if err := picture.Check(path); err != nil {
			return err
		}
	}
	if result == "" {
		return nil
	}
	return matio.CheckOutput(result)
}

// abridged lists the first and last of some numbers.
func abridged(x []float64) string {
	const head = 5
	if len(x) > head+1 {
		return fmt.Sprintf("%s ... %.6g", abridged(x[:head]), x[len(x)-1])
	}
	return strings.Trim(fmt.Sprintf("%.6g", x), "[]")
}
