package doc

// IsReserved reports whether asof uses the name for a column of its own, so
// that no state may have it as a field.
func IsReserved(name string) bool {
	switch name {
	case "_id", "_valid_at", "_recorded_at", "_projected_at",
		"_valid_until", "_recorded_until", "_projected_until",
		"_type", "_seq", "_commit", "_operation", "_previous_seq",
		"_event_id", "_event_type", "_sub_event_type", "_sub_event_index",
		"_ended", "_revision", "_reverts":
		return true
	}
	return false
}
