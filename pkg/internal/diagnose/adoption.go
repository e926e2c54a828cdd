package diagnose

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/selectors"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// WouldAdopt reports orphans that one controller is about to take. sequel says what it then does with them.
func WouldAdopt(orphans []report.Ref, adopter report.Ref, selector labels.Selector, sequel string) report.Finding {
	name := phrase.Short(adopter)
	return report.WouldAdopt.Explained(
		fmt.Sprintf("%s will adopt %s.", name, phrase.Few(phrase.Shorts(orphans))),
		fmt.Sprintf("It selects %s, and no controller has %s. %s",
			selectors.Written(selector), phrase.Agree(len(orphans), "it", "them"), sequel),
		"If you do not want that, change the labels or the selector first, so that "+name+" does not match.",
		append(slices.Clip(orphans), adopter)...)
}

// AdoptedAndDeleted reports a pod of a manifest that a controller takes and deletes in a simulation.
func AdoptedAndDeleted(pod, adopter report.Ref) report.Finding {
	return report.WouldAdopt.Finding(
		fmt.Sprintf("%s would adopt %s, and then delete it.", phrase.Short(adopter), phrase.Short(pod)),
		fmt.Sprintf("Change its labels, so that %s does not select it.", phrase.Short(adopter)), pod, adopter)
}
