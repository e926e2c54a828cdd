package diagnose

import (
	"fmt"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/obstacle"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// unprovisioned finds a claim for which the scheduler waits in vain, once it has chosen a node.
func unprovisioned(w *whatif.World, d *Diagnosis) *whatif.Unprovisioned {
	if d.Decision.Node == "" || d.Verdict == report.VerdictGated {
		return nil
	}
	return w.Unprovisioned(d.Pods[0], d.Decision.Node)
}

func unprovisionedWords(u *whatif.Unprovisioned) string {
	return fmt.Sprintf("claim %s gets no volume, as its provisioner %s %s", u.Claim.Name, u.Provisioner,
		obstacle.ProvisionerWords(u))
}

// ProvisionerRemedy says what would get the volume made, for pods that are Unprovisioned.
func (d *Diagnosis) ProvisionerRemedy() string {
	switch u := d.Unprovisioned; u.Fault {
	case whatif.NotInstalled:
		return "install the CSI driver " + u.Provisioner + ", or create the claim again with a StorageClass that works"
	case whatif.NotOnNode:
		return "get the node plugin of " + u.Provisioner + " running on " + u.Node +
			"; its DaemonSet may not tolerate that node"
	default:
		return "see the logs of " + u.Provisioner + "; the scheduler tries again by itself"
	}
}
