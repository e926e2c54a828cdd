// Package examples holds small saved clusters, which the plugin carries so that it can be tried anywhere.
package examples

import "embed"

// Files holds NAME.yaml for each example. A file starts with a comment that describes it, in which
// each line "# Try: ARGS" is a question worth asking of it.
//
//go:embed *.yaml
var Files embed.FS
