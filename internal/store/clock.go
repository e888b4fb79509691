package store

import (
	"errors"
	"fmt"

	"asof/internal/fault"
	"asof/internal/instant"
)

// clockTolerance is how far the clocks of two commands may disagree before one of them must be wrong.
const clockTolerance = 3600 * instant.Second

// ClockError says that standing commits were made by a clock far ahead of this one.
// Nothing tells which of the two is wrong.
type ClockError struct {
	Clock, Made instant.Time // this clock, and that of the last of the commits
	Commits     []int64      // newest first
}

func (e *ClockError) Error() string {
	return fmt.Sprintf("this clock says %s, but commit %d was made at %s, so asof cannot tell what time it is", e.Clock, e.Commits[0], e.Made)
}

// Now returns the time on the clock, but never one before what the register has
// recorded, so that a clock which steps back a little hides no write. It fails
// with a [*ClockError] rather than follow a commit far into the future.
// The view must be the latest.
func (v *View) Now() (instant.Time, error) {
	if v.isPending && v.start != nil {
		return v.start.Now()
	}
	if v.Head.ProjectedAt <= v.clock+clockTolerance {
		return max(v.clock, v.Head.ProjectedAt), nil
	}
	now, ahead := v.clock, &ClockError{Clock: v.clock}
	for no := v.Head.No; no > 0; no-- {
		made, err := v.wroteAt(no)
		if err != nil {
			return instant.None, err
		}
		if made > v.clock+clockTolerance {
			ahead.Made, ahead.Commits = max(ahead.Made, made), append(ahead.Commits, no)
		} else if made != instant.None {
			now = max(now, made)
			break
		}
	}
	if len(ahead.Commits) > 0 {
		return instant.None, fault.New(fault.Conflict, "%w", ahead)
	}
	return now, nil
}

// CouldBeNow reports whether [View.Now] can have given a time while the view was the latest.
func (v *View) CouldBeNow(t instant.Time) (bool, error) {
	then := *v
	then.clock = t
	now, err := then.Now()
	if _, isWrongClock := errors.AsType[*ClockError](err); isWrongClock {
		return false, nil
	}
	return now == t, err
}

// wroteAt returns the clock of a commit that stands and wrote to a stream, and None
// for any other: a revert or an index records nothing, whatever its clock said.
func (v *View) wroteAt(no int64) (instant.Time, error) {
	writes, err := v.Writes(no)
	if err != nil || len(writes) == 0 || v.RevertedBy(no) != 0 {
		return instant.None, err
	}
	c, err := v.Commit(no)
	if err != nil || c.Command == CommandRevert {
		return instant.None, err
	}
	clocks, err := contentOf(v, "clocks", (*Clock).columns, no)
	if err != nil {
		return instant.None, err
	}
	if len(clocks) > 0 {
		return clocks[0].At, nil
	}
	return c.ProjectedAt, nil
}

// RunsAhead reports whether projected time has gone on from a commit made by a wrong clock.
func (v *View) RunsAhead() bool { return v.Head.ProjectedAt > v.clock+clockTolerance }

// stamp gives the commit its projected time, which strictly increases whatever the clock does.
func (tx *Tx) stamp() {
	now, _ := tx.Now() // a revert goes ahead without it
	made := max(tx.conn.Clock(), now+1)
	tx.Pending.ProjectedAt = max(made, tx.start.Head.ProjectedAt+1)
	if made != tx.Pending.ProjectedAt {
		tx.Contents.Clocks = []Clock{{At: made}}
	}
}
