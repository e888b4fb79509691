// Package premap has an idle core map the start of the heap while the libraries initialise,
// where otherwise a short command would wait for each page at its first use.
//
// Import it for its effect. It has to come before the libraries, and so imports next to nothing.
package premap
