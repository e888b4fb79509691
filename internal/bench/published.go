package main

import (
	"bytes"
	"encoding/csv"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// publication is a public data set, in the files that its makers publish. Its exported fields are for the peers' templates.
type publication struct {
	title, folder string
	file          string // or "" for dumps, which the folder's dumpList names
	flags         []string
	entity, field string // for the commands that take one

	Columns         []column // in the order of the file
	Key             []string
	Valid, Recorded string // columns; dumps have neither
	Separator, Null string
	Pin             string // a recorded time or, for dumps, a valid time
}

// dumpList has a header, and for each dump its "file" and its "commit_time".
const dumpList = "versions.csv"

func columnsOf(k kind, names ...string) (columns []column) {
	for _, name := range names {
		columns = append(columns, column{Name: name, Kind: k})
	}
	return columns
}

var publications = []publication{{
	title: "Delphi's archive", folder: "delphi-archive", file: "archive_cases_dv_subset.csv.gz", entity: "ca", field: "percent_cli",
	Columns: slices.Concat(columnsOf(text, "geo_value"), columnsOf(date, "time_value", "version"), columnsOf(decimal, "percent_cli", "case_rate_7d_av")),
	Key:     []string{"geo_value"}, Valid: "time_value", Recorded: "version", Separator: ",", Null: "NA", Pin: "2021-06-01",
	flags: []string{"--null", "NA"},
}, {
	title: "GDP vintages", folder: "gdp-vintages", file: "gdp.csv", entity: "US", field: "value",
	Columns: slices.Concat(columnsOf(date, "time", "pub_date"), columnsOf(decimal, "value"), columnsOf(text, "id")),
	Key:     []string{"id"}, Valid: "time", Recorded: "pub_date", Separator: ",", Pin: "2020-01-01",
	flags: []string{"--sync"},
}, {
	title: "Flu MetroCast", folder: "flu-metrocast", file: "time-series.csv", entity: "nyc/ILI ED visits pct", field: "observation",
	Columns: slices.Concat(columnsOf(date, "as_of"), columnsOf(text, "location", "target"), columnsOf(date, "target_end_date"), columnsOf(decimal, "observation")),
	Key:     []string{"location", "target"}, Valid: "target_end_date", Recorded: "as_of", Separator: ",", Pin: "2025-12-29",
	flags: []string{"--on-duplicate", "last"},
}, {
	title: "S&P 500 dumps", folder: "sp500-git-scrape", entity: "MMM", field: "CIK",
	Columns: slices.Concat(columnsOf(text, "Symbol", "Security", "GICS Sector", "GICS Sub-Industry", "Headquarters Location", "Date added"), columnsOf(number, "CIK"), columnsOf(text, "Founded")),
	Key:     []string{"Symbol"}, Separator: ",", Pin: "2025-06-01",
	flags: []string{"--text", "Founded"},
}, {
	title: "VERA releases", folder: "vera-referentiedata", entity: "AANBIEDINGDETAILSTATUS/AND///Andere woning geaccepteerd", field: "Omschrijving",
	Columns: columnsOf(text, "Soort", "Code", "Naam", "Omschrijving", "Begindatum", "Einddatum", "Parent", "Informatiedomein"),
	Key:     []string{"Soort", "Code", "Begindatum", "Einddatum", "Naam"}, Separator: ";", Pin: "2025-06-01",
	flags: []string{"--ragged", "--text", "Code,Naam,Omschrijving,Begindatum,Einddatum"},
}}

// IsDumps reports whether each file has all states at one time.
func (p publication) IsDumps() bool { return p.file == "" }

// Values returns the columns that are neither times nor the key.
func (p publication) Values() []column {
	return slices.DeleteFunc(slices.Clone(p.Columns), func(c column) bool { return c.Kind == date || slices.Contains(p.Key, c.Name) })
}

// logsIn returns the files to load in turn, from the folder that has all data sets.
func (p publication) logsIn(data string) (logs []log, _ error) {
	folder, flags := filepath.Join(data, p.folder), slices.Concat([]string{"--id", strings.Join(p.Key, ",")}, p.flags)
	if !p.IsDumps() {
		return []log{{Path: filepath.Join(folder, p.file), flags: append(flags, "--valid-col", p.Valid, "--recorded-col", p.Recorded)}}, nil
	}
	list, err := os.ReadFile(filepath.Join(folder, dumpList))
	if err != nil {
		return nil, err
	}
	rows, err := csv.NewReader(bytes.NewReader(list)).ReadAll()
	if err != nil || len(rows) < 2 || !slices.Contains(rows[0], "file") || !slices.Contains(rows[0], "commit_time") {
		return nil, errors.Join(errors.New(dumpList+" needs rows, with the columns file and commit_time"), err)
	}
	for _, row := range rows[1:] {
		file, at := row[slices.Index(rows[0], "file")], row[slices.Index(rows[0], "commit_time")]
		logs = append(logs, log{filepath.Join(folder, file), at, slices.Concat(flags, []string{"--sync", "--valid-at", at})})
	}
	return logs, nil
}

// question returns the arguments that ask for all that was known, or true, at the pin.
func (p publication) question() []string {
	fields := []string{"_id"}
	for _, c := range p.Values() {
		fields = append(fields, c.Name)
	}
	if p.IsDumps() {
		return []string{"query", "--valid-at", p.Pin, "--fields", strings.Join(fields, ",")}
	}
	return []string{"history", "--recorded-at", p.Pin, "--fields", strings.Join(append(fields, "_valid_at"), ",")}
}
