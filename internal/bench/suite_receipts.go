package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A check reads this many receipts, of which a tenth are stale.
const (
	checkedReceipts = 1000
	corrections     = checkedReceipts / 10
	receiptsFolder  = "receipts"
)

func receipts(b *bench) {
	d := b.prepare(standard(b.rows))
	b.comparisons("Receipts")
	b.compare("cut with a receipt", just(d.cut("--receipt", "cut.json")), "without", just(d.cut()), below(1.1))

	r := b.copyOf(d.register)
	b.check(os.RemoveAll(filepath.Join(r.folder, receiptsFolder)))
	var lookups []command
	ids := scatteredIDs(b.output(r.asof("query", "--fields", "_id", "-o", "csv")))
	for _, id := range ids {
		b.do(r.asof("query", id, "--receipts", receiptsFolder))
		lookups = append(lookups, r.asof("query", id))
	}
	for tenth := range slices.Chunk(ids, checkedReceipts/corrections) {
		b.do(r.asof("amend", tenth[0], "value=-1"))
	}
	check := r.asof("replay", "--check", receiptsFolder, "--where", "stale=true")
	check.status = 7
	if stale := bytes.Count(b.output(check), []byte("\n")); stale != corrections {
		b.check(fmt.Errorf("%s finds %d stale receipts, want %d", check, stale, corrections))
	}
	hundred := func() []command { return lookups[:100] }
	b.compare("`replay --check` of 1,000 lookups, after 100 corrections", just(check), "100 lookups", hundred, below(1))
}

// scatteredIDs picks an id for each receipt from a CSV column, so that they lie in different packs.
func scatteredIDs(column []byte) (ids []string) {
	_, rows, _ := strings.Cut(string(column), "\n")
	all := strings.Fields(rows)
	for i := range min(checkedReceipts, len(all)) {
		ids = append(ids, all[i*len(all)/checkedReceipts])
	}
	return ids
}
