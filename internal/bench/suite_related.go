package main

import (
	"fmt"
	"strings"
)

// Arguments for the workload's properties, and a type with their owners.
var (
	setLookup = []string{"projection", "set", "card", "--type", "default", "--lookup", "who=person:owner", "--jq", "{name: $who.name, city, value}"}
	setGather = []string{"projection", "set", "wealth", "--type", "person", "--gather", "houses=default:owner", "--jq", "{total: ([$houses[].value] | add)}"}
	addRef    = []string{"constraint", "add", "--type", "default", "--ref", "owner=person"}
	addUnique = []string{"constraint", "add", "--type", "person", "--unique", "name"}
)

// withOwners returns a copy of a dataset's register that also has a person for each owner.
func (b *bench) withOwners(d dataset) register {
	const file = "owners.csv"
	var people strings.Builder
	people.WriteString("id,name\n")
	for owner := range d.rows / rowsPerEntity {
		fmt.Fprintf(&people, "owner-%d,Name %d\n", owner, owner)
	}
	r := d.named("related.db")
	b.saveBeside(r, file, people.String())
	b.check(copyFile(r.path(), d.path()))
	b.do(r.asof("import", file, "--type", "person", "--valid-at", beforeAll, "--recorded-at", beforeAll))
	return r
}

func relatedFeatures(b *bench) {
	d := b.prepare(standard(b.rows))
	r, load := b.withOwners(d), b.load(d)
	b.comparisons("Related entities, against the load of the workload")
	for _, c := range []struct {
		work string
		args []string
		must bound
	}{
		{"`projection set --lookup`", setLookup, atMost(4)},
		{"`projection set --gather`", setGather, bound{}},
		{"`constraint add --ref`", addRef, bound{}},
	} {
		b.limitMemory(c.work, b.compare(c.work, b.onCopy(r, c.args), "load", load, c.must))
	}
}

func growthInRelations(b *bench) {
	large, small := b.prepare(standard(b.rows)), b.prepare(standard(b.rows/10))
	g := b.newGrowth("rows with relations", b.withOwners(large), large.rows, b.withOwners(small), small.rows)
	for _, c := range []struct {
		under       string
		definitions [][]string
	}{
		{"constraints", [][]string{addRef, addUnique}},
		{"a lookup and a gather", [][]string{setLookup, setGather}},
	} {
		defined := [2]register{b.copyOf(g.large), b.copyOf(g.small)}
		for _, args := range c.definitions {
			b.do(defined[0].asof(args...), defined[1].asof(args...))
		}
		b.compare("a transfer under "+c.under, defined[0].transfer(), g.against, defined[1].transfer(), atMost(2))
		b.compare("an owner's new name under "+c.under, defined[0].renaming(), g.against, defined[1].renaming(), atMost(2))
	}
}

// transfer gives the entity another owner in each round.
func (r register) transfer() job {
	return r.eachRound(func(round int) []string { return []string{"register", r.entity, fmt.Sprint("owner=owner-", round%100)} })
}

// renaming gives one of the owners a new name in each round.
func (r register) renaming() job {
	return r.eachRound(func(round int) []string {
		return []string{"register", fmt.Sprint("owner-", round%100), "--type", "person", fmt.Sprint("name=New name ", round)}
	})
}
