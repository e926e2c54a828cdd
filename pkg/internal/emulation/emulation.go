package emulation

import (
	"fmt"

	"k8s.io/apimachinery/pkg/util/version"
	utilfeature "k8s.io/apiserver/pkg/util/feature"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// The minor versions of Kubernetes 1 that are modelled.
const (
	Oldest = 30
	Newest = 37
)

// Minor is the minor version that is being emulated.
func Minor() uint { return utilfeature.DefaultMutableFeatureGate.EmulationVersion().Minor() }

// VersionOf is the cluster's version, or nil. A saved file may lack the server's; then the newest
// kubelet's stands in, since no kubelet is newer than its server.
func VersionOf(state *cluster.State) *version.Version {
	if parsed, err := version.ParseGeneric(state.Version); err == nil {
		return parsed
	}
	var newest *version.Version
	for node := range state.Nodes.All() {
		if parsed, err := version.ParseGeneric(node.Status.NodeInfo.KubeletVersion); err == nil &&
			(newest == nil || parsed.GreaterThan(newest)) {
			newest = parsed
		}
	}
	return newest
}

// Match sets the feature gates to the defaults of the cluster's version, and turns on those that
// its objects show to be in use, and likewise its optional admission plugins.
// What it cannot match becomes a gap of the State.
func Match(state *cluster.State) {
	gap := func(subject, format string, args ...any) {
		state.Gaps = append(state.Gaps, report.Gap{Subject: subject, Message: fmt.Sprintf(format, args...)})
	}
	state.Admission = admissionOf(state)
	minor := uint(Newest)
	if actual := VersionOf(state); actual != nil {
		minor = min(max(actual.Minor(), Oldest), Newest)
		if actual.Major() != 1 || minor != actual.Minor() {
			gap(report.GapVersion, "the cluster runs %d.%d, but only 1.%d to 1.%d are supported; this answer assumes 1.%d",
				actual.Major(), actual.Minor(), Oldest, Newest, minor)
		}
	} else if state.Version != "" {
		gap(report.GapVersion, "the cluster's version %q is not understood; this answer assumes 1.%d", state.Version, minor)
	}

	gates := utilfeature.DefaultMutableFeatureGate
	for _, feature := range optionalFeatures {
		if gates.ExplicitlySet(feature.gate) {
			_ = gates.ResetFeatureValueToDefault(feature.gate) // only a gate that is still needed can fail
		}
	}
	if err := gates.SetEmulationVersion(version.MajorMinor(1, minor)); err != nil {
		gap(report.GapVersion, "cannot emulate 1.%d: %v", minor, err)
	}
	for _, feature := range optionalFeatures {
		if gates.Enabled(feature.gate) || !feature.inUse(state) {
			continue
		}
		if err := gates.SetFromMap(map[string]bool{string(feature.gate): true}); err != nil {
			gap("features", "the cluster uses %s, which is not modelled for 1.%d", feature.gate, minor)
		}
	}
}
