package main

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// compareAnswers returns the first difference between two outputs with a JSON object on each line.
func compareAnswers(first, second []byte) error {
	these, those := slices.Collect(bytes.Lines(first)), slices.Collect(bytes.Lines(second))
	if len(these) != len(those) {
		return fmt.Errorf("the answers differ: %d rows against %d", len(these), len(those))
	}
	if len(these) == 0 {
		return errors.New("both answers are empty, which proves nothing")
	}
	for i := range these {
		this, thisErr := parseRow(these[i])
		that, thatErr := parseRow(those[i])
		if err := errors.Join(thisErr, thatErr); err != nil {
			return fmt.Errorf("row %d: %w", i+1, err)
		}
		if !maps.Equal(this, that) {
			return fmt.Errorf("the answers differ in row %d:\n%.500s\n%.500s", i+1, bytes.TrimSpace(these[i]), bytes.TrimSpace(those[i]))
		}
	}
	return nil
}

// parseRow evens out how the programs spell a row: the order of fields, escapes,
// null for a missing field, the form of a time or a fraction, and an array around all rows.
func parseRow(line []byte) (map[string]string, error) {
	var fields map[string]jsontext.Value
	if err := json.Unmarshal(bytes.Trim(line, "[],\r\n"), &fields); err != nil {
		return nil, err
	}
	row := make(map[string]string, len(fields))
	for name, value := range fields {
		if value.Kind() == 'n' {
			continue
		}
		if err := value.Format(jsontext.ReorderRawObjects(true), jsontext.CanonicalizeRawFloats(true)); err != nil {
			return nil, err
		}
		row[name] = string(value)
		if strings.HasSuffix(name, "_at") {
			row[name] = inRFC3339(row[name])
		}
	}
	return row, nil
}

func inRFC3339(quoted string) string {
	for _, layout := range []string{time.DateTime, time.DateOnly} {
		if t, err := time.Parse(`"`+layout+`"`, quoted); err == nil {
			return t.Format(`"` + time.RFC3339 + `"`)
		}
	}
	return quoted
}
