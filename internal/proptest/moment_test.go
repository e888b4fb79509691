package proptest

import (
	"math"
	"time"
)

// moment is a time on any axis, in whole hours, so that random times often coincide.
type moment int

const (
	unset   moment = 0
	forever moment = math.MaxInt
)

var epoch = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

func (m moment) time() time.Time { return epoch.Add(time.Duration(m) * time.Hour) }

func (m moment) isFinite() bool { return m != unset && m != forever }

func (m moment) String() string {
	if m == forever {
		return "forever"
	}
	return m.time().Format(time.RFC3339)
}

// cell returns the moment as it appears in a row, where an open end is null.
func (m moment) cell() any {
	if !m.isFinite() {
		return nil
	}
	return m.String()
}

// momentOf returns the first moment that is not before the time in a cell.
func momentOf(cell any) moment {
	if cell == nil {
		return forever
	}
	t, err := time.Parse(time.RFC3339, cell.(string))
	if err != nil {
		panic(err)
	}
	return moment((t.Sub(epoch) + time.Hour - 1) / time.Hour)
}

// pin is a place on the three axes. An axis that is unset is left to its default.
type pin struct{ valid, recorded, projected moment }

func (p pin) flags() []string { return p.flagsFor("") }

// flagsFor returns the flags of one side of a diff.
func (p pin) flagsFor(side string) []string {
	var flags []string
	for i, at := range []moment{p.valid, p.recorded, p.projected} {
		if at != unset {
			flags = append(flags, "--"+side+[]string{"valid", "recorded", "projected"}[i]+"-at", at.String())
		}
	}
	return flags
}

func (p pin) overAllValidTimes() pin { return pin{unset, p.recorded, p.projected} }
