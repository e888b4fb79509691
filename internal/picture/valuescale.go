package picture

import (
	"math"
	"strconv"
	"strings"
)

// valueScale runs from one round number to another, in equal steps.
type valueScale struct {
	// A step is unit times ten to the exponent, and the scale starts at first steps.
	unit, exponent int
	first, steps   int64
}

// valueScaleOf returns the finest scale that holds a panel's values in at most so many steps, which must be 2 or more.
func valueScaleOf(p panel, maxSteps int64) valueScale {
	least, greatest := p.extent()
	if p.name != "" { // differences are read against 0
		least, greatest = min(least, 0), max(greatest, 0)
	}
	// Values that float64 barely tells apart are drawn as one, in the middle.
	if size := max(math.Abs(least), math.Abs(greatest)); greatest-least <= max(size*1e-14, 1e-290) {
		margin := size / 10
		if margin < 1e-290 {
			margin = 1
		}
		least, greatest = least-margin, greatest+margin
	}
	for exponent := exponentOf(greatest-least) - 2; ; exponent++ {
		for _, unit := range []int{1, 2, 5} {
			s := valueScale{unit: unit, exponent: exponent}
			first, last := math.Floor(least/s.step()), math.Ceil(greatest/s.step())
			if last-first <= float64(maxSteps) {
				s.first, s.steps = int64(first), int64(last-first)
				return s
			}
		}
	}
}

// exponentOf is the floor of the common logarithm, alike on every processor.
func exponentOf(f float64) int {
	_, digits, _ := strings.Cut(strconv.FormatFloat(f, 'e', -1, 64), "e")
	exponent, _ := strconv.Atoi(digits) // every finite number has one
	return exponent
}

func (s valueScale) step() float64 { return float64(s.unit) * math.Pow10(s.exponent) }

func (s valueScale) place(value float64) float64 {
	return (value/s.step() - float64(s.first)) / float64(s.steps)
}

func (s valueScale) ticks() (ticks []tick) {
	for i := range s.steps + 1 {
		ticks = append(ticks, tick{float64(i) / float64(s.steps), spellRound((s.first+i)*int64(s.unit), s.exponent)})
	}
	return ticks
}

// spellRound spells n times ten to an exponent: 2,500,000 or 0.25, or 2.5e31 where that would be long.
func spellRound(n int64, exponent int) string {
	const mostZeros = 12
	if n < 0 {
		return "-" + spellRound(-n, exponent)
	}
	digits, fraction := strconv.FormatInt(n, 10), ""
	switch {
	case n == 0:
		return digits
	case exponent > mostZeros || exponent < -mostZeros:
		mantissa := strings.TrimRight(digits[:1]+"."+digits[1:], "0")
		return strings.TrimSuffix(mantissa, ".") + "e" + strconv.Itoa(exponent+len(digits)-1)
	case exponent >= 0:
		digits += strings.Repeat("0", exponent)
	default:
		digits = strings.Repeat("0", max(1-exponent-len(digits), 0)) + digits
		digits, fraction = digits[:len(digits)+exponent], "."+digits[len(digits)+exponent:]
	}
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits + fraction
}

// labelWidth returns the width of the longest label of some scales.
func labelWidth(scales []valueScale) (width int) {
	for _, s := range scales {
		for _, t := range s.ticks() {
			width = max(width, len(t.label))
		}
	}
	return width
}

// along returns the whole number that lies at a place between 0 and a length.
func along(place float64, length int) int { return int(math.Round(place * float64(length))) }
