package tree

import (
	"encoding/binary"

	"asof/internal/instant"
	"asof/internal/store/internal/pack"
	"asof/internal/timeline"
)

// positionTail is the length of a position after its key.
const positionTail = 1 + 3*8

// AppendPosition appends bytes that sort as the record does: by key, and then in
// the order of the query rule. No key may be another one followed by a NUL.
func AppendPosition[Key string | []byte](dst []byte, key Key, ref *timeline.Ref) []byte {
	dst = append(append(dst, key...), 0)
	dst = binary.BigEndian.AppendUint64(dst, uint64(ref.Valid))
	dst = binary.BigEndian.AppendUint64(dst, uint64(ref.Recorded))
	return binary.BigEndian.AppendUint64(dst, uint64(ref.Seq))
}

// KeyOf returns the key in a position.
func KeyOf(position string) string { return position[:max(0, len(position)-positionTail)] }

const (
	isSnapshot = 1 << iota
	hasState
	hasReach

	markShift = iota // the flags above these are a [timeline.Mark]
)

// AppendRef appends a ref in the form that leaves hold.
func AppendRef(dst []byte, ref *timeline.Ref) []byte {
	flags := byte(ref.Mark) << markShift
	if ref.IsSnapshot {
		flags |= isSnapshot
	}
	if ref.HasState {
		flags |= hasState
	}
	if ref.Reach != instant.None {
		flags |= hasReach
	}
	dst = appendMicros(append(dst, flags), ref.Valid.UnixMicro())
	dst = appendMicros(dst, int64(ref.Recorded-ref.Valid))
	dst = binary.AppendUvarint(dst, uint64(ref.Seq))
	at := pack.Locate(ref.Address)
	dst = binary.AppendUvarint(dst, uint64(ref.Seq-at.Pack))
	dst = binary.AppendUvarint(dst, uint64(at.Offset))
	dst = binary.AppendUvarint(dst, uint64(at.Size))
	if ref.Reach != instant.None {
		dst = binary.AppendUvarint(dst, uint64(ref.Reach))
	}
	return dst
}

// appendMicros saves the three bytes that whole seconds do not need.
func appendMicros(dst []byte, n int64) []byte {
	if n%instant.Second == 0 {
		return binary.AppendVarint(dst, n/instant.Second<<1|1)
	}
	return binary.AppendVarint(dst, n<<1)
}

// ParseRef reads what [AppendRef] wrote into ref.
func ParseRef(ref *timeline.Ref, text string) error {
	flags, at := uvarint(text, 0)
	valid, at := uvarint(text, at)
	recorded, at := uvarint(text, at)
	seq, at := uvarint(text, at)
	inPack, at := uvarint(text, at)
	offset, at := uvarint(text, at)
	size, at := uvarint(text, at)
	var reach uint64
	if flags&hasReach != 0 {
		reach, at = uvarint(text, at)
	}
	ref.Valid = instant.FromUnixMicro(micros(valid))
	ref.Recorded, ref.Reach = ref.Valid+instant.Time(micros(recorded)), instant.Time(reach)
	ref.Seq, ref.Address = int64(seq), pack.Location{Pack: int64(seq - inPack), Offset: uint32(offset), Size: uint32(size)}.Address()
	ref.IsSnapshot, ref.HasState = flags&isSnapshot != 0, flags&hasState != 0
	ref.Mark = timeline.Mark(flags >> markShift)
	if at != len(text) || flags>>markShift > uint64(timeline.Skipped) || (offset|size)>>32 != 0 {
		return ErrMalformed
	}
	return nil
}

// uvarint is [binary.Uvarint] for a string. If the text ends too soon, next lies beyond it.
func uvarint(text string, at int) (n uint64, next int) {
	for shift := uint(0); uint(at) < uint(len(text)); shift += 7 {
		b := text[at]
		at++
		n |= uint64(b&0x7f) << (shift & 63)
		if b < 0x80 {
			return n, at
		}
	}
	return 0, len(text) + 1
}

// micros reads what appendMicros wrote.
func micros(zigzag uint64) int64 {
	n := int64(zigzag>>1) ^ -int64(zigzag&1)
	if n&1 == 1 {
		return n >> 1 * instant.Second
	}
	return n >> 1
}
