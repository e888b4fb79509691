package source

import (
	"context"
	"errors"

	"asof/internal/doc"
	"asof/internal/instant"
	"asof/internal/timeline"
)

// Row is what one row of a file says about one entity.
type Row struct {
	ID              string
	Valid, Recorded instant.Time // Recorded is None if nothing gives it
	PeriodEnd       instant.Time // None without an until column, Forever if open
	Kind            timeline.Kind
	Weak            bool       // an end that holds only where no other row starts
	Data            doc.Object // none for an end
	Origin          timeline.Origin
}

// Report sums up what an import read.
type Report struct {
	Rows, Skipped int64    // data rows, and those of them that state an empty period
	Fields        []string // in the order first seen

	IDColumns                                []string
	ValidColumn, UntilColumn, RecordedColumn string
}

// Import calls emit with the rows of the files, in order.
func Import(context.Context, Input, Mapping, func([]Row) error) (Report, error) {
	return Report{}, errors.ErrUnsupported
}

// Step is one line of a repair.
type Step struct {
	Type, ID string
	Step     timeline.Step
	Fields   []string // of the data, in written order
}

// Steps reads the steps of a repair.
func Steps(context.Context, Input) ([]Step, error) { return nil, errors.ErrUnsupported }

// Question asks for the state of one entity at one time.
type Question struct {
	ID              string
	Valid, Recorded instant.Time
	Own             doc.Object
}

// Questions calls emit with the rows of a point-in-time join, in order.
func Questions(context.Context, Input, Mapping, func([]Question) error) (columns []string, err error) {
	return nil, errors.ErrUnsupported
}
