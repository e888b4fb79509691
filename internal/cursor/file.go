package cursor

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"

	"asof/internal/scratch"
)

// finished is what a cursor file holds after the last page.
const finished = "finished"

// Load reads a cursor file. A walk starts where there is none, or an empty one.
func Load(path string) (token Token, isFinished bool, err error) {
	f, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, false, nil
	} else if err != nil {
		return nil, false, err
	}
	content, err := io.ReadAll(io.LimitReader(f, 2*MaxLength))
	text := strings.TrimSpace(string(content))
	if err = errors.Join(err, f.Close()); err != nil || text == "" || text == finished {
		return nil, text == finished, err
	}
	token, err = Parse(text)
	return token, false, err
}

// Save replaces a cursor file with the cursor of the next page, which is "" after the last.
func Save(path, register, next string) error {
	if next == "" {
		next = finished
	}
	return scratch.Replace(path, register, func(w io.Writer) error {
		_, err := io.WriteString(w, next+"\n")
		return err
	})
}
