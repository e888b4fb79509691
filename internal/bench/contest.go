package main

import "time"

// contest is asof beside the peers, on one dataset. Its load comes first, and leaves the peers' files.
type contest struct {
	dataset
	b     *bench
	peers []peer
}

func (b *bench) newContest(d dataset) contest { return contest{d, b, b.peersOf(d)} }

// target is what a ratio must be, and what we would like it to be.
type target struct{ must, goal bound }

// outcome is the median time of asof, and of each peer that took part.
type outcome struct {
	asof  time.Duration
	peers [peerCount]time.Duration
}

func (o outcome) cells() []string {
	cells := []string{duration(o.asof)}
	for _, took := range o.peers {
		if took == 0 {
			cells = append(cells, blank)
		} else {
			cells = append(cells, duration(took))
		}
	}
	return cells
}

func (c contest) race(asof job, peers []job) outcome {
	costs := c.b.race(append([]job{asof}, peers...)...)
	o := outcome{asof: costs[0].time}
	for i, took := range costs[1:] {
		o.peers[i] = took.time
	}
	return o
}

func (c contest) load() outcome {
	return c.race(c.b.load(c.dataset), []job{c.peers[duckDB].load(), c.peers[sqlite].load()})
}

func (c contest) ask(script string, asof command) outcome { return c.askOf(c.peers, script, asof) }

// askOf checks that the peers' script gives asof's answer, and then times them all.
func (c contest) askOf(peers []peer, script string, asof command) outcome {
	var questions []command
	var jobs []job
	for _, p := range peers {
		question := p.ask(script)
		questions, jobs = append(questions, question), append(jobs, just(question))
	}
	c.b.agree(asof, questions...)
	return c.race(just(asof), jobs)
}

// cutAsParquet checks that DuckDB reads its own cut in asof's file, and then times the writing of both.
func (c contest) cutAsParquet() outcome {
	ours, duck := c.cut("-o", "parquet"), c.peers[duckDB]
	c.b.saveBeside(c.register, "cut.parquet", string(c.b.output(ours)))
	c.b.agree(duck.ask("read cut.parquet"), duck.ask("cut"))
	return c.race(just(ours), []job{just(duck.ask("cut as parquet"))})
}

func (c contest) table(title string) {
	c.b.table(title, "Work", "asof", c.peers[duckDB].version(), c.peers[sqlite].version(), "Ratio", "Must", "Goal")
}

func (c contest) judge(work string, figures []string, ratio float64, meaning string, t target) {
	cells := append([]string{work}, figures...)
	c.b.row(append(cells, times(ratio)+" "+meaning, c.b.require(work, ratio, t.must), t.goal.verdict(ratio))...)
}

// speed holds asof against the faster peer.
func (c contest) speed(work string, o outcome, t target) {
	faster := duckDB
	if o.peers[sqlite] < o.peers[duckDB] {
		faster = sqlite
	}
	c.speedAgainst(faster, work, o, t)
}

func (c contest) speedAgainst(rival int, work string, o outcome, t target) {
	c.judge(work, o.cells(), ratioOf(o.peers[rival], o.asof), "as fast as "+c.peers[rival].name, t)
}

func (c contest) fileSizes(t target) {
	ours, duckDBs, sqlites := c.b.fileSize(c.path()), c.b.fileSize(c.peers[duckDB].path()), c.b.fileSize(c.peers[sqlite].path())
	c.judge("file size", []string{ours.String(), duckDBs.String(), sqlites.String()}, ratioOf(ours, sqlites), "sqlite3's size", t)
}
