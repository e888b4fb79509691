package source

import (
	"cmp"
	"context"
	"io"
	"unicode/utf8"

	"asof/internal/doc"
)

// ReadText returns all the text of a file, such as a program or a schema. The path - is stdin.
func ReadText(ctx context.Context, path string, stdin io.Reader) (string, error) {
	files, _, err := findFiles([]string{path})
	if err != nil {
		return "", err
	}
	d, err := Dialect{}.check()
	if err != nil {
		return "", err
	}
	f := files[0]
	raw, err := f.open(ctx, stdin)
	if err != nil {
		return "", err
	}
	defer func() { _ = raw.Close() }() // it was only read
	decoded, err := d.decode(f.name(), raw)
	if err != nil {
		return "", err
	}
	text, err := io.ReadAll(io.LimitReader(decoded, doc.MaxSize+1))
	switch {
	case err != nil:
		return "", cmp.Or(context.Cause(ctx), err)
	case len(text) > doc.MaxSize:
		return "", invalid("%s is past the limit of 16 MiB", f.name())
	case !utf8.Valid(text):
		return "", invalid("%s is not UTF-8 text", f.name())
	}
	return string(text), nil
}
