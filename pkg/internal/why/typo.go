package why

import (
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// nearMiss is a rule that fails only by a slip.
type nearMiss struct {
	message, remedy string
	// near is the object that it nearly matches.
	near report.Ref
}

// formerNames holds the well-known labels and taints that were renamed.
var formerNames = map[string]string{
	corev1.LabelFailureDomainBetaZone:   corev1.LabelTopologyZone,
	corev1.LabelFailureDomainBetaRegion: corev1.LabelTopologyRegion,
	corev1.LabelInstanceType:            corev1.LabelInstanceTypeStable,
	"beta.kubernetes.io/os":             corev1.LabelOSStable,
	"beta.kubernetes.io/arch":           corev1.LabelArchStable,
	cluster.FormerControlPlaneRole:      cluster.ControlPlaneRole,
}

const caseSlip = "only the letter case differs"

// keySlip says how a label or taint key is a slip for actual, or returns "".
func keySlip(written, actual string) string {
	switch {
	case formerNames[written] == actual || formerNames[actual] == written:
		return "Kubernetes renamed it"
	case strings.HasSuffix(actual, "/"+written):
		return "its prefix is missing"
	}
	return slip(written, actual)
}

// slip says how written is a slip for actual, or returns "". Names that differ in a number or a
// short suffix, as zone-a and zone-b do, are members of a series and no slip.
func slip(written, actual string) string {
	if written == actual {
		return ""
	}
	if strings.EqualFold(written, actual) {
		return caseSlip
	}
	isSeparator := func(r rune) bool { return strings.ContainsRune("-_./", r) }
	a, b := strings.FieldsFunc(strings.ToLower(written), isSeparator), strings.FieldsFunc(strings.ToLower(actual), isSeparator)
	if strings.Join(a, "") == strings.Join(b, "") && len(a) > 0 {
		return "only the punctuation differs"
	}
	if len(a) != len(b) {
		return ""
	}
	differing := 0
	for i := range a {
		if a[i] != b[i] {
			if differing++; differing > 1 || !misspelt(a[i], b[i]) {
				return ""
			}
		}
	}
	if differing == 0 {
		return ""
	}
	return "it looks like a typo"
}

func misspelt(a, b string) bool {
	digits := func(word string) string {
		return string(slices.DeleteFunc([]rune(word), func(r rune) bool { return !unicode.IsDigit(r) }))
	}
	sameButLast := len(a) == len(b) && a[:len(a)-1] == b[:len(b)-1]
	// In gpu and cpu, east1a and east1b, or large and xlarge, one letter is the whole meaning.
	meant := len(a) == 3 && len(b) == 3 && a[1:] == b[1:] || sameButLast && digits(a) != "" || a == "x"+b || b == "x"+a
	if min(len(a), len(b)) < 3 || digits(a) != digits(b) || meant {
		return false
	}
	distance := levenshtein.ComputeDistance(a, b)
	return distance == 1 || distance == 2 && (min(len(a), len(b)) >= 8 || swapped(a, b))
}

// swapped reports whether exchanging two neighbouring letters of a gives b.
func swapped(a, b string) bool {
	for i := 1; i < len(a); i++ {
		if a[:i-1]+a[i:i+1]+a[i-1:i]+a[i+1:] == b {
			return true
		}
	}
	return false
}

// slipAmong returns the first of candidates that written is a slip for, and how.
func slipAmong(written string, candidates []string, how func(written, actual string) string) (actual, kind string) {
	for _, candidate := range candidates {
		if kind := how(written, candidate); kind != "" {
			return candidate, kind
		}
	}
	return "", ""
}
