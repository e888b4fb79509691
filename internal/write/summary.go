package write

import (
	"slices"

	"asof/internal/doc"
	"asof/internal/source"
)

// Summary says what an import did.
type Summary struct {
	Outcome
	source.Report
	Type       string
	Duplicates int64 // of the skipped rows
	Dropped    int64 // of the duplicates, those that said something else
	Entities   int64 // that were written to
	Ended      int64 // entities that a dump ended, or of which a vintage retracted points
	Operations Operations
	// Came and Went are the fields that appeared and disappeared, in a type that had some.
	Came, Went []string
	// Mixed are the fields that got both numbers and text, as a word such as NA makes them.
	Mixed []string
}

// fieldChanges compares the columns of a file with the fields of its type, and
// with those of the states that its rows replaced.
func fieldChanges(columns []string, s *sink, replaced map[string]doc.Forms) (came, went []string) {
	known := map[string]bool{}
	for _, f := range s.known {
		known[f.Name] = true
	}
	inFile := map[string]bool{}
	for _, name := range columns {
		_, wasThere := replaced[name]
		if inFile[name] = true; !known[name] || len(replaced) > 0 && !wasThere && s.forms[name] != 0 {
			came = append(came, name)
		}
	}
	for _, f := range s.known {
		if _, wasThere := replaced[f.Name]; wasThere && !inFile[f.Name] {
			went = append(went, f.Name)
		}
	}
	return came, went
}

func mixedFields(columns []string, s *sink) []string {
	const numbers = doc.FormInt | doc.FormWideInt | doc.FormFloat | doc.FormDecimal
	return slices.DeleteFunc(slices.Clone(columns), func(name string) bool {
		return s.forms[name]&doc.FormText == 0 || s.forms[name]&numbers == 0
	})
}
