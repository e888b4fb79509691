package proptest

// recording is answers that were given, with the commands that must give them again.
type recording []recordedAnswer

type recordedAnswer struct {
	pinned command
	stdout string
}

var formats = []string{"table", "json", "jsonl", "csv", "parquet", "xlsx"}

// record takes the answer of a command in a random format, and its pin.
func (r *recording) record(tr *trial, c command, p pin) {
	tr.t.Helper()
	asked := c.with(p.flags()...)
	resolved, format := tr.ask(asked).pinFlags(), pick(tr, formats...)
	*r = append(*r, recordedAnswer{c.with(resolved...).with("-o", format), tr.run(asked.with("-o", format), statusDone)})
	tr.seen.note(format)
}

// recordOne records a random reading command, with some axes left to their defaults.
func (r *recording) recordOne(sc *scenario, flags ...string) {
	sc.t.Helper()
	c := pick(sc.trial, line("query"), line("query", "--meta"), line("history"), line("history", "--revisions", "--meta"), line("snapshots"))
	p := sc.randomPin()
	r.record(sc.trial, c.with(flags...), pick(sc.trial, pin{}, pin{valid: p.valid}, pin{valid: p.valid, recorded: p.recorded}))
}

// replay asks everything again, later, and requires the same bytes.
func (r recording) replay(tr *trial) {
	tr.t.Helper()
	tr.tick()
	for _, first := range r {
		if again := tr.run(first.pinned, statusDone); again != first.stdout {
			tr.failf("the answer was\n%sand is now\n%s", abridged(first.stdout), abridged(again))
		}
	}
}
