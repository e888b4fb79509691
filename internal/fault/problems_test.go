package fault

import (
	"slices"
	"strings"
	"testing"
)

func TestProblemsShowTheFirstOfTheInput(t *testing.T) {
	var halves [2]Problems
	for line := 25; line > 0; line-- {
		halves[line%2].Add(Place{Line: line}, func() error { return New(Invalid, "line %d", line).Hint("mend it") })
	}
	halves[0].Merge(&halves[1])
	err := halves[0].Err(Conflict, "25 bad rows")
	text := err.Error()
	if !strings.HasPrefix(text, "25 bad rows:\n  line 1\n  line 2\n") || !strings.HasSuffix(text, "line 20\n  and 5 more") {
		t.Errorf("got %s", text)
	}
	if KindOf(err) != Conflict || !slices.Equal(Hints(err), []string{"mend it"}) {
		t.Errorf("got the kind %v and the hints %q", KindOf(err), Hints(err))
	}
}

func TestOneProblemIsItsOwnError(t *testing.T) {
	var p Problems
	if err := p.Err(Invalid, "none"); err != nil {
		t.Errorf("no problems gave %v", err)
	}
	p.Add(Place{}, func() error { return New(NotFound, "only") })
	if err := p.Err(Invalid, "1 bad row"); err.Error() != "only" || KindOf(err) != NotFound {
		t.Errorf("one problem gave %v", err)
	}
}
