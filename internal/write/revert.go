package write

import (
	"context"
	"slices"

	"asof/internal/fault"
	"asof/internal/store"
)

// Revert makes the register answer, from now on, as though the commits from one
// number to another had never been made.
func Revert(ctx context.Context, r Request, from, to int64) (Outcome, error) {
	return r.run(ctx, false, func(w *writer) error {
		if to > w.tx.Head.No {
			return fault.New(fault.NotFound, "there is no commit %d; the latest is %d", to, w.tx.Head.No).Hint("asof log lists the commits")
		}
		var streams []string // that the commits wrote to
		err := w.tx.Commits(from, func(c *store.Commit) error {
			writes, err := w.tx.Writes(c.No)
			if err != nil {
				return err
			}
			if c.No > to {
				return w.checkLaterCommit(c, writes, streams, from)
			}
			for _, write := range writes {
				if !slices.Contains(streams, write.Stream) {
					streams = append(streams, write.Stream)
				}
			}
			return w.checkRevertible(c)
		})
		if err != nil {
			return err
		}
		if len(streams) == 0 {
			return fault.New(fault.Conflict, "a commit that only adds or drops an index has nothing to revert").Hint("use asof index add or asof index drop")
		}
		// The revert takes a seq, which gives it a place in the change feed.
		w.commit.RevertsFrom, w.commit.RevertsTo, w.commit.LastSeq, w.changed = from, to, w.commit.LastSeq+1, true
		return nil
	})
}

func (w *writer) checkRevertible(c *store.Commit) error {
	if c.RevertsFrom != 0 {
		return fault.New(fault.Conflict, "commit %d is a revert, which cannot be reverted", c.No).Hint("to bring the data back, load it again")
	}
	if by := w.tx.RevertedBy(c.No); by != 0 {
		return fault.New(fault.Conflict, "commit %d was already reverted, by commit %d", c.No, by)
	}
	return nil
}

// checkLaterCommit refuses a later write that builds on what is to be reverted.
func (w *writer) checkLaterCommit(c *store.Commit, writes []store.Write, streams []string, from int64) error {
	for _, write := range writes {
		if slices.Contains(streams, write.Stream) && w.tx.RevertedBy(c.No) == 0 {
			return fault.New(fault.Conflict, "commit %d (%s) wrote to %s later, and still stands", c.No, c.Command, fault.Quote(write.Stream)).
				Hint("revert the later writes first, newest first, or all in one go: asof revert %s", store.CommitRange(from, c.No)).
				Hint("asof log shows what they are")
		}
	}
	return nil
}
