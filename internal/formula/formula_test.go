package formula

import "testing"

func TestGuard(t *testing.T) {
	for text, want := range map[string]string{
		"=1+1": "'=1+1", "\n @a": "'\n @a", "\t=x": "'\t'=x", "＝SUM(A1)": "'＝SUM(A1)", "＋1": "'＋1", "－1": "'－1", "＠a": "'＠a",
		"a;=b": "a;'=b", "a;＠f（1）": "a;'＠f（1）", "1;-2": "1;-2", "a=b": "a=b", "'s-Hertogenbosch": "'s-Hertogenbosch", "1;'-2": "1;'-2",
		"'=1": "''=1", "''+31 6": "'''+31 6", "a;'=b": "a;''=b", "a;=1;'-2": "a;'=1;'-2", "'\n=1": "'\n'=1", "'": "'",
	} {
		if got := Guard(text); got != want || Unguard(got) != text {
			t.Errorf("%q is guarded as %q, want %q, and comes back as %q", text, got, want, Unguard(got))
		}
	}
}

func TestEveryShortTextComesBack(t *testing.T) {
	var extend func(text string)
	extend = func(text string) {
		if got := Unguard(Guard(text)); got != text {
			t.Fatalf("%q comes back as %q", text, got)
		}
		if len(text) < 6 {
			for _, c := range "'=-;\t\n \"a" {
				extend(text + string(c))
			}
		}
	}
	extend("")
}

func FuzzUnguard(f *testing.F) {
	f.Add("-a;\" =b\n+c(")
	f.Fuzz(func(t *testing.T, text string) {
		if got := Unguard(Guard(text)); got != text {
			t.Errorf("%q comes back as %q", text, got)
		}
	})
}
