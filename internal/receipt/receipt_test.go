package receipt

import (
	"slices"
	"strings"
	"testing"
)

// firstFormat is a receipt of format 1, which every later release has to read.
const firstFormat = `{
  "asof_receipt": 1,
  "asof_version": "1.0",
  "command": "query",
  "flags": {"where": ["city=Breda", "value>1"]},
  "inputs": {"batch": {"path": "/srv/asked.csv", "size": 0, "blake3": "` + digestOfNothing + `"}},
  "settings": {"type": "house", "output": "csv", "tz": "Europe/Amsterdam", "raw": true},
  "screen": {"terminal_width": 120, "columns": 80, "colour": true},
  "asked_at": "2025-01-02T00:00:00.000001Z",
  "commit": {"number": 3, "projected_at": "2025-01-01T00:00:00Z", "hash": "` + digestOfNothing + `"},
  "as_of": {"recorded_at": "2025-01-02T00:00:00.000001Z", "projected_at": "2025-01-01T00:00:00Z"},
  "output": {"size": 0, "blake3": "` + digestOfNothing + `"}
}`

// digestOfNothing is the first of BLAKE3's published test vectors.
const digestOfNothing = "af1349b9f5f9a1a6a0404dea36dcc9499bcb25c9adc112b7cc9a93cae41f3262"

func TestFirstFormatIsRead(t *testing.T) {
	var r Receipt
	if err := r.decode([]byte(firstFormat)); err != nil {
		t.Fatal(err)
	}
	if got, want := r.String(), "query --batch=/srv/asked.csv --where=city=Breda '--where=value>1'"; got != want {
		t.Errorf("the question is %s, want %s", got, want)
	}
	if got := newDigester().digest(); got != r.Output {
		t.Errorf("the digest of nothing is %v, want %v", got, r.Output)
	}
}

func TestWhichTimesStay(t *testing.T) {
	for flags, want := range map[string]string{
		"valid-at":                          "",
		"projected-at":                      "",
		"valid-at recorded-at projected-at": "--recorded-at",
		"from-recorded-at projected-at":     "--from-recorded-at",
		"from-projected-at":                 "--from-projected-at",
		"projected-at to-projected-at":      "--projected-at --to-projected-at",
	} {
		q := Question{Flags: map[string][]string{}}
		for flag := range strings.FieldsSeq(flags) {
			q.Flags[flag] = []string{"2024"}
		}
		if got := q.Kept(); !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("of %s, %v stay; want %s", flags, got, want)
		}
	}
}

// FuzzDecode requires that whatever passes for a receipt names no file to write, and is the same once written.
func FuzzDecode(f *testing.F) {
	f.Add(firstFormat)
	f.Add(strings.Replace(firstFormat, `"where": [`, `"svg": ["-"], "where": [`, 1))
	f.Fuzz(func(t *testing.T, content string) {
		var r, again Receipt
		if r.decode([]byte(content)) != nil {
			return
		}
		if r.hasAny("cursor-file", "receipt", "batch") || slices.ContainsFunc(r.Flags["svg"], func(path string) bool { return path != "-" }) {
			t.Fatalf("it names a file: %s", &r)
		}
		encoded, err := r.encode()
		if err == nil {
			err = again.decode(encoded)
		}
		if err != nil || again.String() != r.String() || again.Commit != r.Commit || again.AskedAt != r.AskedAt {
			t.Fatalf("it came back as %+v (%v), from\n%s", again, err, encoded)
		}
	})
}
