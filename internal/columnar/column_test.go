package columnar_test

import (
	"math/big"
	"strings"
	"testing"

	"asof/internal/columnar"
	"asof/internal/doc"
)

func surveyed(heading doc.Heading, values ...doc.Value) columnar.Column {
	survey := columnar.NewSurvey(heading)
	for _, v := range values {
		survey.Add(v)
	}
	return survey.Column()
}

func TestColumnsGetTheNarrowestExactType(t *testing.T) {
	times := doc.Heading{Times: doc.SomeTimes}
	for _, c := range []struct {
		heading doc.Heading
		values  string
		want    string
	}{
		{values: `null`, want: "STRING"},
		{values: `true|null`, want: "BOOLEAN"},
		{values: `1|9223372036854775807`, want: "INT(64,true)"},
		{values: `1|0.30000000000000004`, want: "DOUBLE"},
		{values: `0.5|9007199254740993`, want: "DECIMAL(38,1)"},
		{values: `1.50|1e30|0.10000000000000001`, want: "STRING"},
		{values: `1.50|1e20|0.10000000000000001`, want: "DECIMAL(38,17)"},
		{values: `1e99999999999999999999`, want: "STRING"},
		{values: `1e-99999999999999999999`, want: "STRING"},
		{values: `1|"n/a"`, want: "STRING"},
		{values: `1|true`, want: "JSON"},
		{values: `"a"|[1]`, want: "JSON"},
		{values: `"2024-03-01T00:00:00Z"`, want: "STRING"},
		{doc.Heading{Forms: doc.FormFloat}, `1`, "DOUBLE"},
		{doc.Heading{Forms: doc.FormInt}, `1.5`, "DOUBLE"},
		{times, `"2024-03-01T00:00:00.000001+01:00"|null`, "TIMESTAMP(isAdjustedToUTC=true,unit=MICROS)"},
		{times, `"2024-03-01 09:30:00"`, "TIMESTAMP(isAdjustedToUTC=false,unit=MICROS)"},
		{times, `"1969-12-31"`, "DATE"},
		{times, `"2024-03-01T00:00:00Z"|"9999-12-31"`, "STRING"},
		{times, `"2024-03-01T00:00:00Z"|"open"`, "STRING"},
		{times, `"2024-03-01T00:00:00Z"|0`, "STRING"},
	} {
		var values []doc.Value
		var all batch
		for v := range strings.SplitSeq(c.values, "|") {
			values, all = append(values, doc.Value(v)), append(all, row(doc.Value(v)))
		}
		file := export(t, []columnar.Column{surveyed(c.heading, values...)}, all)
		if got := file.Schema().Fields()[0].Type().String(); got != c.want {
			t.Errorf("%s: got %s, want %s", c.values, got, c.want)
		}
	}
}

func TestDecimalsAreExact(t *testing.T) {
	for _, number := range []doc.Value{
		`99999999999999999999999999999999999999`, `-99999999999999999999999999999999999999`,
		`-0.10000000000000001`, `1234567890123456789.10e-3`, `1.2345678901234567891E+30`,
	} {
		column := surveyed(doc.Heading{Name: "n"}, number, `-0.0`)
		got := rows(t, export(t, []columnar.Column{column}, batch{row(number), row(`-0.0`)}))

		unscaled := new(big.Int).SetBytes([]byte(got[0]))
		if unscaled.Bit(127) == 1 {
			unscaled.Sub(unscaled, new(big.Int).Lsh(big.NewInt(1), 128))
		}
		value := new(big.Rat).SetFrac(unscaled, new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(column.Scale)), nil))
		if want, _ := new(big.Rat).SetString(string(number)); value.Cmp(want) != 0 || got[1] != string(make([]byte, 16)) {
			t.Errorf("%s and 0 came back as %s and %x", number, value.FloatString(column.Scale), got[1])
		}
	}
}
