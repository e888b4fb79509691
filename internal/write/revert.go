package write

import (
	"context"
	"slices"
	"strings"

	"asof/internal/fault"
	"asof/internal/store"
)

// Revert makes the register answer, from now on, as though the commits from one
// number to another had never been made.
func Revert(ctx context.Context, r Request, from, to int64) (Outcome, error) {
	r.needsNoClock = true // it is the way out of a wrong one
	return r.run(ctx, false, func(w *writer) error {
		if to > w.tx.Head.No {
			return fault.New(fault.NotFound, "there is no commit %d; the latest is %d", to, w.tx.Head.No).Hint("asof log lists the commits")
		}
		streams := map[string]bool{} // that the commits wrote to
		var later []int64            // the standing commits that build on them
		err := w.tx.Commits(from, func(c *store.Commit) error {
			writes, err := w.tx.Writes(c.No)
			if err != nil {
				return err
			}
			buildsOnThem := slices.ContainsFunc(writes, func(write store.Write) bool { return streams[write.Stream] })
			switch {
			case c.No <= to:
				err = w.checkRevertible(c)
			case buildsOnThem && w.tx.RevertedBy(c.No) == 0:
				later = append(later, c.No)
			default:
				return nil
			}
			for _, write := range writes {
				streams[write.Stream] = true
			}
			return err
		})
		if err != nil {
			return err
		}
		if len(later) > 0 {
			return laterWrites(from, to, later)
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

// laterWrites names the reverts that would do it, and that spare the commits of other types.
func laterWrites(from, to int64, later []int64) error {
	const mostCommands = 5
	var commands []string
	for _, no := range later {
		if no != to+1 {
			commands, from = append(commands, "asof revert "+store.CommitRange(from, to)), no
		}
		to = no
	}
	commands = append(commands, "asof revert "+store.CommitRange(from, to))
	if slices.Reverse(commands); len(commands) > mostCommands {
		commands = append(commands[:mostCommands], "and so on")
	}
	return fault.New(fault.Conflict, "commit %d wrote to the same type later, and still stands", later[0]).
		Hint("to undo the %s too: %s", fault.Count(len(later), "later write"), strings.Join(commands, "; ")).
		Hint("asof log shows what each commit was")
}
