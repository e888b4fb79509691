package render

// Screen is all that the bytes of an answer take from the place where they are shown.
type Screen struct {
	// TerminalWidth is 0 unless the output goes to a terminal.
	TerminalWidth int `json:"terminal_width,omitzero"`
	// Columns is the value of $COLUMNS.
	Columns int  `json:"columns,omitzero"`
	Colour  bool `json:"colour,omitzero"`
}
