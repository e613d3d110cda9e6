package page

import (
	"math"
	"strconv"
	"strings"

	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/stats"
)

// Position is a place in a plot, as a fraction of its width or height. With no fixed units
// a plot fits any screen or paper, and its text keeps its size.
type Position float64

func (p Position) number() string {
	return strconv.FormatFloat(math.Round(float64(p)*1e4)/100, 'f', -1, 64)
}
func (p Position) String() string { return p.number() + "%" }

// Axis places the values from Low to High.
type Axis struct {
	Title     string
	Low, High float64
	Ticks     []Tick
}

// Tick is a labelled value on an axis.
type Tick struct {
	Value float64
	Label string
}

// At places a value from the left. One beyond the axis goes to its end.
func (a Axis) At(value float64) Position {
	return Position(min(1, max(0, (value-a.Low)/(a.High-a.Low))))
}

// Down places a value from the top, as SVG counts.
func (a Axis) Down(value float64) Position { return 1 - a.At(value) }

// Every returns the axis with a tick at each multiple of step.
func (a Axis) Every(step float64, label func(float64) string) Axis {
	for i := int(math.Ceil(a.Low/step - 1e-9)); float64(i) <= a.High/step+1e-9; i++ {
		value := float64(i) * step
		a.Ticks = append(a.Ticks, Tick{value, wholeIfRound(label(value))})
	}
	return a
}

// wholeIfRound turns 20.0 into 20, and 20.0% into 20%.
func wholeIfRound(number string) string {
	return strings.TrimSuffix(strings.Replace(number, ".0%", "%", 1), ".0")
}

// Bar is an estimate with its interval, placed on an axis.
type Bar struct {
	Low, Mid, High Position
	Zero           Position // 0 unless zero is inside the axis
}

// Bar returns nil if a figure is undefined.
func (a Axis) Bar(estimate, low, high stats.Number) *Bar {
	if !(estimate + low + high).Defined() {
		return nil
	}
	return &Bar{a.At(float64(low)), a.At(float64(estimate)), a.At(float64(high)), a.At(0)}
}

// RoundStep returns the least round number that is at least size, which is above 0.
func RoundStep(size float64) float64 {
	unit := math.Pow(10, math.Floor(math.Log10(size)))
	for _, multiple := range []float64{1, 2, 2.5, 5} {
		if multiple*unit >= size*(1-1e-9) {
			return multiple * unit
		}
	}
	return 10 * unit
}

// RateAxis takes in the dots' intervals, and at least twenty points, so that noise does not look like a cliff.
func RateAxis(dots []Dot) Axis {
	low, high := 1.0, 0.0
	for _, d := range dots {
		low = min(low, d.Low)
		high = max(high, d.High)
	}
	if lack := 0.2 - (high - low); lack > 0 {
		low = min(max(0, low-lack/2), 0.8)
		high = low + 0.2
	}
	step := RoundStep((high - low) / 5)
	a := Axis{Title: "Pass rate", Low: step * math.Floor(low/step+1e-9), High: min(1, step*math.Ceil(high/step-1e-9))}
	return a.Every(step, phrase.Percent[float64])
}
