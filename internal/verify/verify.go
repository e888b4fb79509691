// Package verify checks a register from end to end.
package verify

import (
	"cmp"
	"context"
	"strings"

	"asof/internal/fault"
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

// Run checks the hash chain, SQLite's own structures, the derived indexes, and that
// the changes give the snapshots. Unless keptHash is "", some commit must have it.
// Damage is a [fault.Damaged] that names the first damaged commit where it can.
func Run(ctx context.Context, view *store.View, keptHash string) (report Report, err error) {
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
	if report.Snapshots, err = view.CheckIndexes(ctx); err != nil {
		return report, err
	}
	if err := replay(ctx, view); err != nil {
		return report, err
	}
	report.Altered, err = view.AlteredSchema()
	return report, err
}

func checkChain(ctx context.Context, view *store.View, keptHash string) (anchor int64, err error) {
	err = view.CheckChain(ctx, func(c *store.Commit) {
		if keptHash != "" && strings.HasPrefix(c.Hash, keptHash) {
			anchor = c.No
		}
	})
	if err == nil && keptHash != "" && anchor == 0 {
		return 0, fault.New(fault.Damaged, "none of the %s has the hash %s: the register was cut off or rewritten, or is another one",
			fault.Count(view.Head.No, "commit"), keptHash)
	}
	return anchor, err
}
