package report

import (
	"os"
	"regexp"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestTheManualListsEveryCodeWithItsSeverity(t *testing.T) {
	manual, err := os.ReadFile("../../docs/findings.md")
	if err != nil {
		t.Fatal(err)
	}
	listed := map[Code]Severity{}
	for _, row := range regexp.MustCompile("(?m)^\\| `(\\w+)` \\| (\\w+)").FindAllStringSubmatch(string(manual), -1) {
		listed[Code(row[1])] = Severity(row[2])
	}
	if diff := cmp.Diff(catalogue, listed); diff != "" {
		t.Errorf("docs/findings.md (-catalogue +manual):\n%s", diff)
	}
}
