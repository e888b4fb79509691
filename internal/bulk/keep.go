package bulk

import "unsafe"

// Keep returns a copy of a text at the end of a block, so that many share an allocation. It holds
// until the caller empties the block. If there is no room, a block of at least newSize takes
// the place of that one, as growing it would copy what the earlier texts keep alive.
func Keep[Text string | []byte](block *[]byte, text Text, newSize int) string {
	if cap(*block)-len(*block) < len(text) {
		*block = make([]byte, 0, max(len(text), newSize))
	}
	start := len(*block)
	*block = append(*block, text...)
	return View((*block)[start:])
}

// View returns bytes as a string, without a copy. It holds until they change.
func View(bytes []byte) string { return unsafe.String(unsafe.SliceData(bytes), len(bytes)) }

// Bytes returns a string as bytes that must not be changed, without a copy.
func Bytes(text string) []byte { return unsafe.Slice(unsafe.StringData(text), len(text)) }
