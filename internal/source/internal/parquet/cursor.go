package parquet

import (
	"cmp"
	"errors"
	"io"

	"github.com/parquet-go/parquet-go"

	"asof/internal/source/internal/grid"
)

// cursor walks one leaf column of a row group. It has an entry for each value, and for each null or empty list.
type cursor struct {
	speller speller
	full    byte // the definition level of an entry with a value
	pages   parquet.Pages
	err     error

	page                     parquet.Page
	definitions, repetitions []byte // none where they are all 0
	spell                    spelling
	entries, entry, value    int

	// These are of the row group.
	words     []byte // of its dictionary, as cells
	wordEnds  []int
	isUnsound bool // see hasWideDeltas
}

func (c *cursor) start(chunk parquet.ColumnChunk, isUnsound bool) {
	c.pages, c.wordEnds, c.isUnsound = chunk.Pages(), nil, isUnsound
}

func (c *cursor) close() error {
	if c.pages == nil {
		return nil
	}
	parquet.Release(c.page)
	err := c.pages.Close()
	c.pages, c.page, c.entries, c.entry = nil, nil, 0, 0
	return err
}

func (c *cursor) hasMore() bool { return c.entry < c.entries || c.turnPage() }

func (c *cursor) turnPage() bool {
	for c.pages != nil && c.entry == c.entries {
		page, err := c.pages.ReadPage()
		if err != nil {
			if !errors.Is(err, io.EOF) {
				c.err = cmp.Or(c.err, err)
			}
			return false
		}
		parquet.Release(c.page)
		c.page, c.definitions, c.repetitions = page, page.DefinitionLevels(), page.RepetitionLevels()
		c.entries, c.entry, c.value = int(page.NumValues()), 0, 0
		if page.NumNulls() < page.NumValues() {
			c.spell = c.spellingOf(page)
		}
	}
	return c.entry < c.entries
}

// spellingOf spells the words of a dictionary only once.
func (c *cursor) spellingOf(page parquet.Page) spelling {
	if c.isUnsound {
		return func(dst []byte, _ int) []byte {
			return grid.AppendUnreadable(dst, "DuckDB packs such integers in a way that other readers get wrong; write the file without PARQUET_VERSION V2, or cast the column to BIGINT")
		}
	}
	data, dictionary := page.Data(), page.Dictionary()
	if dictionary == nil {
		return c.speller(data)
	}
	if c.wordEnds == nil {
		spell := c.speller(dictionary.Page().Data())
		c.words, c.wordEnds = c.words[:0], make([]int, dictionary.Len()+1)
		for i := range dictionary.Len() {
			c.words = spell(c.words, i)
			c.wordEnds[i+1] = len(c.words)
		}
	}
	indexes, words, ends := data.Int32(), c.words, c.wordEnds
	return func(dst []byte, i int) []byte { return append(dst, words[ends[indexes[i]]:ends[indexes[i]+1]]...) }
}

// levels returns those of the next entry, or zeros if there is none.
func (c *cursor) levels() (definition, repetition int) {
	if c.hasMore() && len(c.definitions) > 0 {
		definition = int(c.definitions[c.entry])
		if len(c.repetitions) > 0 {
			repetition = int(c.repetitions[c.entry])
		}
	}
	return definition, repetition
}

// take passes the next entry, and appends its value if it has one.
func (c *cursor) take(dst []byte) []byte {
	if !c.hasMore() {
		c.err = cmp.Or(c.err, errors.New("a column has fewer values than there are rows"))
		return dst
	}
	c.entry++
	if c.full > 0 && c.definitions[c.entry-1] < c.full {
		return dst
	}
	c.value++
	return c.spell(dst, c.value-1)
}
