package xlsx

import (
	"encoding/xml"
	"path"
	"strings"
)

// wholePackage stands in the place of a part, for the relationships of the file itself.
const wholePackage = ""

// relationship leads from one part to another. A writer may name and place the parts as it likes.
type relationship struct {
	ID     string `xml:"Id,attr"`
	Type   string `xml:"Type,attr"`
	Target string `xml:"Target,attr"`
}

func (r relationship) kind() string { return path.Base(r.Type) }

// relationshipsOf returns those of a part, with targets that start at the top of the archive.
func (w *Workbook) relationshipsOf(part string) ([]relationship, error) {
	folder, name := path.Split(part)
	list := folder + "_rels/" + name + ".rels"
	if part == wholePackage && find(w.archive, list) == nil {
		return nil, nil
	}
	var related struct {
		All []relationship `xml:"Relationship"`
	}
	err := w.readPart(list, func(d *xml.Decoder) error { return d.Decode(&related) })
	for i, r := range related.All {
		target, isAbsolute := strings.CutPrefix(r.Target, "/")
		if !isAbsolute {
			target = path.Join(folder, target)
		}
		related.All[i].Target = target
	}
	return related.All, err
}

// partOfKind returns the target of the first such relationship, or "".
func partOfKind(all []relationship, kind string) string {
	for _, r := range all {
		if r.kind() == kind {
			return r.Target
		}
	}
	return ""
}
