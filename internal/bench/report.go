package main

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// blank fills a cell that has no figure.
const blank = "–"

// table starts a Markdown table. Its rows follow as they are measured.
func (b *bench) table(title string, columns ...string) {
	if !b.stopped() {
		fmt.Printf("\n### %s\n\n| %s |\n|%s\n", title, strings.Join(columns, " | "), strings.Repeat("---|", len(columns)))
	}
}

func (b *bench) row(cells ...string) {
	if !b.stopped() {
		fmt.Printf("| %s |\n", strings.Join(cells, " | "))
	}
}

// bound is what a ratio has to meet. The zero bound asks nothing.
type bound struct {
	text  string
	holds func(ratio float64) bool
}

func atLeast(limit float64) bound {
	return bound{fmt.Sprintf("≥ %g×", limit), func(ratio float64) bool { return ratio >= limit }}
}

func atMost(limit float64) bound {
	return bound{fmt.Sprintf("≤ %g×", limit), func(ratio float64) bool { return ratio <= limit }}
}

func below(limit float64) bound {
	return bound{fmt.Sprintf("< %g×", limit), func(ratio float64) bool { return ratio < limit }}
}

func (b bound) missedBy(ratio float64) bool { return b.holds != nil && !b.holds(ratio) }

func (b bound) verdict(ratio float64) string {
	switch {
	case b.holds == nil:
		return blank
	case b.holds(ratio):
		return b.text + ": met"
	}
	return b.text + ": **missed**"
}

// require returns the verdict on a must, and remembers a miss for the exit status.
func (b *bench) require(work string, ratio float64, must bound) string {
	if !b.stopped() && must.missedBy(ratio) {
		b.missed = append(b.missed, fmt.Errorf("%s: %.2f×, and must be %s", work, ratio, must.text))
	}
	return must.verdict(ratio)
}

// comparisons starts a table in which asof is held against itself, or against a limit.
func (b *bench) comparisons(title string) {
	b.table(title, "Work", "Takes", "Against", "Which takes", "Ratio", "Must")
}

// compare races two jobs, adds their row, and returns the cost of the first.
func (b *bench) compare(work string, subject job, against string, baseline job, must bound) cost {
	costs := b.race(subject, baseline)
	ratio := ratioOf(costs[0].time, costs[1].time)
	b.row(work, duration(costs[0].time), against, duration(costs[1].time), times(ratio), b.require(work, ratio, must))
	return costs[0]
}

func (b *bench) limitSize(work string, used, limit size) {
	ratio := ratioOf(used, limit)
	b.row(work, used.String(), "the limit", limit.String(), times(ratio), b.require(work, ratio, below(1)))
}

// memoryLimit is what "in bounded memory" means, at any size.
const memoryLimit = 400 * megabyte

func (b *bench) limitMemory(work string, took cost) {
	work += ": peak memory"
	if took.memory == 0 {
		b.row(work, "not seen", "the limit", memoryLimit.String(), blank, blank)
		return
	}
	b.limitSize(work, took.memory, memoryLimit)
}

func ratioOf[T ~int64](figure, baseline T) float64 { return float64(figure) / float64(baseline) }

func times(ratio float64) string { return fmt.Sprintf("%.2f×", ratio) }

func duration(d time.Duration) string {
	if d < time.Second {
		return fmt.Sprintf("%.1f ms", d.Seconds()*1000)
	}
	return fmt.Sprintf("%.2f s", d.Seconds())
}

// size is a number of bytes.
type size int64

const (
	kilobyte size = 1000
	megabyte      = 1000 * kilobyte
)

func (s size) String() string {
	if s < megabyte {
		return fmt.Sprintf("%.0f KB", ratioOf(s, kilobyte))
	}
	return fmt.Sprintf("%.1f MB", ratioOf(s, megabyte))
}

// count returns a number with commas between its thousands.
func count(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", count(n/1000), n%1000)
}
