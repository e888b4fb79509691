package printable

import "testing"

func TestCommand(t *testing.T) {
	got := Command([]string{"asof", "a=1", "owner=Van 't Hof", "", "$HOME", "a b"})
	if want := `asof a=1 'owner=Van '\''t Hof' '' '$HOME' 'a b'`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
