// Package pack is the stored form of entries. Its bytes are hashed, so they are
// part of the file format: see docs/file-format.md.
//
// A pack holds about a page of entries from one commit, as JSON that the sqlite3
// shell can read. Its body is a list of [id, n, [entry, ...]], where the first
// entry has the pack's seq plus n and the others number on. An entry is
//
//	[valid, recorded, operation, previous, line, kind, source, {extras}, state]
//
// and an object in it is [shape, value, ...], where shape indexes the pack's list
// of lists of names.
package pack

import (
	"asof/internal/fault"
	"asof/internal/timeline"
)

// Pack is a run of entries of one stream and one commit.
type Pack struct {
	Seq    int64 // of its first entry
	Shapes string
	Body   string
}

// Location is where an entry lies: what a [timeline.Address] means.
type Location struct {
	Pack         int64  // the seq of its pack
	Offset, Size uint32 // in the pack's body
}

// Locate returns the location that an address holds.
func Locate(a timeline.Address) Location {
	return Location{int64(a.High), uint32(a.Low >> 32), uint32(a.Low)}
}

// Address returns the location in the form that refs carry.
func (l Location) Address() timeline.Address {
	return timeline.Address{High: uint64(l.Pack), Low: uint64(l.Offset)<<32 | uint64(l.Size)}
}

// The names of the extras. Each is left out where it has its default.
const (
	extraData      = `"data"`       // the change, unless it is the state or has names
	extraNames     = `"names"`      // a shape: the change is the state's values for it, or null
	extraUntil     = `"until"`      // a time, or "forever"
	extraPeriodEnd = `"period_end"` // a time, or "forever"
	extraNesting   = `"nesting"`    // of the period, unless it is 0
	extraKeeps     = `"keeps"`      // a shape: the fields that stay as they were
	extraRepeatOf  = `"repeat_of"`  // a time
	extraType      = `"type"`       // the change's event type, unless it is the commit's
	extraDump      = `"dump"`       // the commit of the dump that implied the change
	extraFile      = `"file"`       // the index among the commit's sources, unless it is 0
	extraSubType   = `"sub_type"`   // unless it is the commit's event type
	extraSubIndex  = `"sub_index"`  // unless it is 0
	extraMark      = `"mark"`       // unless it is 0
	extraEvent     = `"event"`      // the commit that told the event, unless it is the pack's
	extraPart      = `"part"`       // of a job, unless it is 0
	extraEventID   = `"event_id"`   // that a row gave its event
	extraEventType = `"event_type"` // likewise

	// These say what a step asked for. The verb comes first, and the others are left out where they are 0.
	extraVerb         = `"verb"`
	extraStep         = `"step"`
	extraAskedUntil   = `"asked_until"`
	extraMoveFrom     = `"move_from"`
	extraMoveTo       = `"move_to"`
	extraFirstRewrite = `"first_rewrite"`
	extraRestores     = `"restores"`
	extraReads        = `"reads"`

	forever = `"forever"`
)

func malformed(seq int64) error {
	return fault.New(fault.Damaged, "the entry with seq %d is malformed", seq)
}
