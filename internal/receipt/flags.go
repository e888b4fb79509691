package receipt

// role is what a flag of a reading command is to a receipt.
type role int

const (
	// unlisted flags are refused, both when a receipt is made and when it is read.
	// So a new flag cannot be replayed until someone has given it a role.
	unlisted role = iota
	// asks is for a flag that is part of the question, and names no file of its own to read or write.
	asks
	// reads is for a flag that names a file to read. A receipt has that file's digest.
	reads
	// writes is for a flag that names a file for the answer. A receipt has - for it, which is stdout.
	writes
	// resumes is for the cursor file, of which a receipt has only the cursor.
	resumes
	// omitted is for a flag that has no bearing on the answer, or that a receipt has in another form.
	omitted
)

func roleOf(flag string) role {
	switch flag {
	case "valid-at", "recorded-at", "projected-at", "type", "projection",
		"fields", "where", "sort", "meta", "pivot",
		"from-valid-at", "from-recorded-at", "from-projected-at", "to-valid-at", "to-recorded-at", "to-projected-at", "exit-code", "commit",
		"changes", "revisions", "releases", "during",
		"after",
		"cursor", "continued", "size", "offset", "live", "snapshots", "ttl",
		"width", "lines", "known-at",
		"id", "entity", "valid-col", "recorded-col", "table", "jq",
		"text", "null", "date-order", "time-format", "decimal", "separator", "encoding", "quote", "header-row", "skip-footer", "ragged":
		return asks
	case "batch":
		return reads
	case "svg":
		return writes
	case "cursor-file":
		return resumes
	case "db", "output", "tz", "raw", "by", "wait", "config", "quiet", "help", "receipt", "receipts",
		"explain", "stats", "follow":
		return omitted
	}
	return unlisted
}
