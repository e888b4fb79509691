package source

import (
	"archive/zip"
	"context"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"

	"asof/internal/field"
	"asof/internal/scratch"
	"asof/internal/source/internal/grid"
	"asof/internal/source/internal/xlsx"
)

const gzipMagic = "\x1f\x8b"

// content is the bytes of an input, or of something that was packed in it.
type content struct {
	io.Reader
	// path and whole are set where the bytes are a file on disk, which need not be read in order.
	path     string
	whole    *io.SectionReader
	isPacked bool
}

// unpack takes off any gzip, and returns enough of the start to tell the format.
func (c content) unpack(name string) (_ content, start string, err error) {
	c.Reader, start, err = peek(c.Reader)
	if err != nil || !strings.HasPrefix(start, gzipMagic) {
		return c, start, err
	}
	format := format{name, "a gzip file"}
	unpacked, err := gzip.NewReader(c)
	if err != nil {
		return c, "", format.explain(err)
	}
	c = content{isPacked: true}
	c.Reader, start, err = peek(explained{format, unpacked})
	return c, start, err
}

// onDisk is for the formats that are not read in order. It sets a stream aside in a file that create makes.
func (o *opener) onDisk(c content, create func() (*scratch.File, error)) (content, error) {
	if c.whole != nil {
		return c, nil
	}
	copied, err := create()
	if err != nil {
		return c, err
	}
	o.keep(copied)
	if c.isPacked {
		c.Reader = io.LimitReader(c.Reader, grid.MaxUnpacked+1)
	}
	size, err := io.Copy(copied, c)
	if c.isPacked && size > grid.MaxUnpacked {
		return c, invalid("%s unpacks past the limit of %d GiB", o.name, grid.MaxUnpacked>>30).Hint("unpack it first")
	}
	return content{path: copied.Name(), whole: io.NewSectionReader(copied, 0, size)}, err
}

// openZip opens a workbook, or a member of any other zip archive.
func (o *opener) openZip(ctx context.Context, c content) (*table, error) {
	c, err := o.onDisk(c, scratch.New)
	if err != nil {
		return nil, err
	}
	format := format{o.name, "a workbook or zip archive"}
	archive, err := zip.NewReader(c.whole, c.whole.Size())
	switch {
	case archive == nil: // names such as ../x come with an error, and do no harm here
		return nil, format.explain(err)
	case xlsx.IsWorkbook(archive):
		return o.openWorkbook(archive)
	case o.inArchive:
		return nil, invalid("%s is a zip archive inside another; unpack it first", o.name)
	}
	member, err := o.chooseMember(archive)
	if err != nil {
		return nil, err
	}
	unpacked, err := grid.OpenMember(member, grid.MaxUnpacked)
	if err != nil {
		return nil, format.explain(err)
	}
	o.keep(unpacked)
	o.inArchive = true
	return o.openContent(ctx, content{Reader: explained{format, unpacked}, isPacked: true})
}

// chooseMember leaves the rest of a --table such as 2024/sales.xlsx/north to the member.
// The folder may be left out, where no other file has that name.
func (o *opener) chooseMember(archive *zip.Reader) (*zip.File, error) {
	members := slices.DeleteFunc(slices.Clone(archive.File), func(f *zip.File) bool {
		isFromMac := strings.HasPrefix(f.Name, "__MACOSX/") || path.Base(f.Name) == ".DS_Store"
		return f.Mode()&os.ModeType != 0 || isFromMac
	})
	var names, bases []string
	for _, member := range members {
		names, bases = append(names, member.Name), append(bases, path.Base(member.Name))
	}
	chosen, rest := matchStart(o.choice, names)
	if chosen < 0 {
		chosen, rest = matchStart(o.choice, bases)
	}
	if chosen < 0 && len(members) == 1 {
		chosen, rest = 0, o.choice
	}
	if chosen < 0 {
		return nil, o.askFor("file", names, names)
	}
	o.choice, o.chosen = rest, append(o.chosen, names[chosen])
	return members[chosen], nil
}

// matchStart returns the index of the only name with which a path starts, or -1, and the rest of the path.
func matchStart(choice string, names []string) (index int, rest string) {
	for end := len(choice); end > 0; end = strings.LastIndexByte(choice[:end], '/') {
		index := field.Match(choice[:end], names)
		if index >= 0 && !slices.Contains(names[index+1:], names[index]) {
			return index, strings.TrimPrefix(choice[end:], "/")
		}
	}
	return -1, ""
}
