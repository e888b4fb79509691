package store

import (
	"cmp"
	"slices"

	"asof/internal/doc"
	"asof/internal/fault"
)

// Part is a writing line of a job. The first is part 1, and has position 0.
type Part struct {
	Place
	// What is empty is as in the commit.
	Command, By, Reason, EventID, EventType string
	Fingerprint                             string
	Sources                                 doc.Value
}

func (p *Part) columns() []any {
	return []any{&p.Commit, &p.Position, &p.Command, &p.By, &p.Reason, &p.EventID, &p.EventType, &p.Fingerprint, &p.Sources}
}

// Of returns the part as though it were a commit of its own, with the number of the one that it is part of.
func (p *Part) Of(c Commit) *Commit {
	c.Command, c.Fingerprint, c.Sources = p.Command, p.Fingerprint, p.Sources
	c.By, c.Reason = cmp.Or(p.By, c.By), cmp.Or(p.Reason, c.Reason)
	c.EventID, c.EventType = cmp.Or(p.EventID, c.EventID), cmp.Or(p.EventType, c.EventType)
	return &c
}

// Teller returns what told an event: a commit or, unless the part is 0, that [Part.Of] it. The caller must not change it.
func (v *View) Teller(commit int64, part int) (*Commit, error) {
	c, err := v.Commit(commit)
	if err != nil || part == 0 {
		return c, err
	}
	cache, place := v.commits, Place{commit, int64(part - 1)}
	cache.mu.Lock()
	defer cache.mu.Unlock()
	if teller := cache.byPart[place]; teller != nil {
		return teller, nil
	}
	parts, err := queryAll(v.session, (*Part).columns, "SELECT * FROM parts WHERE commit_no = ? AND position = ?", place.Commit, place.Position)
	if err != nil || len(parts) == 0 {
		return nil, cmp.Or[error](err, fault.New(fault.Damaged, "part %d of commit %d is missing", part, commit))
	}
	if len(cache.byPart)%cachedCommits == 0 {
		cache.byPart = map[Place]*Commit{}
	}
	cache.byPart[place] = parts[0].Of(*c)
	return cache.byPart[place], nil
}

// Events returns the commits and the parts of sealed jobs that were given an event id, in order. At most the last one stands.
func (v *View) Events(id string) ([]Commit, error) {
	const given = " WHERE event_id = ? AND event_id <> '' AND commit_no <= ?"
	commits, err := queryAll(v.session, (*Commit).columns, "SELECT * FROM commits"+given, id, v.Head.No)
	var parts []Part
	if err == nil && slices.Contains(v.tables(), "parts") {
		parts, err = queryAll(v.session, (*Part).columns, "SELECT * FROM parts"+given, id, v.lastSealed())
	}
	for i := 0; err == nil && i < len(parts); i++ {
		var c *Commit
		if c, err = v.Commit(parts[i].Commit); err == nil {
			commits = append(commits, *parts[i].Of(*c))
		}
	}
	slices.SortStableFunc(commits, func(a, b Commit) int { return cmp.Compare(a.No, b.No) })
	return commits, err
}

func (v *View) lastSealed() int64 {
	if v.isPending {
		return v.Head.No - 1
	}
	return v.Head.No
}

// assignParts says of each of a job's dumps, which are in the order in which it stored them, which part did.
func (v *View) assignParts(typeName string, dumps []storedDump) error {
	loads, err := v.Loads(dumps[0].Commit)
	for _, load := range loads {
		for n := int64(0); err == nil && load.Type == typeName && n < load.Releases && len(dumps) > 0; n++ {
			var teller *Commit
			if teller, err = v.Teller(load.Commit, load.Part); err == nil {
				dumps[0].Part, dumps[0].EventType, dumps = load.Part, teller.EventType, dumps[1:]
			}
		}
	}
	return err
}
