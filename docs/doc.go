// Package docs is the manual. Its test runs every console block in it, and in the README.
package docs
