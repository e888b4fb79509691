package source

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	fastutf8 "github.com/segmentio/asm/utf8"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"asof/internal/bulk"
)

const readSize = 64 << 10

// decoded is the text in the bytes of a file, once it has passed check.
type decoded struct {
	io.Reader
	// damaged is the error for bytes that a decoder cannot read. UTF-8 has no decoder.
	damaged error
}

// decode takes content that has been unpacked, and its start.
func (d *Dialect) decode(name string, content io.Reader, start string) (*decoded, error) {
	if advice := foreignFormat(start); advice != "" {
		return nil, invalid("%s is %s", name, advice)
	}
	text := &decoded{Reader: transform.NewReader(content, unicode.BOMOverride(d.encoding.NewDecoder()))}
	switch {
	case strings.HasPrefix(start, "\xff\xfe"), strings.HasPrefix(start, "\xfe\xff"):
		text.damaged = invalid("the UTF-16 text is damaged or cut off").Hint("save or download the file again; if it is meant to have the character U+FFFD, save it as UTF-8")
	case d.encoding != encoding.Nop:
		text.damaged = invalid("the text is not in the encoding that --encoding names")
	}
	return text, nil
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

func isOpenDocument(start string) bool {
	return strings.HasPrefix(start, zipMagic) && strings.Contains(start, "mimetypeapplication/vnd.oasis.opendocument")
}

// foreignFormat names a format that asof does not read, with what to do about it.
func foreignFormat(start string) (advice string) {
	const unpack = "unpack it first, or pipe it in as -"
	has := func(magic string) bool { return strings.HasPrefix(start, magic) }
	switch {
	case isOpenDocument(start):
		return "an OpenDocument file (ods); save it as xlsx"
	case has("\xd0\xcf\x11\xe0"):
		return "a workbook that is encrypted, or in the old format (xls); save it as xlsx, without a password"
	case has("PARE\x15"):
		return "an encrypted Parquet file; write it again without encryption"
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

// check finds the first bytes in some of the text that its encoding does not explain.
func (d *decoded) check(text string) (offset int, err error) {
	const replacement = string(utf8.RuneError) // which decoders put in place of what they cannot read
	if d.damaged != nil && strings.Contains(text, replacement) {
		return strings.Index(text, replacement), d.damaged
	}
	if fastutf8.Valid(bulk.Bytes(text)) {
		return 0, nil
	}
	_, offset, _ = transform.String(encoding.UTF8Validator, text) // it stops at the first bad byte
	refusal := invalid("the text is not UTF-8: it has the byte 0x%02X; name its --encoding", text[offset])
	if valid := strings.ToValidUTF8(text, ""); utf8.RuneCountInString(valid) < len(valid) {
		return offset, refusal.Hint("if the rest is UTF-8, as some of it seems to be, mend this line: another encoding would garble the others")
	}
	return offset, refusal.Hint("a file saved on Windows in Western Europe or the Americas takes --encoding windows-1252, and one from Central Europe windows-1250; check the accents afterwards")
}
