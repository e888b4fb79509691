package source

import (
	"cmp"
	"context"
	"io"

	"asof/internal/fault"
	"asof/internal/instant"
)

// CommitTime stands in the place of a time column, for the time of each [Version].
const CommitTime = "(commit time)"

// Version is a file as it was at one time.
type Version struct {
	At   instant.Time
	Size int64
	// MayBeEmpty accepts a header or a list without rows. A file without even that is a failed download.
	MayBeEmpty bool
	// Read returns the content, which need only be good until the next version is read.
	Read func() (io.Reader, error)
}

// FaultyVersions is an error for each version that cannot be loaded, by its index.
type FaultyVersions map[int]error

func (f FaultyVersions) Error() string { return fault.Count(len(f), "faulty version") }

// files returns the inputs, and their total size.
func (in *Input) files() (files []*file, total int64, err error) {
	if in.Versions == nil {
		return findFiles(in.Files)
	}
	for i, v := range in.Versions {
		files, total = append(files, &file{index: i, name: in.Files[i], version: &v}), total+v.Size
	}
	return files, total, nil
}

// readVersion is [reader.readFile], but keeps the first fault of the input apart so that the others are read too.
func (r *reader[T]) readVersion(ctx context.Context, f *file) error {
	before := r.records
	err := r.readFile(ctx, f)
	if err != nil && fault.KindOf(err) != fault.Invalid {
		return err
	}
	err, r.problems = cmp.Or(r.problems.First(), err), fault.Problems{}
	switch {
	case err != nil || r.records > before:
	case !f.hasTable:
		err = invalid("%s is empty", f.name)
	case !f.version.MayBeEmpty:
		err = invalid("%s has no rows, and would end every entity", f.name).Hint("if versions without rows are right, pass --max-ends 100%%")
	}
	if err != nil {
		r.faulty[f.index] = err
	}
	return nil
}
