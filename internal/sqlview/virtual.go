package sqlview

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"modernc.org/sqlite/vtab"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/sqlview/internal/compile"
	"asof/internal/sqlview/internal/function"
)

const moduleName = "asof"

// module has the virtual tables of one query, by name.
type module map[string]*virtualTable

func (m module) Connect(c vtab.Context, args []string) (vtab.Table, error) { return m.Create(c, args) }

func (m module) Create(c vtab.Context, args []string) (vtab.Table, error) {
	t := m[args[2]]
	columns := t.definitions()
	for i := range maxArguments {
		columns = append(columns, fmt.Sprintf("argument%d HIDDEN", i))
	}
	return t, c.Declare("CREATE TABLE x (" + strings.Join(columns, ", ") + ")")
}

// maxArguments is how many hidden columns a virtual table has, which is how SQLite passes it arguments.
const maxArguments = 3

// blockVisitor takes some rows, whose values come one after the other. Those hold until it returns.
type blockVisitor func(block []doc.Value) error

// reader gives the rows of a table for some arguments, none of which is NULL.
type reader func(args []function.Value, visit blockVisitor) error

// virtualTable hands SQLite the rows of a scan.
type virtualTable struct {
	scan     *compile.Scan
	declared []string // the type of each output
	read     reader
	note     func(error) error
}

func newVirtualTable(ctx context.Context, scan *compile.Scan, tables *catalog) (*virtualTable, error) {
	v := &virtualTable{scan: scan}
	t := tables.used[scan.Table]
	for _, output := range scan.Outputs {
		switch {
		case output.Form == compile.Spelling:
			v.declared = append(v.declared, declaredText)
		case output.Form != compile.Values:
			v.declared = append(v.declared, declaredInteger)
		case scan.Table.Columns[output.Column].Kind == compile.Time:
			v.declared = append(v.declared, declaredTime)
		default:
			v.declared = append(v.declared, declaredType(t.columns[output.Column].Forms))
		}
	}
	shape := newShaper(scan)
	read, err := calendarReader(ctx, tables.scope.Zone, shape.inputs), error(nil)
	if t != nil {
		read, err = tables.reader(ctx, scan, shape.inputs)
	}
	v.read = func(args []function.Value, visit blockVisitor) error {
		return read(args, func(block []doc.Value) error {
			if shape.hasEnds(block) {
				return endsError(t)
			}
			if t != nil && len(block) > 0 {
				t.hasRows.Store(true)
			}
			return visit(shape.outputsOf(block))
		})
	}
	return v, err
}

func endsError(t *table) error {
	return fault.New(fault.Invalid, "%s has rows for entities that had ended, which a query that uses _valid_until and never _ended would take for present", t.Name).
		Hint("add NOT _ended to its conditions; or use %s_at(time) for the states at a time, which needs no range", t.stream.Name)
}

func (t *virtualTable) definitions() []string {
	columns := make([]string, len(t.declared))
	for i, output := range t.scan.Outputs {
		columns[i] = output.Name() + " " + t.declared[i]
	}
	return columns
}

// unusablePlan marks a plan in which SQLite would read a table before those that its arguments come from.
const unusablePlan = 1

// BestIndex takes the arguments and nothing else, since the compiler has already chosen what to push down.
func (t *virtualTable) BestIndex(info *vtab.IndexInfo) error {
	const manyRows = 100_000
	info.EstimatedCost, info.EstimatedRows = manyRows, manyRows
	if t.scan.IsLookup {
		info.EstimatedCost, info.EstimatedRows = 10, 1
	}
	isArgument := func(c vtab.Constraint) bool { return c.Column >= len(t.declared) && c.Op == vtab.OpEQ }
	if slices.ContainsFunc(info.Constraints, func(c vtab.Constraint) bool { return isArgument(c) && !c.Usable }) {
		info.IdxNum, info.EstimatedCost = unusablePlan, 1e300
		return nil
	}
	for i, c := range info.Constraints {
		if isArgument(c) {
			info.Constraints[i].ArgIndex, info.Constraints[i].Omit = c.Column-len(t.declared), true
		}
	}
	return nil
}

func (t *virtualTable) Open() (vtab.Cursor, error) { return &cursor{table: t, stop: func() {}}, nil }
func (*virtualTable) Disconnect() error            { return nil }
func (*virtualTable) Destroy() error               { return nil }

// cursor steps through the blocks of a reader.
type cursor struct {
	table *virtualTable
	block []doc.Value // from the current row on
	found []doc.Value // the rows of a lookup
	row   int64

	next func() ([]doc.Value, bool) // nil once there are no more blocks
	stop func()
	err  error // of the reader, once it has ended
}

func (c *cursor) Filter(plan int, _ string, args []vtab.Value) error {
	c.stop()
	c.block, c.next, c.row = nil, nil, 0
	t := c.table
	switch {
	case plan == unusablePlan:
		return t.note(fault.New(fault.Invalid, "%s has to be joined after the tables that its arguments come from, by JOIN or LEFT JOIN", t.scan.Table.Name))
	case function.HasNull(args):
		return nil
	case t.scan.IsLookup: // which has few rows, and comes too often to start a coroutine for
		c.found = c.found[:0]
		err := t.read(args, func(block []doc.Value) error {
			c.found = append(c.found, block...)
			return nil
		})
		c.block = c.found
		return t.note(err)
	}
	kept := slices.Clone(args)
	c.next, c.stop = iter.Pull(func(yield func([]doc.Value) bool) {
		c.err = t.read(kept, func(block []doc.Value) error {
			if !yield(block) {
				return errStopped
			}
			return nil
		})
	})
	return c.fill()
}

var errStopped = errors.New("the query needs no more rows")

// fill goes on to a block that has rows, if the current one has none left.
func (c *cursor) fill() error {
	for len(c.block) == 0 && c.next != nil {
		block, ok := c.next()
		if !ok {
			c.next = nil
			return c.table.note(c.err)
		}
		c.block = block
	}
	return nil
}

func (c *cursor) Next() error {
	c.block = c.block[len(c.table.declared):]
	c.row++
	return c.fill()
}

func (c *cursor) Eof() bool { return len(c.block) == 0 } //nolint:revive // the driver names it so

func (c *cursor) Column(i int) (vtab.Value, error) {
	if i >= len(c.table.declared) {
		return nil, nil
	}
	return toSQL(c.block[i], c.table.declared[i]), nil
}

func (c *cursor) Rowid() (int64, error) { return c.row + 1, nil }

func (c *cursor) Close() error {
	c.stop()
	return nil
}
