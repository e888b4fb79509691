package cursor

import (
	"bytes"
	"encoding/base64"
	"reflect"
	"strings"
	"testing"

	"asof/internal/fault"
	"asof/internal/instant"
)

var now = instant.FromUnixMicro(1e15)

func sample(t testing.TB) (*Sealer, *Walk, string) {
	t.Helper()
	sealer, err := NewSealer([]byte("key"), "")
	if err != nil {
		t.Fatal(err)
	}
	at := instant.At(now)
	walk := &Walk{Type: "house", Where: []string{"owner=Aalders"}, Size: 50, Valid: at, Recorded: at, Projected: at, Head: "ab", Seq: 7, Expires: now + 1}
	text, err := sealer.Seal(walk)
	if err != nil {
		t.Fatal(err)
	}
	return sealer, walk, text
}

func open(sealer *Sealer, text string, at instant.Time) (*Walk, error) {
	token, err := Parse(text)
	if err != nil {
		return nil, err
	}
	return sealer.Open(token, func() (instant.Time, error) { return at, nil })
}

func wantRefusal(t *testing.T, sealer *Sealer, text string, at instant.Time, cause string) {
	t.Helper()
	if walk, err := open(sealer, text, at); walk != nil || fault.KindOf(err) != fault.BadCursor || !strings.Contains(err.Error(), cause) {
		t.Errorf("%.60s: got %v, %v; want a bad cursor that %s", text, walk, err, cause)
	}
}

func TestSealsTheSameWalkAlikeAndShowsNothingOfIt(t *testing.T) {
	sealer, walk, text := sample(t)
	if got, err := open(sealer, text, now); err != nil || !reflect.DeepEqual(got, walk) {
		t.Errorf("got %+v, %v", got, err)
	}
	if _, _, again := sample(t); again != text {
		t.Error("the same walk has two cursors")
	}
	if raw, _ := base64.RawURLEncoding.DecodeString(text); bytes.Contains(raw, []byte("Aalders")) {
		t.Error("the filter shows")
	}
}

func TestRefusesEveryChangeAndEveryCut(t *testing.T) {
	sealer, _, text := sample(t)
	for i := range len(text) {
		wantRefusal(t, sealer, text[:i], now, "is cut off")
		for _, c := range strings.Replace(alphabet, text[i:i+1], "", 1) {
			wantRefusal(t, sealer, text[:i]+string(c)+text[i+1:], now, "changed")
		}
	}
	wantRefusal(t, sealer, text+"A", now, "was changed")
	wantRefusal(t, sealer, text[:9]+"\n"+text[9:], now, "has characters")
	wantRefusal(t, sealer, text+strings.Repeat("A", MaxLength), now, "is too long")
	wantRefusal(t, sealer, "B"+text[1:], now, "another version")
	wantRefusal(t, sealer, text, now+1, "expired")
}

func TestRefusesOtherKeys(t *testing.T) {
	_, _, text := sample(t)
	other, _ := NewSealer([]byte("other"), "")
	wantRefusal(t, other, text, now, "another register")
	overridden, _ := NewSealer([]byte("key"), "secret")
	wantRefusal(t, overridden, text, now, "ASOF_CURSOR_KEY")
}

func TestRefusesWrongValuesUnderAGoodSeal(t *testing.T) {
	sealer, _, _ := sample(t)
	const good = `{"type":"t","live":true,"size":5,"head":"ab","seq":7}`
	sealed := func(plain string) string {
		text, err := sealer.seal([]byte(plain))
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	if _, err := open(sealer, sealed(good), now); err != nil {
		t.Fatal(err)
	}
	for _, edit := range [][2]string{
		{`7`, `"7"`}, {`7`, `7.5`}, {`7`, `-1`}, {`7`, `null`}, {`5`, `0`}, {`5`, `10001`}, {`"t"`, `["t"]`}, {`true`, `false`},
		{`"seq"`, `"sort":"a","seq"`}, {`"seq"`, `"v":{"fixed":-4},"seq"`}, {`"seq"`, `"extra":1,"seq"`}, {good, `[]`}, {good, ``},
	} {
		wantRefusal(t, sealer, sealed(strings.Replace(good, edit[0], edit[1], 1)), now, "make no sense")
	}
}

func FuzzCursor(f *testing.F) {
	sealer, _, genuine := sample(f)
	f.Add(genuine)
	f.Add(`{"type":"t","live":true,"size":5,"head":"ab","seq":7}`)
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := open(sealer, text, now); (err == nil) != (text == genuine) {
			t.Fatalf("%q: %v", text, err)
		}
		if sealed, err := sealer.seal([]byte(text)); err == nil {
			if walk, err := open(sealer, sealed, now); err == nil && !walk.isValid() || err != nil && fault.KindOf(err) != fault.BadCursor {
				t.Fatalf("sealed %q: %+v, %v", text, walk, err)
			}
		}
	})
}
