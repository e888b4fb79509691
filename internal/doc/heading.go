package doc

// Heading is what is known of a column of output before its rows are.
type Heading struct {
	Name string
	// Forms are those that the column has over all rows that could be listed, so that a
	// filter does not change its type in a file. They are none if only the rows can tell.
	Forms Forms
	Times TimeUse
}

// TimeUse says whether the texts in a column are times that asof spelled. Users' text never is.
type TimeUse uint8

// The uses.
const (
	NoTimes   TimeUse = iota
	SomeTimes         // as in SQL's date(_valid_at), or coalesce(_valid_until, 'open')
	OnlyTimes
)

// Headings returns the headings of columns of which only the names are known.
func Headings(names []string) []Heading {
	headings := make([]Heading, len(names))
	for i, name := range names {
		headings[i].Name = name
	}
	return headings
}

// HeadingNames returns the names in headings.
func HeadingNames(headings []Heading) []string {
	names := make([]string, len(headings))
	for i, h := range headings {
		names[i] = h.Name
	}
	return names
}
