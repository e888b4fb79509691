package main

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"slices"
	"time"
)

// format is a way to save records.
type format int

const (
	cleanCSV  format = iota
	untidyCSV        // a BOM, a title, semicolons, CRLF and written dates
	jsonLines
)

func (f format) extension() string {
	if f == jsonLines {
		return ".jsonl"
	}
	return ".csv"
}

// save writes the next n records to a file.
func (f format) save(path string, columns []column, n int, next func() record) error {
	return create(path, func(w io.Writer) error {
		records := func(yield func(record) bool) {
			for range n {
				if !yield(next()) {
					return
				}
			}
		}
		if f == jsonLines {
			writeJSONLines(w, columns, records)
			return nil
		}
		return f.writeCSV(w, columns, records)
	})
}

func (f format) writeCSV(w io.Writer, columns []column, records iter.Seq[record]) error {
	out, layout := csv.NewWriter(w), time.RFC3339
	if f == untidyCSV {
		fmt.Fprint(w, "\ufeffChanges to the property register\r\n\r\n")
		out.Comma, out.UseCRLF, layout = ';', true, "2-1-2006 15:04:05"
	}
	header := slices.Clone(keyColumns)
	for _, c := range columns {
		header = append(header, c.Name)
	}
	if err := out.Write(header); err != nil {
		return err
	}
	for r := range records {
		if err := out.Write(append([]string{r.id, stamp(r.valid, layout), stamp(r.recorded, layout)}, r.cells...)); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

// writeJSONLines leaves out empty cells. Go's quoting is JSON's for the printable text that shapes have.
func writeJSONLines(w io.Writer, columns []column, records iter.Seq[record]) {
	for r := range records {
		fmt.Fprintf(w, `{"id":%q,"valid_at":%q,"recorded_at":%q`, r.id, stamp(r.valid, time.RFC3339), stamp(r.recorded, time.RFC3339))
		for i, c := range columns {
			switch cell := r.cells[i]; {
			case cell == "":
			case c.Kind == text:
				fmt.Fprintf(w, ",%q:%q", c.Name, cell)
			default:
				fmt.Fprintf(w, ",%q:%s", c.Name, cell)
			}
		}
		fmt.Fprintln(w, "}")
	}
}

// create syncs the file, or the system would write it out while something is timed.
// It reports any write that failed, so fill need not.
func create(path string, fill func(io.Writer) error) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(file, 1<<20)
	return errors.Join(fill(buffered), buffered.Flush(), file.Sync(), file.Close())
}

func copyFile(to, from string) error {
	original, err := os.Open(from)
	if err != nil {
		return err
	}
	return errors.Join(create(to, func(w io.Writer) error {
		_, err := io.Copy(w, original)
		return err
	}), original.Close())
}
