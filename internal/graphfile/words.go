package graphfile

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/matio"
	"github.com/eigenwalk/eigenwalk/spectrum"
)

// SettlingFlags names the flags that settle how a file is read, if that is what an error is about.
func SettlingFlags(err error) string {
	bad, ok := errors.AsType[*matio.FormatError](err)
	if !ok || bad.Option == "" {
		return ""
	}
	name := strings.ToLower(bad.Option)
	var flags []string
	for _, value := range bad.Values {
		switch value {
		case "true":
			flags = append(flags, "--"+name)
		case "false":
			flags = append(flags, "--no-"+name)
		default:
			flags = append(flags, "--"+name+" "+value)
		}
	}
	return "; settle it with " + strings.Join(flags, " or ")
}

// WithTimeLeft adds an estimate to the reports of passes, whose fraction is that of the whole job.
func WithTimeLeft(report func(eigenwalk.Progress)) func(eigenwalk.Progress) {
	if report == nil {
		return nil
	}
	const leastAdvance = 0.02 // less says little of the pace
	var start time.Time
	var first float64 // above 0 if the job resumes
	return func(now eigenwalk.Progress) {
		switch advance := now.Fraction - first; {
		case !strings.HasPrefix(now.Stage, "pass "):
		case start.IsZero():
			start, first = time.Now(), now.Fraction
		case advance >= leastAdvance:
			left := time.Duration(float64(time.Since(start)) * (1 - now.Fraction) / advance)
			now.Stage += fmt.Sprintf(", about %v left", left.Round(time.Second))
		}
		report(now)
	}
}

// DescribeScale returns what a job in passes did: as fields of a JSON report, and as a line.
func DescribeScale(s spectrum.Scale) (facts map[string]any, line string) {
	facts = map[string]any{
		"parts": s.Parts, "interface": s.Interface, "passes": s.Passes, "resumed": s.Resumed,
		"bytes_written": s.BytesWritten, "bytes_read": s.BytesRead, "coordinator_seconds": s.CoordinatorSeconds,
	}
	line = fmt.Sprintf("%d passes over %d parts, with an interface of %d vertices; %.3g GB written and %.3g GB read",
		s.Passes, s.Parts, s.Interface, float64(s.BytesWritten)/1e9, float64(s.BytesRead)/1e9)
	if s.Interface == 0 { // as for a basis in parts
		line = fmt.Sprintf("the parts were kept on disk; %.3g GB written", float64(s.BytesWritten)/1e9)
	}
	if s.Resumed {
		line += "; it resumed from an earlier run"
	}
	return facts, line
}
