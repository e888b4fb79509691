package formattest

import (
	"strings"
	"testing"
)

// Each write needs something that the register has stored for later. The commits are those of make.sh.
func TestHistoryOfFormat2GoesOn(t *testing.T) {
	for _, c := range []struct{ name, write, read, want string }{
		{"links", "register h2 --type house owner=p3", "query --projection wealth --fields name,total", "Janssen,0|Koster,300150"},
		{"a revert of a revert", "revert 9", "query h2 --type house --fields value", "100"},
		{"a change that holds through dumps", "revert 12", "history nut --type stock --changes --fields level,note", "2,|2,counted|9,counted|3,counted"},
		{"a dump that ended an entity", "revert 13", "query pin --type stock --fields level", "1"},
		{"a log that was told again", "revert 18", "history --type price --fields _id,_valid_at", "x,2020|x,2021|y,2021"},
		{"nested periods", "recreate barn --type lease rent=95 --valid-at 2023", "history --type lease --fields rent", `90|0|90|95|""`},
		{"both levels of a tree", "revert 24", "query --type plot --where _valid_at=2021 --fields value", ""},
	} {
		t.Run(c.name, func(t *testing.T) { wantRows(t, thaw(t, 2), c.write, c.read, c.want) })
	}
}

func TestFormat2GoesOnRefusing(t *testing.T) {
	r := thaw(t, 2)
	for line, mention := range map[string]string{
		"register h1 --type house owner=nobody":                                   "constraint",
		"amend h1 --type house value=1 --valid-at 2022 --recorded-at 2023 --late": "commit 10",
		"register p9 --type person name=Lind --event-id deed-1":                   "deed-1",
	} {
		if refused := r.Run(strings.Fields(line)...); refused.Status != 4 || !strings.Contains(refused.Stderr, mention) {
			t.Errorf("asof %s: status %d\n%s", line, refused.Status, refused.Stderr)
		}
	}
}
