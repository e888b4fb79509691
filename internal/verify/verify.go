// Package verify checks a register from end to end.
package verify

import (
	"cmp"
	"context"
	"strings"

	"asof/internal/fault"
	"asof/internal/instant"
	"asof/internal/store"
)

// Report describes a register in which nothing was found wrong.
type Report struct {
	Head      store.Commit
	Snapshots int64
	// Anchor is the commit that has the hash that was kept elsewhere, or 0 if none was given.
	Anchor int64
	// Altered names the triggers, views and so on that are not as asof made them.
	// No answer of asof's depends on them.
	Altered []string
}

// minHashDigits is the shortest start of a hash that stands for it.
const minHashDigits = 16

// ParseHash reads a hash, or the start of one.
func ParseHash(text string) (string, error) {
	hash := strings.ToLower(strings.TrimSpace(text))
	if len(hash) < minHashDigits || len(hash) > 64 || strings.Trim(hash, "0123456789abcdef") != "" {
		return "", fault.New(fault.Invalid, "%s is not a hash: it takes %d to 64 hexadecimal digits", fault.Quote(text), minHashDigits)
	}
	return hash, nil
}

// Run checks the hash chain, SQLite's own structures, the derived trees, and that
// the changes give the snapshots. Unless keptHash is "", some commit must have it.
// Damage is a [fault.Damaged] that names the first damaged commit where it can.
func Run(ctx context.Context, s *store.Store, keptHash string) (report Report, err error) {
	view, err := s.View(instant.Forever)
	if err != nil {
		return report, err
	}
	// SQLite's check has a connection of its own, and what it finds comes second.
	ctx, cancel := context.WithCancel(ctx)
	fileChecked := make(chan error, 1)
	go func() { fileChecked <- view.CheckFile(ctx) }()
	defer cancel()
	report.Head = view.Head
	if report.Anchor, err = checkChain(ctx, view, keptHash); err != nil {
		cancel()
	}
	if err = cmp.Or(err, <-fileChecked); err != nil {
		return report, err
	}
	if _, err := view.CursorKey(); err != nil {
		return report, err
	}
	if report.Snapshots, err = checkTrees(ctx, view); err != nil {
		return report, err
	}
	if err := replay(ctx, view); err != nil {
		return report, err
	}
	report.Altered, err = view.AlteredSchema()
	return report, err
}

func checkChain(ctx context.Context, view *store.View, keptHash string) (anchor int64, err error) {
	var previous store.Commit
	err = view.WalkChain(ctx, store.ChainVisitor{End: func(c *store.Commit, _ *store.Contents) error {
		if c.ProjectedAt <= previous.ProjectedAt || c.LastSeq < previous.LastSeq {
			return fault.New(fault.Damaged, "it does not come after the commit before it")
		}
		if previous = *c; keptHash != "" && strings.HasPrefix(c.Hash, keptHash) {
			anchor = c.No
		}
		return nil
	}})
	if err = cmp.Or(err, view.CheckStrays()); err != nil {
		return 0, err
	}
	if view.Head.No == 0 {
		return 0, fault.New(fault.Damaged, "commit 1 is the first that is damaged: it is missing")
	}
	if keptHash != "" && anchor == 0 {
		return 0, fault.New(fault.Damaged, "none of the %s has the hash %s: the register was cut off or rewritten, or is another one",
			fault.Count(view.Head.No, "commit"), keptHash)
	}
	return anchor, nil
}
