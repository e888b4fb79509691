package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"

	"asof/internal/doc"
	"asof/internal/fault"
)

func gzipped(t testing.TB, text string) string {
	t.Helper()
	var packed strings.Builder
	w := gzip.NewWriter(&packed)
	_, err := io.WriteString(w, text)
	if err = errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	return packed.String()
}

func TestUnreadableFiles(t *testing.T) {
	runCases(t, []importCase{
		{name: "xlsx", file: "PK\x03\x04\x14\x00[Content_Types].xml", refusal: list("workbook or zip archive", "cut off")},
		{name: "ods", file: "PK\x03\x04mimetypeapplication/vnd.oasis.opendocument.spreadsheet", refusal: list("ods", "save it as xlsx")},
		{name: "xls", file: "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", refusal: list("encrypted", "(xls)")},
		{name: "Parquet in gzip", file: gzipped(t, "PAR1\x15\x00"), refusal: list("Parquet", "cut off")},
		{name: "SQLite", file: "SQLite format 3\x00", refusal: list("SQLite", "cut off")},
	})
	if _, _, err := importRows(t, Input{Files: list("no such file")}, Mapping{}); fault.KindOf(err) != fault.NotFound {
		t.Errorf("a missing file gave %v", err)
	}
	_, _, err := importRows(t, Input{Files: list(t.TempDir())}, Mapping{})
	wantRefusal(t, err, "folder")
	_, _, err = importRows(t, Input{Files: list("-", "-")}, Mapping{})
	wantRefusal(t, err, "once")
}

func TestGzipCutAnywhere(t *testing.T) {
	packed := gzipped(t, "id,x\n"+strings.Repeat("a,1\n", 1000))
	for size := len(gzipMagic); size < len(packed); size++ {
		_, _, err := importRows(t, piped(packed[:size], Dialect{}), in2024)
		wantRefusal(t, err, "cut off")
	}
}

// endless repeats a byte for ever.
type endless byte

func (e endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = byte(e)
	}
	return len(p), nil
}

func TestLimits(t *testing.T) {
	for _, start := range list("", "id,x\na,", "id,x\na,\"", `{"id":"`, `[{"id":"`) {
		_, _, err := importRows(t, Input{Files: list("-"), Stdin: io.MultiReader(strings.NewReader(start), endless('x'))}, in2024)
		wantRefusal(t, err, "16 MiB")
	}
	var wide, sparse strings.Builder
	for i := range doc.MaxFields + 1 {
		fmt.Fprintf(&wide, ",f%d", i)
		fmt.Fprintf(&sparse, `{"id":1,"f%d":1}`+"\n", i)
	}
	runCases(t, []importCase{
		{name: "escaped row", file: "id,x\na," + strings.Repeat("\x01", doc.MaxSize/5), mapping: in2024, refusal: list("line 2", "16 MiB")},
		{name: "id", file: "id\n" + strings.Repeat("x", 1025), mapping: in2024, refusal: list("1 KiB")},
		{name: "nesting", file: `{"id":1,"x":` + strings.Repeat("[", 100) + strings.Repeat("]", 100) + "}", mapping: in2024, refusal: list("limit of 100")},
		{name: "columns", file: "id" + wide.String(), mapping: in2024, refusal: list("10,000")},
		{name: "cells", file: "id,x\na" + strings.Repeat(",", 1<<20), mapping: in2024, refusal: list("10,000")},
		{name: "fields over many rows", file: sparse.String(), mapping: in2024, refusal: list("10,000")},
	})
}

// stalled is a pipe that never has more, and says when it is first read.
type stalled struct {
	reached func()
	release <-chan struct{}
}

func (s stalled) Read([]byte) (int, error) {
	s.reached()
	<-s.release
	return 0, io.EOF
}

func TestStalledPipeDoesNotHoldUp(t *testing.T) {
	rows := "id,x\n" + strings.Repeat("a,1\n", chunkSize/2)
	for _, start := range list("", rows) {
		ctx, cancel := context.WithCancel(t.Context())
		in := Input{Files: list("-"), Stdin: io.MultiReader(strings.NewReader(start), stalled{cancel, t.Context().Done()})}
		if _, err := Import(ctx, in, in2024, calling(func([]Row) error { return nil })); !errors.Is(err, context.Canceled) {
			t.Errorf("cancelling gave %v", err)
		}
	}
	full := errors.New("disk full")
	in := Input{Files: list("-"), Stdin: io.MultiReader(strings.NewReader(rows), stalled{func() {}, t.Context().Done()})}
	if _, err := Import(t.Context(), in, in2024, calling(func([]Row) error { return full })); !errors.Is(err, full) {
		t.Errorf("an error from emit gave %v", err)
	}
}
