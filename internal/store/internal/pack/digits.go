package pack

import (
	"encoding/binary"
	"strconv"

	"asof/internal/instant"
)

// The times from 2001 to 2286 have sixteen digits, which are written and read eight at a time.

const ones = 0x0101010101010101

// eightDigits reads so many at once, by adding up neighbours in pairs, fours and eights.
func eightDigits(text string) (n int64, ok bool) {
	x := binary.LittleEndian.Uint64([]byte(text)) ^ '0'*ones
	if (x|(x+6*ones))&(0xf0*ones) != 0 {
		return 0, false
	}
	x = (x*10 + x>>8) & 0x00ff00ff00ff00ff
	x = (x*100 + x>>16) & 0x0000ffff0000ffff
	return int64((x*10_000 + x>>32) & 0xffffffff), true
}

// appendEightDigits is the reverse of [eightDigits]: it splits a number into fours, pairs and single digits.
func appendEightDigits(b []byte, n uint64) []byte {
	x := n/10_000 | n%10_000<<32
	high := x * 10_486 >> 20 & 0x0000007f0000007f // each part, divided by 100
	x = high | (x-100*high)<<16
	high = x * 103 >> 10 & 0x000f000f000f000f // by 10
	return binary.LittleEndian.AppendUint64(b, high|(x-10*high)<<8|'0'*ones)
}

func appendTime(b []byte, t instant.Time) []byte {
	if n := uint64(t.UnixMicro()); 1e15 <= n && n < 1e16 {
		return appendEightDigits(appendEightDigits(b, n/1e8), n%1e8)
	}
	return strconv.AppendInt(b, t.UnixMicro(), 10)
}
