package render

import (
	"io"
	"slices"

	"asof/internal/columnar"
	"asof/internal/doc"
)

// parquetFormatter writes a Parquet file, once the types of its columns are known.
type parquetFormatter struct {
	spool
	surveys []columnar.Survey
	file    *columnar.Writer // nil until then
}

func newParquetFormatter(headings []doc.Heading, options Options) *parquetFormatter {
	f := new(parquetFormatter)
	for _, h := range headings {
		f.surveys = append(f.surveys, columnar.NewSurvey(h))
	}
	f.spool = newSpool(options, func(row []doc.Cell) error {
		for _, cell := range row {
			f.surveys[cell.Column].Add(cell.Value)
		}
		return nil
	})
	return f
}

func (f *parquetFormatter) isSettled() bool {
	return !slices.ContainsFunc(f.surveys, func(s columnar.Survey) bool { return !s.IsSettled() })
}

func (f *parquetFormatter) open(w io.Writer) {
	columns := make([]columnar.Column, len(f.surveys))
	for i := range columns {
		columns[i] = f.surveys[i].Column()
	}
	f.file = columnar.NewWriter(w, columns)
}

func (f *parquetFormatter) end(w io.Writer, _ []doc.Member) error {
	if f.file == nil {
		f.open(w)
	}
	if err := drain(&f.spool, f.batchOf, f.file.Write); err != nil {
		return err
	}
	return f.file.Close()
}

func (f *parquetFormatter) batchOf(c chunk) (*columnar.Batch, error) {
	batch := f.file.NewBatch()
	return batch, c.each(func(_ int, row []doc.Cell) error {
		for _, cell := range row {
			if err := batch.Set(cell.Column, cell.Value); err != nil {
				return err
			}
		}
		batch.EndRow()
		return nil
	})
}
