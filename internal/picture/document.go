package picture

import (
	"fmt"
	"html"
	"io"
	"strings"
)

// svgDocument gathers the elements of an SVG, whose height is known only at the end.
type svgDocument struct{ body strings.Builder }

func (s *svgDocument) printf(format string, args ...any) { fmt.Fprintf(&s.body, format+"\n", args...) }

// text draws text that is already free of control characters.
func (s *svgDocument) text(class string, x, y int, text string) {
	s.printf(`<text class="%s" x="%d" y="%d">%s</text>`, class, x, y, html.EscapeString(text))
}

func (s *svgDocument) write(w io.Writer, height int, title, description, definitions string) error {
	_, err := fmt.Fprintf(w, `<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="%[2]d" viewBox="0 0 %[1]d %[2]d" role="img">
<title>%[3]s</title>
<desc>%[4]s</desc>
%[5]s<rect class="page" width="100%%" height="100%%" rx="8"/>
%[6]s</svg>
`, svgWidth, height, html.EscapeString(title), description, definitions, &s.body)
	return err
}

// textDocument gathers the lines of a picture for a terminal.
type textDocument struct {
	width  int
	colour bool
	out    strings.Builder
}

func (t *textDocument) line(parts ...string) {
	t.out.WriteString(strings.TrimRight(strings.Join(parts, ""), " "))
	t.out.WriteByte('\n')
}

func (t *textDocument) paragraph(pieces []string) {
	for _, line := range wrap(pieces, t.width) {
		t.line(line)
	}
}
