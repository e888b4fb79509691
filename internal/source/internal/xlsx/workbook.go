// Package xlsx reads the sheets of a workbook, row by row.
//
// It reads their XML itself. The streaming reader of excelize tells neither the
// type nor the format of a cell, and takes damaged XML for the end of the sheet.
package xlsx

import (
	"archive/zip"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"asof/internal/fault"
	"asof/internal/source/internal/grid"
)

// Workbook is what the sheets of a file share.
type Workbook struct {
	Sheets []Sheet
	// Properties are the custom ones that are text, by name.
	Properties map[string]string

	archive  *zip.Reader
	strings  []string // as cells of a grid
	formats  []format // by style
	from1904 bool
	// awaitsCalculation is set by programs that write formulas and cannot compute them.
	awaitsCalculation bool
}

// Sheet is a worksheet.
type Sheet struct {
	Name     string
	IsHidden bool
	part     string
}

// IsWorkbook reports whether a zip archive is one.
func IsWorkbook(archive *zip.Reader) bool {
	w := &Workbook{archive: archive}
	own, _ := w.relationshipsOf(wholePackage) // Open reports any damage
	return find(archive, mainPart(own)) != nil
}

// mainPart returns the part that lists the sheets, given the relationships of the package.
func mainPart(own []relationship) string {
	return cmp.Or(partOfKind(own, "officeDocument"), "xl/workbook.xml")
}

// find goes by the rules for parts, in which letter case does not count.
func find(archive *zip.Reader, part string) *zip.File {
	i := slices.IndexFunc(archive.File, func(f *zip.File) bool { return strings.EqualFold(strings.ReplaceAll(f.Name, `\`, "/"), part) })
	if i < 0 {
		return nil
	}
	return archive.File[i]
}

// Open reads all but the sheets themselves.
func Open(archive *zip.Reader) (*Workbook, error) {
	w := &Workbook{archive: archive}
	own, err := w.relationshipsOf(wholePackage)
	if err != nil {
		return nil, err
	}
	main := mainPart(own)
	if path.Ext(main) == ".bin" {
		return nil, fault.New(fault.Invalid, "this is a binary workbook (xlsb); save it as xlsx")
	}
	var book struct {
		Properties struct {
			From1904 bool `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Calculation struct {
			OnLoad bool `xml:"fullCalcOnLoad,attr"`
		} `xml:"calcPr"`
		Sheets []struct {
			Name  string `xml:"name,attr"`
			State string `xml:"state,attr"`
			ID    string `xml:"id,attr"`
		} `xml:"sheets>sheet"`
	}
	if err := w.readPart(main, func(d *xml.Decoder) error { return d.Decode(&book) }); err != nil {
		return nil, err
	}
	related, err := w.relationshipsOf(main)
	if err != nil {
		return nil, err
	}
	w.from1904, w.awaitsCalculation = book.Properties.From1904, book.Calculation.OnLoad
	if part := partOfKind(own, "custom-properties"); find(archive, part) != nil {
		if err := w.readPart(part, w.readProperties); err != nil {
			return nil, err
		}
	}
	worksheets := map[string]string{} // a chart can be a sheet too
	for _, r := range related {
		var err error
		switch r.kind() {
		case "worksheet":
			worksheets[r.ID] = r.Target
		case "sharedStrings":
			err = w.readPart(r.Target, w.readStrings)
		case "styles":
			err = w.readPart(r.Target, w.readFormats)
		}
		if err != nil {
			return nil, err
		}
	}
	for _, sheet := range book.Sheets {
		if part, ok := worksheets[sheet.ID]; ok {
			w.Sheets = append(w.Sheets, Sheet{unescape(sheet.Name), sheet.State != "" && sheet.State != "visible", part})
		}
	}
	return w, nil
}

func (w *Workbook) readProperties(d *xml.Decoder) error {
	var properties struct {
		All []struct {
			Name string `xml:"name,attr"`
			Text string `xml:"lpwstr"`
		} `xml:"property"`
	}
	err := d.Decode(&properties)
	w.Properties = map[string]string{}
	for _, p := range properties.All {
		w.Properties[p.Name] = p.Text
	}
	return err
}

func (w *Workbook) openPart(part string, limit uint64) (io.ReadCloser, error) {
	member := find(w.archive, part)
	if member == nil {
		return nil, fmt.Errorf("it lacks the part %s", fault.Quote(part))
	}
	return grid.OpenMember(member, limit)
}

// readPart reads a part that is kept in memory.
func (w *Workbook) readPart(part string, read func(*xml.Decoder) error) error {
	content, err := w.openPart(part, grid.MaxInMemory)
	if err != nil {
		return err
	}
	err = read(xml.NewDecoder(content))
	if err == nil {
		_, err = io.Copy(io.Discard, content) // the checksum is tested at the end
	}
	return errors.Join(unexpected(err), content.Close())
}

// unexpected keeps the end of a part from passing for the end of a table.
func unexpected(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}
