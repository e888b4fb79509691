package picture

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"asof/internal/doc"
	"asof/internal/instant"
	"asof/internal/printable"
	"asof/internal/timeline"
)

var update = flag.Bool("update", false, "rewrite the files in testdata")

// drawing is a Picture or a Plot.
type drawing interface {
	WriteSVG(w io.Writer) error
	WriteText(w io.Writer, width int, colour bool) error
}

func asText(t *testing.T, p drawing, width int, colour bool) string {
	t.Helper()
	var out strings.Builder
	if err := p.WriteText(&out, width, colour); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// asSVG returns the document, and the text in it, once it has proved well-formed.
func asSVG(t *testing.T, p drawing) (svg, text string) {
	t.Helper()
	var out, content bytes.Buffer
	if err := p.WriteSVG(&out); err != nil {
		t.Fatal(err)
	}
	svg = out.String()
	for decoder := xml.NewDecoder(&out); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return svg, content.String()
		} else if err != nil {
			t.Fatal(err)
		}
		if data, isText := token.(xml.CharData); isText {
			content.Write(data)
		}
	}
}

func expectAll(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%.4000s", want, text)
		}
	}
}

func TestGoldenFiles(t *testing.T) {
	storySVG, _ := asSVG(t, story(t))
	plot, err := NewPlot(releases(t, "2011: 2001=10 2002=-20", "2012: 2002=-25 2003=null 2004=40", "2013: 2001=12 2005=35"))
	if err != nil {
		t.Fatal(err)
	}
	plotSVG, _ := asSVG(t, plot)
	for name, got := range map[string]string{
		"plot.svg":      plotSVG,
		"plot-60.txt":   asText(t, plot, 60, false),
		"story.svg":     storySVG,
		"story-100.txt": asText(t, story(t), 100, false),
		"story-40.txt":  asText(t, story(t), 40, false),
		"deep-80.txt":   asText(t, deep(5000, instant.Day/24, 1), 80, false),
	} {
		path := filepath.Join("testdata", name)
		if *update {
			if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if want, err := os.ReadFile(path); err != nil || got != string(want) {
			t.Errorf("%s differs (%v); got:\n%s", name, err, got)
		}
	}
}

// answer applies the query rule to the times just before valid and recorded.
func answer(p Picture, valid, recorded instant.Time) (greatest *timeline.Entry) {
	for i := range p.Snapshots {
		s := &p.Snapshots[i]
		if s.Valid < valid && s.Recorded < recorded && (greatest == nil || cmp.Or(
			cmp.Compare(s.Valid, greatest.Valid), cmp.Compare(s.Recorded, greatest.Recorded), cmp.Compare(s.Seq, greatest.Seq)) > 0) {
			greatest = s
		}
	}
	return greatest
}

func TestSquaresFollowTheQueryRule(t *testing.T) {
	for seed := range 200 {
		p := deep(1+seed%60, instant.Day, uint64(seed))
		g := p.newGrid(p.validAxis(limit{12, 7}), p.recordedAxis(limit{20, 9}))
		for row, recorded := range append(g.recorded.starts[1:], instant.Forever) {
			for column, valid := range append(g.valid.starts[1:], instant.Forever) {
				var got *timeline.Entry
				if c := g.at(row, column); c != nil {
					got = c.Entry
					if column < c.column || column >= c.column+c.widths[row-c.row] {
						t.Fatalf("seed %d: square %d,%d lies outside its cell", seed, row, column)
					}
				}
				if want := answer(p, valid, recorded); got != want {
					t.Fatalf("seed %d: square %d,%d has %v, want %v", seed, row, column, got, want)
				}
			}
		}
		if len(g.cells)+g.hidden != len(p.Snapshots) {
			t.Fatalf("seed %d: %d cells and %d hidden for %d snapshots", seed, len(g.cells), g.hidden, len(p.Snapshots))
		}
	}
}

// awkward has text that is wide, combining, long, or that could pass for markup.
func awkward(t *testing.T) Picture {
	p := Picture{Title: "</title>&\x1b[2J\xff " + strings.Repeat("東", 70), Fields: []string{"<a>\n", "名前"}}
	for i, text := range []string{
		"]]><script>\x00\u202e\uffff", strings.Repeat("東京", 40), strings.Repeat("e\u0301", 150), strings.Repeat("👩\u200d💻🇳🇱", 30),
		"क" + strings.Repeat("\u093e", 150),
	} {
		day := fmt.Sprint(2020 + i)
		add(t, &p, timeline.UpdateToAppend, day, day, fmt.Sprintf(`{"<a>\n":%d,"名前":%s}`, i, doc.Text(text)))
	}
	return p
}

func TestTextFitsAndColourChangesNothingElse(t *testing.T) {
	colours := regexp.MustCompile("\x1b\\[[0-9;]*m")
	pictures := []Picture{story(t), awkward(t), {Title: "none"}, deep(1, 1, 1)}
	for i, step := range []instant.Time{1, instant.Second, instant.Day / 24, instant.Day} {
		pictures = append(pictures, deep(20, step, uint64(i)), deep(300, step, uint64(i)))
	}
	for i, p := range pictures {
		for _, width := range []int{0, 40, 41, 42, 43, 44, 45, 57, 79, 80, 120, 300} {
			plain := asText(t, p, width, false)
			for line := range strings.SplitSeq(plain, "\n") {
				if ruler.StringWidth(line) > max(width, minWidth) || printable.Escape(line) != line {
					t.Fatalf("picture %d, width %d: %q", i, width, line)
				}
			}
			if coloured := asText(t, p, width, true); colours.ReplaceAllString(coloured, "") != plain {
				t.Fatalf("picture %d, width %d: colour changed the text:\n%s", i, width, coloured)
			}
		}
		asSVG(t, p)
	}
	expectAll(t, asText(t, story(t), 80, true), "\x1b[38;5;16;48;5;157m●\x1b[0m newToInsert")
}

func TestUserTextStaysText(t *testing.T) {
	_, text := asSVG(t, awkward(t))
	for _, shown := range []string{text, asText(t, awkward(t), 200, false)} {
		expectAll(t, shown, `</title>&\x1b[2J\xff`, `<a>\n=0`, `名前=]]><script>\x00\u202e\uffff`, "… (450 bytes)")
	}
}

func TestFieldsShowWhatChanged(t *testing.T) {
	p := Picture{Fields: []string{"z", "a", "same"}}
	add(t, &p, timeline.NewToInsert, "2020", "2020", `{"z":"1","a":null,"same":"x, y","secret":1}`)
	add(t, &p, timeline.UpdateToAppend, "2021", "2021", `{"z":"1","same":"x, y"}`)
	add(t, &p, timeline.UpdateToAppend, "2022", "2022", `{"z":[1],"a":"","same":"x, y"}`)
	text := asText(t, p, 120, false)
	expectAll(t, text, `│●1 z="1", a=null `, `│►2 a removed `, `│►3 z=[1], a="" `, `In every state shown: same="x, y"`)
	if svg, _ := asSVG(t, p); strings.Contains(text+svg, "secret") {
		t.Error("a field that was not asked for is shown")
	}
}

func TestWideStatesPutChangesFirstAndCountTheRest(t *testing.T) {
	var fields []field
	for _, name := range []string{"a", "b", "c", "d"} {
		fields = append(fields, field{name: name, value: "1", changed: name == "d"})
	}
	if got, want := spell(fields, 6), []string{"d=1", "a=1", "and 2 more fields"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTimesAreInTheZone(t *testing.T) {
	zone, err := instant.LoadZone("-05:00")
	if err != nil {
		t.Fatal(err)
	}
	p := Picture{Zone: zone}
	add(t, &p, timeline.NewToInsert, "2020-01-01T05:00Z", "2020-01-01T01:00Z", `{}`)
	add(t, &p, timeline.UpdateToAmend, "2020-01-01T05:00Z", "2020-01-01T01:30Z", `{}`)
	expectAll(t, asText(t, p, 100, false), "times in -05:00", "2019-12-31 │◆2", "20:30 ├",
		"valid 2020-01-01, recorded 2019-12-31T20:30:00-05:00")
}

func TestDeepEntitiesAreBandedAndSaySo(t *testing.T) {
	p := deep(100_000, instant.Second, 1)
	svg, svgText := asSVG(t, p)
	text := asText(t, p, 200, false)
	expectAll(t, svgText, "100000 snapshots", "valid times are grouped into 24 bands", "Not drawn: 1 updateToAmend")
	expectAll(t, text, "100000 snapshots", "recorded times are grouped into 12 bands", "reading=699993")
	if lines := strings.Count(text, "\n"); len(svg) > 50_000 || lines > 120 {
		t.Errorf("%d bytes of SVG and %d lines of text", len(svg), lines)
	}
}

func TestWriteErrorsAreReported(t *testing.T) {
	r, w := io.Pipe()
	r.CloseWithError(io.ErrShortWrite)
	for _, err := range []error{story(t).WriteText(w, 80, false), story(t).WriteSVG(w)} {
		if !errors.Is(err, io.ErrShortWrite) {
			t.Errorf("got %v", err)
		}
	}
}

func BenchmarkDeepEntity(b *testing.B) {
	p := deep(100_000, instant.Second, 1)
	for b.Loop() {
		if err := errors.Join(p.WriteText(io.Discard, 120, true), p.WriteSVG(io.Discard)); err != nil {
			b.Fatal(err)
		}
	}
}
