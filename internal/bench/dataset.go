package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// A dataset has one lookup for every ten rows.
const (
	lookupsFile   = "lookups.csv"
	rowsPerLookup = 10
)

// dataset is the files of a shape or of a publication, and the register that was loaded from them, in a folder of its own.
// Suites share it, so they write only to copies.
type dataset struct {
	shape
	publication *publication
	register
	logs []log
}

// log is a file that is loaded in a commit of its own. Its exported parts are for the peers' templates.
type log struct {
	Path  string // from the dataset's folder
	At    string // when a dump was taken
	flags []string
}

// IsGzipped reports whether the file is packed.
func (l log) IsGzipped() bool { return filepath.Ext(l.Path) == ".gz" }

func (l log) importing() []string { return append([]string{"import", l.Path}, l.flags...) }

// prepare writes and loads a shape, unless an earlier suite has.
func (b *bench) prepare(s shape) dataset {
	folder := filepath.Join(b.folder, fmt.Sprint(s.name, "-", s.rows))
	if d, ok := b.datasets[folder]; ok {
		return d
	}
	d := dataset{shape: s, register: register{program: b.asof, folder: folder, file: "asof.db", entity: newGenerator(s).change().id}}
	for i := range s.files {
		d.logs = append(d.logs, log{Path: fmt.Sprint("changes-", i+1, s.format.extension())})
	}
	if !b.stopped() {
		b.check(d.write())
		b.do(b.load(d)()...)
	}
	if !b.stopped() {
		b.datasets[folder] = d
	}
	return d
}

func (d dataset) write() error {
	if err := os.MkdirAll(d.folder, 0o755); err != nil {
		return err
	}
	g := newGenerator(d.shape)
	var errs []error
	for i, l := range d.logs {
		rows := d.rows*(i+1)/d.files - g.made
		errs = append(errs, d.format.save(filepath.Join(d.folder, l.Path), d.columns, rows, g.change))
	}
	errs = append(errs, cleanCSV.save(filepath.Join(d.folder, lookupsFile), nil, d.rows/rowsPerLookup, g.lookup))
	return errors.Join(errs...)
}

// load makes the dataset's register anew.
func (b *bench) load(d dataset) job {
	var imports []command
	for _, l := range d.logs {
		imports = append(imports, d.asof(l.importing()...))
	}
	return b.creating(d.path(), imports...)
}
