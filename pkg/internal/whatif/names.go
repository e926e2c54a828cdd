package whatif

import (
	"regexp"
	"strings"
)

var generatedName = regexp.MustCompile(`-new\d+(-|$)`)

// LooksGenerated reports whether a simulation could have given this name to an object, or to the pod that a claim is
// named after. A real object may have such a name too.
func LooksGenerated(name string) bool {
	return strings.Contains(name, "-new") && generatedName.MatchString(name)
}
