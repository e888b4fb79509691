package bulk

import (
	"slices"
	"unsafe"
)

// KeepList returns a copy of a list at the end of a block, so that many share an allocation. It holds
// until the caller empties the block. If there is no room, a block of at least newSize takes
// the place of that one, as growing it would copy what the earlier lists keep alive.
func KeepList[T any](block *[]T, list []T, newSize int) []T {
	if cap(*block)-len(*block) < len(list) {
		*block = make([]T, 0, max(len(list), newSize))
	}
	start := len(*block)
	*block = append(*block, list...)
	return slices.Clip((*block)[start:])
}

// Keep is [KeepList] for a text.
func Keep(block *[]byte, text string, newSize int) string {
	return View(KeepList(block, Bytes(text), newSize))
}

// View returns bytes as a string, without a copy. It holds until they change.
func View(bytes []byte) string { return unsafe.String(unsafe.SliceData(bytes), len(bytes)) }

// Bytes returns a string as bytes that must not be changed, without a copy.
func Bytes(text string) []byte { return unsafe.Slice(unsafe.StringData(text), len(text)) }
