package write

import (
	"fmt"
	"slices"

	"asof/internal/fault"
	"asof/internal/store"
)

// LaterWritesError is a revert that standing commits are in the way of.
type LaterWritesError struct {
	Asked, Later []int64
}

func (e *LaterWritesError) Error() string {
	return fmt.Sprintf("commit %d wrote to the same type later, and still stands", e.Later[0])
}

// Revert makes the register answer, from now on, as though the commits from one
// number to another had never been made.
func (w *Writer) Revert(from, to int64) error {
	if to > w.Tx.Head.No {
		return fault.New(fault.NotFound, "there is no commit %d; the latest is %d", to, w.Tx.Head.No).Try(fault.SeeLog)
	}
	streams := map[string]bool{} // that the commits wrote to
	var commits LaterWritesError
	err := w.Tx.Commits(from, func(c *store.Commit) error {
		writes, err := w.Tx.Writes(c.No)
		if err != nil {
			return err
		}
		buildsOnThem := slices.ContainsFunc(writes, func(write store.Write) bool { return streams[write.Stream] })
		switch {
		case c.No <= to:
			commits.Asked, err = append(commits.Asked, c.No), w.checkRevertible(c)
		case buildsOnThem && w.Tx.RevertedBy(c.No) == 0:
			commits.Later = append(commits.Later, c.No)
		default:
			return nil
		}
		for _, write := range writes {
			streams[write.Stream] = true
		}
		return err
	})
	switch {
	case err != nil:
		return err
	case len(commits.Later) > 0:
		return fault.New(fault.Conflict, "%w", &commits).Try(fault.SeeLog)
	case len(streams) == 0:
		return fault.New(fault.Conflict, "a commit that only adds or drops an index has nothing to revert").Try(fault.ChangeIndex)
	}
	c := &w.Tx.Pending
	c.RevertsFrom, c.RevertsTo = from, to
	c.LastSeq++ // which gives the revert a place in the change feed
	return nil
}

func (w *Writer) checkRevertible(c *store.Commit) error {
	if c.RevertsFrom != 0 {
		return fault.New(fault.Conflict, "commit %d is a revert, which cannot be reverted", c.No).Hint("to bring the data back, load it again")
	}
	if by := w.Tx.RevertedBy(c.No); by != 0 {
		return fault.New(fault.Conflict, "commit %d was already reverted, by commit %d", c.No, by)
	}
	return nil
}
