package source

import (
	"cmp"
	"context"
	"io"
	"os"
	"slices"
	"sync/atomic"
	"unicode/utf8"

	"golang.org/x/text/encoding"

	"asof/internal/bulk"
	"asof/internal/doc"
	"asof/internal/scratch"
)

const (
	stdinPath   = "-"
	unknownSize = -1
)

// file is one of the inputs, and what is known of it from one pass to the next.
type file struct {
	index      int
	path, name string
	size       int64
	isStream   bool     // a pipe or the like
	version    *Version // if it is one
	spool      *spool   // of a stream that has been opened

	dialect   *Dialect // that of the input, with what the file says for itself
	hasTable  bool
	isSampled bool
	guess     guess
	survey    survey // of the last pass
	separator byte
}

// Name is what messages call the input at a path.
func Name(path string) string {
	if path == stdinPath {
		return "stdin"
	}
	return path
}

// findFiles looks at all the inputs before any is read, so that a mistyped name
// is refused at once.
func findFiles(paths []string) (files []*file, total int64, err error) {
	for i, path := range paths {
		f := &file{index: i, path: path, name: Name(path), isStream: true}
		if path != stdinPath {
			info, err := os.Stat(path)
			if err != nil {
				return nil, 0, scratch.CannotRead(path, err)
			}
			if info.IsDir() {
				return nil, 0, invalid("%s is a folder; name the files in it", path)
			}
			f.isStream, f.size = !info.Mode().IsRegular(), info.Size()
			total += f.size
		} else if slices.Index(paths, path) < i {
			return nil, 0, invalid("stdin can be read only once")
		}
		files = append(files, f)
	}
	if slices.ContainsFunc(files, func(f *file) bool { return f.isStream }) {
		total = unknownSize
	}
	return files, total, nil
}

// open returns the bytes of the file. Reading them ends when ctx does.
func (f *file) open(ctx context.Context, stdin io.Reader) (io.ReadCloser, error) {
	switch {
	case f.version != nil:
		content, err := f.version.Read()
		return io.NopCloser(content), err
	case f.spool != nil:
		return f.spool.open()
	case f.isStream:
		f.spool = new(spool)
		return io.NopCloser(io.TeeReader(scratch.OpenStream(ctx, f.path, stdin), f.spool)), nil
	}
	opened, err := os.Open(f.path)
	if err != nil {
		return nil, scratch.CannotRead(f.path, err)
	}
	_, _ = opened.Seek(0, io.SeekStart) // on macOS, /dev/stdin opens where the last pass ended
	return opened, nil
}

// meter adds the bytes that are read to a total, and ends the reading when its context does.
type meter struct {
	ctx   context.Context
	total *atomic.Int64
	raw   io.Reader // that [file.open] returned
}

func (m meter) Read(p []byte) (int, error) { return m.count(m.raw.Read(p)) }

// ReadAt is for a file on disk.
func (m meter) ReadAt(p []byte, offset int64) (int, error) {
	return m.count(m.raw.(*os.File).ReadAt(p, offset))
}

func (m meter) count(n int, err error) (int, error) {
	m.total.Add(int64(n))
	return n, cmp.Or(context.Cause(m.ctx), err)
}

func (f *file) content(m meter) content {
	c := content{Reader: m}
	if _, isOnDisk := m.raw.(*os.File); isOnDisk {
		c.path, c.whole = f.path, io.NewSectionReader(m, 0, f.size)
	}
	return c
}

// ReadText returns all the text of a file, such as a program or a schema. The path - is stdin.
func ReadText(ctx context.Context, path string, stdin io.Reader) (string, error) {
	if _, _, err := findFiles([]string{path}); err != nil {
		return "", err
	}
	name, d := Name(path), Dialect{encoding: encoding.Nop}
	unpacked, start, err := content{Reader: scratch.OpenStream(ctx, path, stdin)}.unpack(name)
	if err != nil {
		return "", err
	}
	decoded, err := d.decode(name, unpacked, start)
	if err != nil {
		return "", err
	}
	text, err := io.ReadAll(io.LimitReader(decoded, doc.MaxSize+1))
	switch {
	case err != nil:
		return "", cmp.Or(context.Cause(ctx), err)
	case len(text) > doc.MaxSize:
		return "", invalid("%s is past the limit of 16 MiB", name)
	case !utf8.Valid(text):
		return "", invalid("%s is not UTF-8 text", name)
	}
	if offset, err := decoded.check(bulk.View(text)); err != nil {
		return "", located(name, 1+countLines(bulk.View(text[:offset])), err)
	}
	return string(text), nil
}
