package timeline_test

import (
	"fmt"
	"strings"
	"testing"

	"asof/internal/doc"
	"asof/internal/instant"
	"asof/internal/timeline"
)

// memberOf reads snapshots such as "20@21 p1": valid at 20, recorded at 21, with the field v=p1. Without a value it is an end.
func memberOf(t *testing.T, id string, snapshots ...string) *timeline.Member {
	t.Helper()
	member := &timeline.Member{ID: id}
	for i, text := range snapshots {
		times, value, hasValue := strings.Cut(text, " ")
		s := timeline.Snapshot{Seq: int64(i + 1)}
		if _, err := fmt.Sscanf(times, "%d@%d", &s.Valid, &s.Recorded); err != nil {
			t.Fatal(err)
		}
		if hasValue {
			s.State = doc.NewObject([]doc.Member{{Name: "v", Value: doc.Text(value)}})
		}
		member.Snapshots = append(member.Snapshots, s)
	}
	return member
}

func TestJoinVisitsWhatEachRecordedTimeChanges(t *testing.T) {
	house := memberOf(t, "h1", "20@20 p1", "23@23 p2")
	people := []*timeline.Member{memberOf(t, "p1", "19@19 Old", "22@25 New", "24@26 Newer"), memberOf(t, "p2", "25@19 Late", "27@27")}
	houses := []*timeline.Member{house, memberOf(t, "h2", "21@21 p1", "21@24 p2", "26@26 p2")}
	for name, c := range map[string]struct {
		own       *timeline.Member
		gathers   bool
		relatives []*timeline.Member
		region    timeline.Region
		want      string
	}{
		"a lookup follows a target only while it is named": {
			house, false, people, timeline.Everywhere, "20@20 p1=Old; 23@23; 25@23 p2=Late; 22@25 p1=New; 27@27; ",
		},
		"all that was recorded before a region comes at its start": {
			house, false, people, timeline.Region{Valid: 22, Recorded: 26}, "22@26 p1=New; 23@26; 25@26 p2=Late; 27@27; ",
		},
		"a gather has points where members come, change and go": {
			memberOf(t, "p1", "19@19 Old"), true, houses, timeline.Everywhere, "19@19; 20@20 h1=p1; 21@21 h1=p1 h2=p1; 23@23 h2=p1; 21@24 h1=p1; 23@24; ",
		},
		"an entity that has ended takes nothing": {
			memberOf(t, "p2", "19@19 Old", "22@19"), true, houses, timeline.Region{Valid: instant.First, Recorded: 30}, "19@30; 21@30 h2=p2; 22@30; ",
		},
	} {
		var got strings.Builder
		family := &timeline.Family{Member: *c.own, Region: c.region, Relatives: [][]*timeline.Member{c.relatives}}
		err := new(timeline.Join).Run(family, []timeline.Relation{{Gathers: c.gathers, Path: []string{"v"}}}, func(p *timeline.JoinedPoint) error {
			fmt.Fprintf(&got, "%d@%d", p.Valid, p.Recorded)
			for _, taken := range p.Taken[0] {
				fmt.Fprintf(&got, " %s=%s", taken.ID, taken.State.Get("v").Plain())
			}
			_, err := got.WriteString("; ")
			return err
		})
		if err != nil || got.String() != c.want {
			t.Errorf("%s:\ngot  %s%v\nwant %s", name, &got, err, c.want)
		}
	}
}
