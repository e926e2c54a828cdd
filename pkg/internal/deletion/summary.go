package deletion

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// summary words a deletion, data first. It is "" if nothing is known to go or to stay.
func summary(target cluster.Object, deletion report.Deletion, data []claimData) string {
	lead := "Deleting it deletes "
	if target.GetDeletionTimestamp() != nil {
		lead = "Its deletion removes "
	}
	var sentences []string
	if claims := lists.Count(deletion.Deletes, cluster.PersistentVolumeClaim.Is); claims > 0 {
		sentences = append(sentences, lead+phrase.Count(claims, "claim")+phrase.Prefixed(", and with "+phrase.Agree(claims, "it ", "them "), deletedVolumes(data))+".")
		lead = "It also deletes "
	} else if volumes := deletedVolumes(data); volumes != "" {
		sentences = append(sentences, lead+volumes+".")
		lead = "It also deletes "
	}
	if others := lists.Except(deletion.Deletes, cluster.PersistentVolumeClaim.Is); len(others) > 0 {
		sentences = append(sentences, lead+countByKind(others)+".")
	}
	if n := len(withFate(data, report.VolumeNotRead)); n > 0 {
		sentences = append(sentences, phrase.Count(n, "volume")+" could not be read, and may be deleted too.")
	}
	if n := len(withFate(data, report.VolumeRetained)); n > 0 {
		sentences = append(sentences, phrase.Count(n, "volume")+phrase.Agree(n, " is", " are")+" retained.")
	}
	if n := len(withFate(data, report.ClaimKept)); n > 0 {
		sentences = append(sentences, phrase.Count(n, "claim")+phrase.Agree(n, " stays.", " stay."))
	}
	return strings.Join(sentences, " ")
}

func withFate(data []claimData, fate report.DataFate) []claimData {
	return lists.Filter(data, func(d claimData) bool { return d.Fate == fate })
}

func deletedVolumes(data []claimData) string {
	deleted := withFate(data, report.VolumeDeleted)
	if len(deleted) == 0 {
		return ""
	}
	var size resource.Quantity
	for _, d := range deleted {
		size.Add(d.size)
	}
	return fmt.Sprintf("%s (%s)", phrase.Count(len(deleted), "volume"), size.String())
}

// countByKind writes "3 pods and 1 ReplicaSet". Beyond two kinds beside pods, it counts the others together.
func countByKind(refs []report.Ref) string {
	const namedKinds = 2
	var counts []string
	if pods := lists.Count(refs, cluster.Pod.Is); pods > 0 {
		counts = append(counts, phrase.Count(pods, "pod"))
	}
	others := lists.Except(refs, cluster.Pod.Is)
	kinds := lists.Group(others, func(ref report.Ref) string { return ref.Kind })
	if len(kinds) > namedKinds {
		return phrase.And(append(counts, fmt.Sprintf("%d objects of %d kinds", len(others), len(kinds))))
	}
	for _, same := range kinds {
		kind := same[0].Kind
		// English does not always add an s, and a kind's own plural is not in the State.
		if strings.HasSuffix(kind, "s") || strings.HasSuffix(kind, "y") {
			kind += " object"
		}
		counts = append(counts, phrase.Count(len(same), kind))
	}
	return phrase.And(counts)
}
