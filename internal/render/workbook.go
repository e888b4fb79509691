package render

import (
	"io"

	"asof/internal/doc"
	"asof/internal/parallel"
	"asof/internal/workbook"
)

// workbookFormatter writes an xlsx file, once all of it is known to fit.
type workbookFormatter struct {
	spool
	sheet *workbook.Sheet
}

func newWorkbookFormatter(headings []doc.Heading, options Options) (*workbookFormatter, error) {
	sheet, err := workbook.NewSheet(headings, options.Zone)
	return &workbookFormatter{newSpool(options, sheet.Add), sheet}, err
}

func (f *workbookFormatter) end(w io.Writer, _ []doc.Member) error {
	var buffers parallel.Pool[[]byte]
	encode := func(c chunk) (*[]byte, error) {
		text := buffers.Get()
		*text = (*text)[:0]
		return text, c.each(func(place int, row []doc.Cell) error {
			*text = f.sheet.AppendRow(*text, place, row)
			return nil
		})
	}
	return f.sheet.Write(w, func(rows io.Writer) error {
		return drain(&f.spool, encode, func(text *[]byte) error {
			defer buffers.Put(text)
			_, err := rows.Write(*text)
			return err
		})
	})
}
