package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"regexp"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/eigenwalk/eigenwalk"
)

const progressSteps = 1000

// The columns of a line of progress.
const (
	narrowestBar, widestBar = 8, 30
	figureColumns           = 20 // the percentage, the time so far, and the bar's edges
	longestStage            = 90 // that of a pass
)

// stepName is the part of a pass's stage that a narrow terminal does without.
var stepName = regexp.MustCompile(`: [^,]*`)

// progress is a bar on a terminal. It is nil anywhere else, and then draws nothing.
type progress struct {
	bar   *progressbar.ProgressBar
	stage string
	room  int // for the stage; a line that wraps cannot be drawn over
}

func newProgress(w io.Writer) *progress {
	f, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(f.Fd())) {
		return nil
	}
	columns, _, _ := term.GetSize(int(f.Fd())) // 0 if it is not known
	columns = cmp.Or(columns, 80)
	width := min(widestBar, max(narrowestBar, columns-figureColumns-longestStage))
	// One step more than is ever reached, because a full bar stops for good.
	return &progress{
		bar: progressbar.NewOptions(progressSteps+1, progressbar.OptionSetWriter(w), progressbar.OptionSetWidth(width),
			progressbar.OptionThrottle(80*time.Millisecond), progressbar.OptionSetPredictTime(false),
			progressbar.OptionSetElapsedTime(true)),
		room: max(0, columns-figureColumns-width),
	}
}

// shortened returns what a line has room for of a stage.
func shortened(stage string, room int) string {
	if len(stage) > room {
		stage = stepName.ReplaceAllString(stage, "")
	}
	return fmt.Sprintf("%.*s", room, stage)
}

func (p *progress) callback() func(eigenwalk.Progress) {
	if p == nil {
		return nil
	}
	return func(now eigenwalk.Progress) {
		if now.Stage != p.stage {
			p.stage = now.Stage
			p.bar.Describe(shortened(now.Stage, p.room))
		}
		_ = p.bar.Set(int(now.Fraction * progressSteps)) // a broken terminal must not stop the work
	}
}

func (p *progress) clear() {
	if p != nil {
		_ = p.bar.Clear()
	}
}
