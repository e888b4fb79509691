package main

import (
	"embed"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/template"
)

//go:embed *.sql.tmpl
var peerScripts embed.FS

// peer is a database shell that holds a dataset in one table.
type peer struct {
	b       *bench
	name    string
	program string
	data    dataset
	scripts *template.Template
}

// The peers, in the order of their columns.
const (
	duckDB = iota
	sqlite
	peerCount
)

func (b *bench) peersOf(d dataset) []peer {
	peers := []peer{duckDB: {name: "DuckDB", program: "duckdb"}, sqlite: {name: "sqlite3", program: "sqlite3"}}
	for i := range peers {
		p := &peers[i]
		p.b, p.data, p.scripts = b, d, template.Must(template.ParseFS(peerScripts, p.program+"*.sql.tmpl"))
	}
	return peers
}

func (p peer) path() string { return filepath.Join(p.data.folder, p.program+".db") }

func (p peer) version() string {
	line := p.b.output(command{program: p.program, args: []string{"--version"}})
	number, _, _ := strings.Cut(string(line), " ")
	return p.name + " " + strings.TrimPrefix(number, "v")
}

// scriptData is what the templates can name.
type scriptData struct {
	Columns         []column
	Published       *publication
	Log             log
	Lookups         string
	IsJSON, IsFirst bool
	ID              string
	Valid, Recorded string
	PageSize        int
}

func (p peer) scriptData() scriptData {
	return scriptData{
		Columns: p.data.columns, Published: p.data.publication, Lookups: lookupsFile, IsJSON: p.data.format == jsonLines,
		ID: p.data.entity, Valid: pinValid, Recorded: pinRecorded, PageSize: pageSize,
	}
}

func (p peer) shell(script string, data scriptData, flags ...string) command {
	var sql strings.Builder
	p.b.check(p.scripts.ExecuteTemplate(&sql, script, data))
	args := slices.Concat(flags, []string{"-batch", "-bail", "-init", os.DevNull, p.path()})
	return command{program: p.program, args: args, stdin: sql.String(), folder: p.data.folder}
}

// load makes the peer's file anew, with a process for each log as asof has.
func (p peer) load() job {
	script := "load"
	if p.data.publication != nil {
		script = "load published"
	}
	var loads []command
	for i, l := range p.data.logs {
		data := p.scriptData()
		data.Log, data.IsFirst = l, i == 0
		loads = append(loads, p.shell(script, data))
	}
	return p.b.creating(p.path(), loads...)
}

func (p peer) ask(script string) command { return p.shell(script, p.scriptData(), "-readonly") }
