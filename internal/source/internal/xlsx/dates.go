package xlsx

import (
	"encoding/xml"
	"math"
	"strings"
	"time"

	"github.com/xuri/nfp"

	"asof/internal/doc"
	"asof/internal/instant"
	"asof/internal/source/internal/grid"
)

// format is what a number stands for. Only the way in which it is shown says so.
type format uint8

const (
	showsDate format = 1 << iota
	showsClock
	showsDuration
	showsBoolean
)

func (w *Workbook) readFormats(d *xml.Decoder) error {
	type numberFormat struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	}
	var sheet struct {
		Custom []numberFormat `xml:"numFmts>numFmt"`
		Styles []numberFormat `xml:"cellXfs>xf"`
	}
	err := d.Decode(&sheet)
	custom := map[int]format{}
	for _, f := range sheet.Custom {
		custom[f.ID] = formatOf(f.Code)
	}
	for _, style := range sheet.Styles {
		f, isCustom := custom[style.ID]
		if !isCustom {
			f = builtInFormat(style.ID)
		}
		w.formats = append(w.formats, f)
	}
	return err
}

// builtInFormat knows the numbers that ECMA-376 gives to dates, those for East Asia and Thailand included.
func builtInFormat(id int) format {
	within := func(first, last int) bool { return first <= id && id <= last }
	switch {
	case id == 22, id == 77:
		return showsDate | showsClock
	case id == 46, id == 79:
		return showsDuration
	case within(18, 21), within(32, 33), within(45, 47), within(75, 80):
		return showsClock
	case within(14, 17), within(27, 36), within(50, 58), within(71, 81):
		return showsDate
	}
	return 0
}

func formatOf(code string) (f format) {
	if code == `"TRUE";"TRUE";"FALSE"` { // how LibreOffice saves a boolean that it has computed
		return showsBoolean
	}
	parser := nfp.NumberFormatParser()
	hasMonthOrMinute := false
	for _, section := range parser.Parse(code) {
		for _, token := range section.Items {
			letters := strings.ToLower(token.TValue)
			switch {
			case token.TType == nfp.TokenTypeElapsedDateTimes:
				return showsDuration
			case token.TType != nfp.TokenTypeDateTimes:
			case strings.ContainsAny(letters, "yd"):
				f |= showsDate
			case strings.ContainsAny(letters, "hs"):
				f |= showsClock
			case strings.HasPrefix(letters, "m"):
				hasMonthOrMinute = true
			}
		}
	}
	if f == 0 && hasMonthOrMinute {
		return showsDate
	}
	return f
}

// appendTime appends a count of days as text in ISO form. It reports false for a count that is no time.
func (w *Workbook) appendTime(dst []byte, days float64, f format) (_ []byte, ok bool) {
	const pastYear9999 = 3e6
	if math.Abs(days) > pastYear9999 {
		return dst, false
	}
	micros := microsOf(days)
	if f == showsDuration || f == showsClock && 0 <= micros && micros <= instant.Day {
		return doc.AppendText(dst, spellDuration(micros)), true
	}
	epoch := time.Date(1899, time.December, 30, 0, 0, 0, 0, time.UTC)
	switch {
	case w.from1904:
		epoch = time.Date(1904, time.January, 1, 0, 0, 0, 0, time.UTC)
	case days == 0: // what a formula makes of an empty cell
		return dst, false
	case 1 <= days && days < 60: // Excel counts a 29 February 1900
		micros += instant.Day
	}
	t := instant.Of(epoch) + instant.Time(micros)
	if !t.IsReal() {
		return dst, false
	}
	layout := "2006-01-02T15:04:05.999999"
	if f == showsDate && micros%instant.Day == 0 {
		layout = time.DateOnly
	}
	return append(t.Std().AppendFormat(append(dst, '"'), layout), '"'), true
}

// microsOf rounds to milliseconds. Spreadsheets keep no more, so what is finer is noise of their arithmetic.
func microsOf(days float64) int64 {
	const millisecond = instant.Second / 1000
	return int64(math.Round(days*(instant.Day/millisecond))) * millisecond
}

func spellDuration(micros int64) string {
	if micros < 0 {
		return "-" + spellDuration(-micros)
	}
	return grid.SpellClock(time.UnixMicro(micros))
}
