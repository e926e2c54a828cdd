package render

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// downList is the Services that are down, with which a page begins.
type downList struct {
	Title string
	// First are shown, and Rest folded away.
	First, Rest []downService
}

type downService struct {
	ref report.Ref
	// Name and Cause are ready to show.
	Name, Cause string
}

// downServices is nil if none is down. A check has none, since its findings begin with those Services.
func downServices(r *report.Report, options Options, w webWriter) *downList {
	const maxShown = 12
	var down []downService
	switch {
	case r.Check != nil:
	case r.Diff != nil:
		down = downInDiff(r)
	default:
		down = slices.Concat(downInFindings(r), downInHarm(r))
	}
	down = lists.DistinctBy(down, func(s downService) report.Ref { return s.ref })
	if len(down) == 0 {
		return nil
	}
	for i, s := range down {
		down[i].Name = Printable(phrase.ShortFrom("", s.ref))
		down[i].Cause = w.verbatim(options.short(s.Cause))
	}
	title := "Services that are down"
	if r.WhatIf != nil {
		title = "Services that would be down"
	} else if r.Diff != nil {
		title = "Services that went down"
	}
	shown := min(len(down), maxShown)
	return &downList{Title: title, First: down[:shown], Rest: down[shown:]}
}

func downInFindings(r *report.Report) (down []downService) {
	workloads := map[report.Ref][]report.Workload{}
	wholly := map[report.Ref]bool{}
	for _, w := range r.Workloads {
		for _, service := range w.DownServices {
			workloads[service] = append(workloads[service], w)
			wholly[service] = true
		}
	}
	for _, s := range r.Spreads {
		for _, service := range s.DownServices {
			wholly[service] = true
		}
	}
	for _, f := range r.Findings {
		if f.Code != report.NoReadyEndpoints || len(f.Objects) == 0 {
			continue
		}
		service := f.Objects[0]
		if !wholly[service] && slices.ContainsFunc(f.Causes, isAboutPorts) {
			continue
		}
		cause := f.Message
		if lists.Every(f.Causes, isAboutPods) {
			cause = cmp.Or(troubleOf(workloads[service]), cause)
		}
		down = append(down, downService{ref: service, Cause: cause})
	}
	return down
}

// isAboutPorts is true of a cause that may leave a Service's other ports working.
func isAboutPorts(c report.Cause) bool {
	return c.Reason == report.ReasonUnknownTargetPort || c.Reason == report.ReasonNoReadyPod && c.Subject != ""
}

// isAboutPods is true of a cause that lies with a Service's workloads, which then say more than the Service does.
func isAboutPods(c report.Cause) bool {
	return c.Reason == report.ReasonNoReadyPod || c.Reason == report.ReasonNoPod
}

func troubleOf(workloads []report.Workload) string {
	var sentences []string
	for _, w := range workloads {
		var causes []string
		for _, waiting := range w.Waiting {
			causes = append(causes, "no node for "+phrase.Count(len(waiting.Pods), "pod")+" ("+waiting.Cause+")")
		}
		causes = append(causes, w.Problems...)
		if len(causes) == 0 {
			continue
		}
		sentences = append(sentences, phrase.Short(w.Object)+": "+phrase.Clauses(causes...)+".")
		if w.NodesDown {
			sentences = append(sentences, "Nodes are down.")
		}
	}
	return strings.Join(sentences, " ")
}

func downInHarm(r *report.Report) (down []downService) {
	for _, h := range r.Harm {
		if h.Kind == report.HarmServiceDown && r.WhatIf != nil {
			down = append(down, downService{ref: h.Object, Cause: howLongDown(h)})
		}
	}
	return down
}

// howLongDown leaves out the Service and the what-if, which the page has named.
func howLongDown(h report.Harm) string {
	words := "It would be down until a new pod is ready."
	if h.MayFailOver {
		words = "It would lose its pod, unless an operator fails over."
	} else if h.Lasting {
		words = "It would stay down."
	}
	if h.Possible {
		words += " That depends on which nodes the scheduler chooses."
	}
	return words
}

func downInDiff(r *report.Report) (down []downService) {
	for _, e := range r.Diff.Effects {
		if !e.Worse || !e.After.Down {
			continue
		}
		var causes []string
		for _, index := range e.Causes {
			change := r.Diff.Changes[index]
			causes = append(causes,
				changeNumber(index)+" "+phrase.Changed(e.Object.Namespace, change)+": "+briefChange(change)+".")
		}
		cause := cmp.Or(strings.Join(causes, " "), "It is not known which change caused this.")
		down = append(down, downService{ref: e.Object, Cause: cause})
	}
	return down
}
