package main

import (
	"archive/zip"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"asof/internal/workbook"
)

// formats loads the same rows from each kind of file, and checks that they give the same cut.
func formats(b *bench) {
	b.compareFormats(smallRows, bound{})
	b.compareFormats(min(b.rows, workbook.MaxRows-1), atMost(1.2))
	b.compareGit()
}

func (b *bench) compareFormats(rows int, parquetMust bound) {
	d := b.prepare(standard(rows))
	b.saveInAllFormats(d)
	b.comparisons(fmt.Sprintf("Formats: a load of %s rows", count(rows)))
	for _, file := range []struct {
		work string
		args []string
		must bound
	}{
		{"Parquet", []string{"changes.parquet"}, parquetMust},
		{"a SQLite table", []string{"changes.sqlite"}, bound{}},
		{"a workbook", []string{"changes.xlsx"}, bound{}},
		{"CSV in a zip archive", []string{"changes.zip"}, bound{}},
		{"a list in a JSON object", []string{"changes.json"}, bound{}},
		{"CSV through `--jq .`", []string{d.logs[0].Path, "--jq", "."}, bound{}},
	} {
		r := d.named("format.db")
		b.compare(file.work, b.creating(r.path(), r.asof(append([]string{"import"}, file.args...)...)), "CSV", b.load(d), file.must)
		b.agree(d.cut(), r.cut())
	}
}

func (b *bench) saveInAllFormats(d dataset) {
	names, declared := slices.Clone(keyColumns), slices.Clone(keyColumns)
	for _, c := range d.columns {
		names, declared = append(names, c.Name), append(declared, c.Name+map[kind]string{number: " INTEGER"}[c.Kind])
	}
	log, shell := d.logs[0].Path, []string{"-batch", "-bail", "-init", os.DevNull}
	b.do(command{program: "duckdb", args: shell, folder: d.folder, stdin: fmt.Sprintf(`
		CREATE TABLE changes AS FROM read_csv('%s', types = {valid_at: 'TIMESTAMP', recorded_at: 'TIMESTAMP'});
		COPY changes TO 'changes.parquet';
		COPY changes TO 'list.json' (ARRAY);`, log)})
	b.do(b.creating(filepath.Join(d.folder, "changes.sqlite"), command{program: "sqlite3", args: append(shell, "changes.sqlite"), folder: d.folder,
		stdin: fmt.Sprintf("CREATE TABLE changes (%s);\n.import --csv --skip 1 %s changes\n", strings.Join(declared, ", "), log)})()...)
	// A batch gives its own columns back.
	b.saveBeside(d.register, "changes.xlsx", string(b.output(d.asof("query", "--batch", log, "--fields", strings.Join(names, ","), "-o", "xlsx"))))
	b.saveBeside(d.register, "changes.json", `{"page": 1, "data": `+string(b.readBeside(d.register, "list.json"))+"}")
	b.check(create(filepath.Join(d.folder, "changes.zip"), func(w io.Writer) error {
		archive := zip.NewWriter(w)
		member, err := archive.Create(log)
		if err == nil {
			_, err = member.Write(b.readBeside(d.register, log))
		}
		return cmp.Or(err, archive.Close())
	}))
}

func (b *bench) readBeside(r register, name string) []byte {
	content, err := os.ReadFile(filepath.Join(r.folder, name))
	b.check(err)
	return content
}

// compareGit loads a file that gained a changed row in each of its versions, against an import for each.
func (b *bench) compareGit() {
	const versions = 100
	d := b.prepare(standard(b.rows / 40))
	b.saveDump(d.register)
	lines := slices.Collect(bytes.Lines(b.readBeside(d.register, dumpFile)))
	if b.stopped() {
		return
	}
	looped, atOnce := d.named("looped.db"), d.named("git.db")
	var commits strings.Builder
	var loop []command
	for i := range versions {
		row := 1 + i%(len(lines)-1)
		lines[row] = bytes.Replace(lines[row], []byte("owner-"), []byte("owner-1"), 1)
		dump, at := string(bytes.Join(lines, nil)), firstTime+i*day
		fmt.Fprintf(&commits, "commit refs/heads/main\ncommitter bench <bench@example.com> %d +0000\ndata 0\nM 644 inline %s\ndata %d\n%s\n", at, dumpFile, len(dump), dump)
		one := looped.asof("import", "-", "--sync", "--valid-at", fmt.Sprint("@", at), "--recorded-at", fmt.Sprint("@", at))
		one.stdin = dump
		loop = append(loop, one)
	}
	b.do(b.creating(filepath.Join(d.folder, "scrape"),
		command{program: "git", args: []string{"init", "-q", "-b", "main", "scrape"}, folder: d.folder},
		command{program: "git", args: []string{"-C", "scrape", "fast-import", "--quiet"}, folder: d.folder, stdin: commits.String()})()...)

	b.comparisons(fmt.Sprintf("Formats: %d versions of %s rows in git", versions, count(len(lines)-1)))
	b.compare("`import --git`", b.creating(atOnce.path(), atOnce.asof("import", "--git", filepath.Join("scrape", dumpFile))),
		"an import for each", b.creating(looped.path(), loop...), below(1))
	b.agree(looped.asof("history"), atOnce.asof("history"))
}
