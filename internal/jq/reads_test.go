package jq

import "testing"

func TestReadsWhole(t *testing.T) {
	for source, want := range map[string]bool{
		`{rent: (.rent * 100 | round)}`:           false,
		`{a, b: -.["b"], c: "\(."c d".e[0])"}`:    false,
		`{n: ([.rooms[].area] | add)}`:            false,
		`if .a > 1 then {b: 1} else {b: .c} end`:  false,
		`.a as $a | {b: ($a + .c)}`:               false,
		`.rent *= 100`:                            false,
		`{sum: add}`:                              true,
		`{n: ([.[]] | length)}`:                   true,
		`{n: -length}`:                            true,
		`map_values(. * 2)`:                       true,
		`{v: .[.key]}`:                            true,
		`{"\(.key)"}`:                             true,
		`{v: .a[length]}`:                         true,
		`{v: @json}`:                              true,
		`. as $all | {n: (.a | $all | length)}`:   true,
		`.a as $a | {n: length}`:                  true,
		`.a *= 2 | {sum: add}`:                    true,
		`.sum = add`:                              true,
		`if .a then {} end | {n: length}`:         true,
		`def size: length; {n: size}`:             true,
		`{n: reduce .. as $v (0; . + 1)}`:         true,
		`{a: (.a | tostring), all: (try tojson)}`: true,
	} {
		program, err := Compile(source)
		if err != nil {
			t.Fatal(err)
		}
		if got := program.ReadsWhole(); got != want {
			t.Errorf("%s: got %v, want %v", source, got, want)
		}
	}
}
