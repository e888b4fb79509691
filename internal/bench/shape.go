package main

import (
	"crypto/sha512"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// shape describes a change log.
type shape struct {
	name, title    string
	rows, entities int
	id             func(entity int) string
	columns        []column
	format         format
	files          int  // that the log is split over, each loaded in a commit of its own
	partial        bool // rows leave out fields, which the peers cannot carry forward
}

// column is a data field. Its exported fields are for the peers' templates.
type column struct {
	Name  string
	Kind  kind
	value func(g *generator, entity int) string
}

type kind string

const (
	text     kind = "text"
	number   kind = "number"
	decimal  kind = "decimal"
	date     kind = "date"
	document kind = "document"
)

const rowsPerEntity = 5

var (
	cities   = []string{"Amsterdam", "Rotterdam", "Utrecht", "Den Haag", "Groningen", "Eindhoven", "Tilburg", "Almere", "Breda", "Nijmegen"}
	statuses = []string{"in use", "vacant", "under construction", "appealed"}

	// Every shape has this column, for commands to filter, sort and write.
	valueColumn = column{"value", number, func(g *generator, _ int) string { return strconv.Itoa((100 + g.random.IntN(1400)) * 1000) }}

	propertyColumns = []column{
		{"owner", text, func(g *generator, _ int) string { return "owner-" + strconv.Itoa(g.random.IntN(g.rows/rowsPerEntity)) }},
		{"street", text, func(_ *generator, n int) string { return fmt.Sprintf("Street %d %d", n%4999, n%211) }},
		{"city", text, func(_ *generator, n int) string { return cities[n%len(cities)] }},
		{"postcode", text, func(_ *generator, n int) string { return fmt.Sprintf("%d%c%c", 1000+n%9000, 'A'+n%26, 'A'+n%23) }},
		{"area", number, func(_ *generator, n int) string { return strconv.Itoa(40 + n%260) }},
		valueColumn,
		{"status", text, func(g *generator, _ int) string { return pick(g.random, statuses) }},
	}
)

func propertyID(entity int) string { return fmt.Sprintf("W%08d", entity) }

func properties(name, title string, rows int) shape {
	return shape{
		name: name, title: title, rows: rows, entities: rows / rowsPerEntity,
		id: propertyID, columns: propertyColumns, format: cleanCSV, files: 1,
	}
}

// standard is the workload that the targets are about.
func standard(rows int) shape { return properties("standard", "The workload", rows) }

// The other shapes take the standard's number of rows, and scale it to about as much work.

func inCommits(rows int) shape {
	s := properties("monthly", "The workload, month by month", rows)
	s.files = 120
	return s
}

func untidy(rows int) shape {
	s := properties("untidy", "The workload as a spreadsheet saves it", rows)
	s.format = untidyCSV
	return s
}

func deep(rows int) shape {
	s := properties("deep", "One deep entity", rows/10)
	s.entities = 1
	return s
}

func shallow(rows int) shape {
	s := properties("shallow", "One row for each entity", rows)
	s.entities = rows
	return s
}

func wide(rows int) shape {
	const columns = 500
	s := properties("wide", fmt.Sprint(columns, " columns"), rows/50)
	s.columns = nil
	for i := range columns {
		c := propertyColumns[i%len(propertyColumns)]
		if i >= len(propertyColumns) {
			c.Name += strconv.Itoa(i)
		}
		s.columns = append(s.columns, c)
	}
	return s
}

func nested(rows int) shape {
	s := properties("nested", "Nested documents of 8 KB, in JSON Lines", rows/50)
	s.format, s.columns = jsonLines, []column{valueColumn, {"survey", document, survey}}
	return s
}

func survey(g *generator, _ int) string {
	const floors, rooms = 8, 9
	var building []string
	for floor := range floors {
		var inspected []string
		for room := range rooms {
			inspected = append(inspected, fmt.Sprintf(
				`{"room":%d,"size":{"width":%d,"depth":%d},"use":%q,"tags":["dry","heated"],"meter":{"reading":%d}}`,
				room, g.random.IntN(900), g.random.IntN(900), pick(g.random, statuses), g.random.IntN(1e6)))
		}
		building = append(building, fmt.Sprintf(`"floor%d":{"rooms":[%s]}`, floor, strings.Join(inspected, ",")))
	}
	return `{"building":{` + strings.Join(building, ",") + `}}`
}

func longIDs(rows int) shape {
	s := properties("ids", "Random ids of 128 characters", rows)
	s.id = func(entity int) string { return fmt.Sprintf("%x", sha512.Sum512([]byte(propertyID(entity)))) }
	return s
}

func quoted(rows int) shape {
	remarks := []string{`Café "’t Hoekje", rear`, "Øster Allé, 2nd\nfloor", "東京都, 千代田区", `Οδός "Αθηνάς" 🏠`}
	s := properties("quoted", "Quoted and non-ASCII CSV", rows)
	s.columns = slices.Clone(s.columns)
	for i, c := range s.columns {
		if c.Kind == text {
			s.columns[i].value = func(g *generator, n int) string { return c.value(g, n) + " " + remarks[(n+i)%len(remarks)] }
		}
	}
	return s
}

// patches has the value in every row, and each other field in one row of four.
func patches(rows int) shape {
	s := properties("patches", "Partial patches, in JSON Lines", rows)
	s.format, s.partial, s.columns = jsonLines, true, slices.Clone(s.columns)
	for i, c := range s.columns {
		s.columns[i].value = func(g *generator, n int) string {
			if c.Name != valueColumn.Name && g.random.IntN(4) > 0 {
				return ""
			}
			return c.value(g, n)
		}
	}
	return s
}
