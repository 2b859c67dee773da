package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize"
)

// The plotting area inside an SVG of 480 by 190. The page's template draws the axes around it.
const (
	plotLeft, plotWidth    = 52.0, 414.0
	plotBottom, plotHeight = 150.0, 140.0
	maxBars                = 61
)

type plot struct {
	Title, Axis string
	Histogram   Histogram
	Bars        []bar
	X, Y        []tick
	Mark        float64 // where a vertical line stands, unless it is 0
}

type bar struct {
	X, Y, Width, Height float64
	Label               string
}

type tick struct {
	At    float64
	Label string
}

// newPlot lays a histogram out. A long tail is gathered in the last bar.
func newPlot(title, axis string, h Histogram) plot {
	p := plot{Title: title, Axis: axis, Histogram: h}
	bins := slices.Clone(h.Bins[:min(len(h.Bins), maxBars)])
	for _, count := range h.Bins[len(bins):] {
		bins[maxBars-1] += count
	}
	step := roundStep(float64(slices.Max(bins)) / 4)
	top := max(1, math.Ceil(float64(slices.Max(bins))/step)) * step
	for y := 0.0; y <= top; y += step {
		p.Y = append(p.Y, tick{tenths(plotBottom - y/top*plotHeight), humanize.Comma(int64(y))})
	}
	slot := plotWidth / float64(len(bins))
	barsPerTick := int(roundStep(float64(len(bins)) / 12))
	for i, count := range bins {
		value := short(float64(i) * h.Width)
		label := value
		if i == maxBars-1 && len(h.Bins) > maxBars {
			label += " or more"
			value += "+"
		} else if h.Width < 1 && i > 0 {
			label = fmt.Sprintf("over %s, up to %s", short(float64(i-1)*h.Width), value)
		}
		if i%barsPerTick == 0 {
			p.X = append(p.X, tick{tenths(plotLeft + (float64(i)+0.5)*slot), value})
		}
		if count > 0 {
			// Even one row among millions shows.
			height := tenths(max(1, float64(count)/top*plotHeight))
			x, y := tenths(plotLeft+(float64(i)+0.1)*slot), tenths(plotBottom-height)
			p.Bars = append(p.Bars, bar{x, y, tenths(0.8 * slot), height, label + ": " + rowCount(count)})
		}
	}
	return p
}

// roundStep returns the least of 1, 2, 5, 10, 20 and so on that is at least x.
func roundStep(x float64) float64 {
	for scale := 1.0; ; scale *= 10 {
		for _, digit := range []float64{1, 2, 5} {
			if digit*scale >= x {
				return digit * scale
			}
		}
	}
}

func tenths(x float64) float64 { return math.Round(x*10) / 10 }

// short writes x with at most two decimals.
func short(x float64) string { return strconv.FormatFloat(math.Round(x*100)/100, 'f', -1, 64) }
