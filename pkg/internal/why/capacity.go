package why

import (
	"fmt"
	"strings"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

func headroomHeadline(r *report.Report) string {
	room := r.WhatIf.Headroom
	sentences := []string{headroomAnswer(r)}
	if room.WithoutEvicting != nil {
		sentences = append(sentences, fmt.Sprintf("Beyond %d, it would evict pods of lower priority.", *room.WithoutEvicting))
	}
	if room.Cause != "" {
		sentences = append(sentences, "What stops the next one: "+strings.TrimSuffix(room.Cause, ".")+".")
	}
	if room.OnPresentNodes != nil {
		sentences = append(sentences, fmt.Sprintf("The present nodes hold %d.", *room.OnPresentNodes))
	}
	if room.Autoscaler != nil {
		sentences = append(sentences, fmt.Sprintf("The maximum of %s is %d.", phrase.Short(*room.Autoscaler), room.AutoscalerMax))
	}
	return strings.Join(sentences, " ")
}

func headroomAnswer(r *report.Report) string {
	room := r.WhatIf.Headroom
	name := phrase.Short(room.Workload)
	when := phrase.AllCircumstances(r.WhatIf) + " (simulated)"
	if room.UnlimitedPool != "" {
		return fmt.Sprintf("There is no limit for %s%s: %s has none, and adds nodes while the cloud has them.", name, when, room.UnlimitedPool)
	}
	replicas := phrase.Count(*r.WhatIf.MaxReplicas, "replica")
	switch {
	case hasDoubts(r):
		return fmt.Sprintf("Up to %s of %s may run%s, but that cannot be promised. It has %d now.", replicas, name, when, room.Now)
	case room.MayBeMore:
		return fmt.Sprintf("At least %s of %s would run%s. It has %d now.", replicas, name, when, room.Now)
	case *r.WhatIf.MaxReplicas == 0:
		return fmt.Sprintf("No replica of %s would run%s.", name, when)
	}
	return fmt.Sprintf("At most %s of %s would run%s. It has %d now.", replicas, name, when, room.Now)
}
