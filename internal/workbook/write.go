package workbook

import (
	"archive/zip"
	"bufio"
	"cmp"
	"embed"
	"encoding/xml"
	"fmt"
	"html"
	"io"
	"strconv"

	"github.com/klauspost/compress/flate"

	"asof/internal/doc"
)

// parts are the files of a workbook that are always the same.
//
//go:embed parts
var parts embed.FS

// Write writes the workbook. It has writeRows write, in order, what [Sheet.AppendRow] makes of each row.
func (s *Sheet) Write(w io.Writer, writeRows func(io.Writer) error) error {
	buffered := bufio.NewWriterSize(w, 256<<10)
	archive := zip.NewWriter(buffered)
	archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { return flate.NewWriter(w, flate.BestSpeed) })
	for _, part := range []struct{ name, file string }{
		{"[Content_Types].xml", "types.xml"},
		{"_rels/.rels", "package.rels"},
		{"xl/workbook.xml", "workbook.xml"},
		{"xl/_rels/workbook.xml.rels", "workbook.rels"},
		{"xl/styles.xml", "styles.xml"},
	} {
		content, err := parts.ReadFile("parts/" + part.file)
		if err != nil {
			return err
		}
		if _, err := startPart(archive, part.name, content); err != nil {
			return err
		}
	}
	if _, err := startPart(archive, "docProps/custom.xml", s.properties()); err != nil {
		return err
	}
	sheet, err := startPart(archive, "xl/worksheets/sheet1.xml", s.opening())
	if err != nil {
		return err
	}
	if err := writeRows(sheet); err != nil {
		return err
	}
	_, err = io.WriteString(sheet, "</sheetData></worksheet>")
	return cmp.Or(err, archive.Close(), buffered.Flush())
}

func startPart(archive *zip.Writer, name string, content []byte) (io.Writer, error) {
	part, err := archive.Create(name) // without a time, so that the bytes repeat
	if err == nil {
		_, err = part.Write(content)
	}
	return part, err
}

// ZoneProperty is the custom property of a workbook that names the zone on whose clock its dates are.
const ZoneProperty = "asof time zone"

// properties names the zone only if some date depends on it.
func (s *Sheet) properties() []byte {
	text := []byte(xml.Header + `<Properties xmlns="http://schemas.openxmlformats.org/officeDocument/2006/custom-properties"` +
		` xmlns:vt="http://schemas.openxmlformats.org/officeDocument/2006/docPropsVTypes">`)
	if s.hasInstants {
		text = fmt.Appendf(text, `<property fmtid="{D5CDD505-2E9C-101B-9397-08002B2CF9AE}" pid="2" name="%s"><vt:lpwstr>%s</vt:lpwstr></property>`,
			ZoneProperty, html.EscapeString(s.zone.String()))
	}
	return append(text, "</Properties>"...)
}

// opening returns the sheet up to the end of its header, which stays in view.
func (s *Sheet) opening() []byte {
	const padding = 2
	text := fmt.Appendf([]byte(xml.Header), `<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main">`+
		`<dimension ref="A1:%s%d"/><sheetViews><sheetView workbookViewId="0">`+
		`<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews><cols>`,
		s.columns[len(s.columns)-1].letters, s.rows+1)
	for i, c := range s.columns {
		text = fmt.Appendf(text, `<col min="%[1]d" max="%[1]d" width="%d" customWidth="1"/>`, i+1, min(c.width, maxWidth)+padding)
	}
	text = append(text, `</cols><sheetData><row r="1">`...)
	for i, c := range s.columns {
		text = s.columns[i].appendCell(text, []byte("1"), cell{kind: doc.KindText, style: headerStyle, text: c.Name})
	}
	return append(text, "</row>"...)
}

// AppendRow appends a row that was added, by its place among those. Several goroutines may call it at once.
func (s *Sheet) AppendRow(dst []byte, place int, row []doc.Cell) []byte {
	var room [8]byte
	number := strconv.AppendInt(room[:0], int64(place)+2, 10) // the header is row 1
	dst = append(append(append(dst, `<row r="`...), number...), `">`...)
	for _, given := range row {
		c := &s.columns[given.Column]
		dst = c.appendCell(dst, number, s.cellFor(given.Value, c))
	}
	return append(dst, "</row>"...)
}

func (c *column) appendCell(dst, rowNumber []byte, made cell) []byte {
	if made.kind == doc.KindNull {
		return dst
	}
	if made.style >= dayStyle {
		made.style = c.dateStyle
	}
	dst = append(append(append(dst, `<c r="`...), c.letters...), rowNumber...)
	dst = append(append(dst, `" s="`...), '0'+byte(made.style), '"')
	switch {
	case made.kind == doc.KindText:
		return appendText(dst, made.text)
	case made.text == string(doc.True):
		dst = append(dst, ` t="b"><v>1`...)
	case made.text == string(doc.False):
		dst = append(dst, ` t="b"><v>0`...)
	case made.style >= dayStyle:
		dst = strconv.AppendFloat(append(dst, "><v>"...), made.serial, 'f', -1, 64)
	default:
		dst = append(append(dst, "><v>"...), made.text...)
	}
	return append(dst, "</v></c>"...)
}
