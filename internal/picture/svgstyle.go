package picture

import (
	"fmt"
	"strings"
)

// The styles use neither variables nor nesting, which many converters lack.
const sharedStyle = `text{font:13px system-ui,-apple-system,"Segoe UI",Helvetica,Arial,sans-serif}
.title{font-size:18px;font-weight:600}
.name{font-weight:600}
.operation{font-size:12px;font-weight:600}
.small{font-size:11px}
.mono{font:12px ui-monospace,Menlo,Consolas,"DejaVu Sans Mono",monospace}
.changed{font-weight:700}
.middle{text-anchor:middle}
.right{text-anchor:end}
.axis{fill:none;stroke-linecap:round;stroke-linejoin:round}
.cell{stroke-linejoin:round}
g:hover>.cell{stroke-width:2.5}
.cell.cell.hatched,.cell.cell.ended{fill:url(#hatch)}
`

// theme is the colours for a light or a dark page.
type theme struct {
	page, text, soft, hatch string
	palette                 func(look) palette
}

var (
	lightTheme = theme{"#ffffff", "#1f2328", "#59636e", "#d5dae0", func(l look) palette { return l.light }}
	darkTheme  = theme{"#0d1117", "#e6edf3", "#9aa4af", "#333c48", func(l look) palette { return l.dark }}
)

func (t theme) style() string {
	var css strings.Builder
	fmt.Fprintf(&css, ".page{fill:%s}text{fill:%s}.soft{fill:%[3]s}.axis{stroke:%[3]s}#hatch rect{fill:%s}#hatch path{stroke:%s}\n",
		t.page, t.text, t.soft, t.palette(looks[ended]).fill, t.hatch)
	for m := firstMark; m <= ended; m++ {
		p := t.palette(looks[m])
		fmt.Fprintf(&css, "#%[1]s,text.%[1]s{fill:%[2]s}.cell.%[1]s{stroke:%[2]s;fill:%[3]s}\n", m, p.ink, p.fill)
	}
	return css.String()
}

// definitions returns the styles, and the shapes that the picture refers to.
func definitions() string {
	var defs strings.Builder
	fmt.Fprintf(&defs, "<style>\n%s%s@media (prefers-color-scheme:dark){\n%s}\n</style>\n<defs>\n",
		sharedStyle, lightTheme.style(), darkTheme.style())
	defs.WriteString(`<pattern id="hatch" width="7" height="7" patternUnits="userSpaceOnUse" patternTransform="rotate(45)">` +
		`<rect width="7" height="7"/><path d="M3.5 0v7" stroke-width="1.5"/></pattern>` + "\n")
	for m := firstMark; m <= ended; m++ {
		fmt.Fprintf(&defs, "<path id=\"%s\" d=\"%s\"/>\n", m, looks[m].path)
	}
	return defs.String() + "</defs>\n"
}
