package cursor

import (
	"errors"
	"io"
	"io/fs"
	"strings"

	"asof/internal/scratch"
)

// finished is the first line of a cursor file after the last page. The cursor below it says of which walk.
const finished = "finished"

// Load reads a cursor file. A walk starts where there is none, or an empty one.
func Load(path string) (token Token, isFinished bool, err error) {
	content, err := scratch.ReadStart(path, 2*MaxLength)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, false, nil
	}
	text, isFinished := strings.CutPrefix(strings.TrimSpace(string(content)), finished)
	if err != nil || text == "" {
		return nil, isFinished, err
	}
	token, err = Parse(strings.TrimSpace(text))
	return token, isFinished, err
}

// Save replaces a cursor file with the cursor of the next page, or the one that follows the last.
func Save(path, register, next string, isFinished bool) error {
	if isFinished {
		next = finished + "\n" + next
	}
	return scratch.Replace(path, register, func(w io.Writer) error {
		_, err := io.WriteString(w, next+"\n")
		return err
	})
}
