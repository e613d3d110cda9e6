// Package support is the example that `goldset demo` runs: the golden set of a
// shop's support assistant, and two versions of that assistant. They are made of
// keyword rules, and see nothing of a case but its request.
package support

import (
	"embed"
	"io/fs"
)

// The names in the example's header.
const (
	Name      = "support-demo"
	Baseline  = "v1"
	Candidate = "v2"
)

//go:embed set
var files embed.FS

// Set returns the files of the example set.
func Set() fs.FS {
	set, _ := fs.Sub(files, "set") // fails only on a malformed name
	return set
}
