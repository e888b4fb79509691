package source

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"asof/internal/fault"
)

const (
	stdinPath   = "-"
	unknownSize = -1
	readSize    = 64 << 10
	gzipMagic   = "\x1f\x8b"
)

// file is one of the inputs.
type file struct {
	path string
	size int64 // unknownSize for a pipe and the like
}

func (f file) name() string { return Name(f.path) }

// Name is what messages call the input at a path.
func Name(path string) string {
	if path == stdinPath {
		return "stdin"
	}
	return path
}

// findFiles looks at all the inputs before any is read, so that a mistyped name
// is refused at once.
func findFiles(paths []string) (files []file, total int64, err error) {
	for _, path := range paths {
		f := file{path, unknownSize}
		if path != stdinPath {
			info, err := os.Stat(path)
			switch {
			case err != nil:
				return nil, 0, cannotOpen(path, err)
			case info.IsDir():
				return nil, 0, invalid("%s is a folder; name the files in it", path)
			case info.Mode().IsRegular():
				f.size = info.Size()
			}
		} else if slices.Contains(files, f) {
			return nil, 0, invalid("stdin can be read only once")
		}
		files = append(files, f)
		total += f.size
	}
	if slices.ContainsFunc(files, file.isStream) {
		total = unknownSize
	}
	return files, total, nil
}

func (f file) isStream() bool { return f.size == unknownSize }

func cannotOpen(path string, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return fault.New(fault.NotFound, "there is no file %s", path)
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return invalid("cannot read %s: %w", path, err)
}

// open returns the bytes of the file. Reading them ends when ctx does.
func (f file) open(ctx context.Context, stdin io.Reader) (io.ReadCloser, error) {
	open := func() (io.ReadCloser, error) {
		if f.path == stdinPath {
			return io.NopCloser(stdin), nil
		}
		opened, err := os.Open(f.path)
		if err != nil {
			return nil, cannotOpen(f.path, err)
		}
		return opened, nil
	}
	if !f.isStream() {
		return open()
	}
	// Opening or reading a stream can block for ever and cannot be interrupted,
	// so it is left to a goroutine that nobody waits for.
	r, w := io.Pipe()
	context.AfterFunc(ctx, func() { w.CloseWithError(context.Cause(ctx)) })
	go func() {
		stream, err := open()
		if err == nil {
			_, err = io.Copy(w, stream)
			_ = stream.Close() // it was only read
		}
		w.CloseWithError(err)
	}()
	return r, nil
}

// counted adds the bytes that it reads to a total.
type counted struct {
	io.Reader
	total *atomic.Int64
}

func (c counted) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.total.Add(int64(n))
	return n, err
}

// decode returns the text in the bytes of a file.
func (d *dialect) decode(name string, raw io.Reader) (io.Reader, error) {
	content, start, err := peek(raw)
	if err == nil && strings.HasPrefix(start, gzipMagic) {
		unpacked := unpacker{name: name}
		if unpacked.gzip, err = gzip.NewReader(content); err != nil {
			return nil, unpacked.explain(err)
		}
		content, start, err = peek(unpacked)
	}
	if err != nil {
		return nil, err
	}
	if advice := foreignFormat(start); advice != "" {
		return nil, invalid("%s is %s", name, advice)
	}
	return transform.NewReader(content, unicode.BOMOverride(d.encoding.NewDecoder())), nil
}

// peek returns a buffered r, and enough of its start to tell its format.
func peek(r io.Reader) (buffered *bufio.Reader, start string, err error) {
	buffered = bufio.NewReaderSize(r, readSize)
	first, err := buffered.Peek(512)
	if errors.Is(err, io.EOF) {
		// A terminal would wait for a second end of input if it were read again.
		return bufio.NewReader(bytes.NewReader(first)), string(first), nil
	}
	return buffered, string(first), err
}

// unpacker reads gzip, and says that a damaged file is bad input.
type unpacker struct {
	name string
	gzip *gzip.Reader
}

func (u unpacker) Read(p []byte) (int, error) {
	n, err := u.gzip.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = u.explain(err)
	}
	return n, err
}

func (u unpacker) explain(err error) error {
	if _, isIO := errors.AsType[*fs.PathError](err); isIO {
		return err
	}
	return invalid("%s is a gzip file that is cut off or damaged: %w", u.name, err)
}

// foreignFormat names a format that is not text, with what to do about it.
func foreignFormat(start string) (advice string) {
	const (
		saveAsCSV = `save the sheet as "CSV UTF-8" and give that file`
		unpack    = "unpack it first, or pipe it in as -"
	)
	has := func(magic string) bool { return strings.HasPrefix(start, magic) }
	switch {
	case has("PK\x03\x04") && strings.Contains(start, "opendocument"):
		return "an OpenDocument spreadsheet (ods); " + saveAsCSV
	case has("PK\x03\x04"), has("PK\x05\x06"):
		return fmt.Sprintf("an Excel workbook (xlsx) or another zip archive; %s, or unzip the archive", saveAsCSV)
	case has("\xd0\xcf\x11\xe0"):
		return "an Excel workbook (xls); " + saveAsCSV
	case has("PAR1\x15"):
		return "a Parquet file; convert it to CSV or JSON Lines, as DuckDB's COPY does"
	case has("SQLite format 3\x00"):
		return "a SQLite database; export a table with sqlite3 -csv -header, or a register with asof history -o jsonl"
	case has("\x28\xb5\x2f\xfd"):
		return "compressed with zstd; " + unpack
	case has("\xfd7zXZ\x00"):
		return "compressed with xz; " + unpack
	case has("BZh") && strings.Contains(start, "1AY&SY"):
		return "compressed with bzip2; " + unpack
	case strings.Contains(start, "\x00ustar"):
		return "a tar archive; " + unpack
	}
	return ""
}
