package printable_test

import (
	"testing"

	"asof/internal/printable"
)

func TestEscape(t *testing.T) {
	for text, want := range map[string]string{
		"a\nb\tc\r":           `a\nb\tc\r`,
		"\x1b[31mred":         `\x1b[31mred`,
		"\x00\x7f":            `\x00\x7f`,
		"é\u009b2J":           `é\u009b2J`,
		"a\u202egpj.exe":      `a\u202egpj.exe`,
		"\u2066x\u2069\u061c": `\u2066x\u2069\u061c`,
		"one\u2028two\u2029":  `one\u2028two\u2029`,
		"\uffff\U0001fffe":    `\uffff\U0001fffe`,
		"caf\xe9 \xe2\x80":    `caf\xe9 \xe2\x80`,
	} {
		if got := printable.Escape(text); got != want {
			t.Errorf("Escape(%q) = %s, want %s", text, got, want)
		}
	}
}

func TestOrdinaryTextPassesWithoutAllocating(t *testing.T) {
	for _, text := range []string{"", `C:\new "x"`, "Zoë 東京 שלום", "e\u0301\u00a0\ufffd", "👩\u200d💻"} {
		var got string
		allocations := testing.AllocsPerRun(10, func() { got = printable.Escape(text) })
		if got != text || allocations != 0 {
			t.Errorf("Escape(%q) = %q with %v allocations", text, got, allocations)
		}
	}
}
