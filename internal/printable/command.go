package printable

import "strings"

// Command joins words into a command line that a POSIX shell splits into the same words.
func Command(words []string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=:,./@%"
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = word
		if word == "" || strings.Trim(word, plain) != "" {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

// FlagWords spells a flag with its value, so that a value such as -q cannot pass for another flag.
func FlagWords(name, value string) []string {
	if strings.HasPrefix(value, "-") {
		return []string{"--" + name + "=" + value}
	}
	return []string{"--" + name, value}
}

// Flag is [FlagWords] as a part of a command line.
func Flag(name, value string) string { return Command(FlagWords(name, value)) }
