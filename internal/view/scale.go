package view

import (
	"math"
	"strconv"
	"strings"

	"github.com/goldset/goldset/internal/stats"
)

// position is a place in a plot, in hundredths of its width or height. With no
// fixed units a plot fits any screen or paper, and its text keeps its size.
type position float64

func (p position) number() string {
	return strconv.FormatFloat(math.Round(float64(p)*100)/100, 'f', -1, 64)
}
func (p position) String() string { return p.number() + "%" }

// scale places values from low to high.
type scale struct{ low, high float64 }

func (s scale) at(value float64) position {
	return position(100 * min(1, max(0, (value-s.low)/(s.high-s.low))))
}

// down places a value on a vertical axis, which SVG counts from the top.
func (s scale) down(value stats.Number) position { return 100 - s.at(float64(value)) }

// bar is an estimate with its interval.
type bar struct {
	Defined        bool
	Low, Mid, High position
}

func (s scale) bar(estimate, low, high stats.Number) bar {
	if !estimate.Defined() || !low.Defined() || !high.Defined() {
		return bar{}
	}
	return bar{true, s.at(float64(low)), s.at(float64(estimate)), s.at(float64(high))}
}

type tick struct {
	At    position
	Label string
}

func (s scale) ticks(step float64, label func(float64) string) (all []tick) {
	for i := int(math.Ceil(s.low/step - 1e-9)); float64(i) <= s.high/step+1e-9; i++ {
		value := float64(i) * step
		text := label(value)
		if whole, unit, found := strings.Cut(text, ".0"); found && strings.Trim(unit, "%") == "" {
			text = whole + unit
		}
		all = append(all, tick{s.at(value), text})
	}
	return all
}

func (s scale) ticksDown(step float64, label func(float64) string) []tick {
	all := s.ticks(step, label)
	for i := range all {
		all[i].At = 100 - all[i].At
	}
	return all
}

// roundStep returns the least round number that is at least size, which is above 0.
func roundStep(size float64) float64 {
	unit := math.Pow(10, math.Floor(math.Log10(size)))
	for _, multiple := range []float64{1, 2, 2.5, 5} {
		if multiple*unit >= size*(1-1e-9) {
			return multiple * unit
		}
	}
	return 10 * unit
}

// rateScale takes in the rates' intervals, and at least twenty points, so that noise does not look like a cliff.
func rateScale(rates []stats.Rate) (s scale, step float64) {
	low, high := 1.0, 0.0
	for _, r := range rates {
		low, high = min(low, float64(r.Low)), max(high, float64(r.High))
	}
	if lack := 0.2 - (high - low); lack > 0 {
		low = min(max(0, low-lack/2), 0.8)
		high = low + 0.2
	}
	step = roundStep((high - low) / 5)
	return scale{step * math.Floor(low/step+1e-9), min(1, step*math.Ceil(high/step-1e-9))}, step
}
