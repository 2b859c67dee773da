package train

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"path/filepath"

	"github.com/google/renameio/v2"
)

const (
	logName  = "log.jsonl"
	plotName = "loss.svg"
)

// writeHistory puts the logged steps in dir, as JSON Lines and as a plot.
func writeHistory(dir string, history []Step) error {
	var lines bytes.Buffer
	for _, step := range history {
		if err := json.NewEncoder(&lines).Encode(step); err != nil {
			return err
		}
	}
	return errors.Join(
		renameio.WriteFile(filepath.Join(dir, logName), lines.Bytes(), 0o666),
		renameio.WriteFile(filepath.Join(dir, plotName), plot(history), 0o666))
}

// These are the edges of the area within the plot's axes.
const (
	left, right = 60.0, 690.0
	top, bottom = 40.0, 350.0
)

// These are the parts of the plot, as formats.
const (
	svgStart = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 720 400" ` +
		`font-family="sans-serif" font-size="13" role="img">
<title>Loss by step</title><rect width="100%" height="100%" fill="white"/>
<text x="60" y="22" fill="#2563eb">training loss</text>` +
		`<text x="170" y="22" fill="#c2410c">development loss, without smoothing</text>
<text x="375" y="390" text-anchor="middle">step</text>
`
	svgLossTick = `<path d="M%g %.1fH%g" stroke="#ddd"/><text x="%g" y="%.1f" text-anchor="end">%.3g</text>` + "\n"
	svgStepTick = `<text x="%.1f" y="%g" text-anchor="middle">%.0f</text>` + "\n"
	svgDot      = `<circle cx="%.1f" cy="%.1f" r="3.5" fill="#c2410c"/>`
	svgEnd      = `<polyline points="%s" fill="none" stroke="#2563eb" stroke-width="1.5"/>
<polyline points="%s" fill="none" stroke="#c2410c" stroke-width="1.5"/>%s` + "\n</svg>\n"
)

// plot draws the training and development losses against the step.
func plot(history []Step) []byte {
	highest, lastStep := 1e-3, 1.0
	for _, s := range history {
		highest = max(highest, s.Loss, *cmp.Or(s.DevLoss, &s.Loss))
		lastStep = float64(s.Step)
	}
	lossTick := tick(highest)
	ticks := math.Ceil(highest / lossTick)
	x := func(step float64) float64 { return left + (right-left)*step/lastStep }
	y := func(loss float64) float64 { return bottom - (bottom-top)*loss/(ticks*lossTick) }

	svg := []byte(svgStart)
	for i := range int(ticks) + 1 {
		loss := float64(i) * lossTick
		svg = fmt.Appendf(svg, svgLossTick, left, y(loss), right, left-8, y(loss)+4, loss)
	}
	for step := 0.0; step <= lastStep; step += max(1, tick(lastStep)) {
		svg = fmt.Appendf(svg, svgStepTick, x(step), bottom+20, step)
	}
	var training, dev, dots []byte
	for _, s := range history {
		at := x(float64(s.Step))
		training = fmt.Appendf(training, "%.1f,%.1f ", at, y(s.Loss))
		if s.DevLoss != nil {
			dev = fmt.Appendf(dev, "%.1f,%.1f ", at, y(*s.DevLoss))
			dots = fmt.Appendf(dots, svgDot, at, y(*s.DevLoss))
		}
	}
	return fmt.Appendf(svg, svgEnd, training, dev, dots)
}

// tick returns a round distance that cuts a range from 0 into at most eight parts.
func tick(end float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(end/8)))
	for _, factor := range []float64{1, 2, 5} {
		if end <= 8*factor*power {
			return factor * power
		}
	}
	return 10 * power
}
