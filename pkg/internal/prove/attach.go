package prove

import (
	"strings"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/kubectl"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// Attach is the only way for a command that changes the cluster to get into a finding. It always states the harm, in
// the finding's Harm and at the end of its Remedy, so write the Remedy first. Whether the harm is acceptable is for
// the caller to ask Suits. A change that would be refused or put back gives no command.
func (r Result) Attach(f *report.Finding, shell kubectl.Shell) {
	subject := f.Objects[0]
	switch {
	case r.change == nil || r.Status == Refused:
	case r.Status == SetElsewhere:
		addSentence(f, r.setByWords(subject.Namespace))
	case r.Status == NotPlayed || r.Status == OutOfBudget:
		f.Commands = r.change.Commands(shell)
		f.Harm = []report.Harm{{Kind: report.HarmNotSimulated, Object: subject}}
		addSentence(f, "This was not simulated.")
	default:
		if r.Certain() {
			f.Step = f.Remedy
		}
		f.Commands = r.Script(shell)
		f.WayBack = r.WayBack(shell)
		f.Harm = append([]report.Harm{}, r.Harm...)
		addSentence(f, r.harmWords(subject.Namespace))
		if !r.Certain() && r.Status == Reached {
			addSentence(f, "It may not help, since the scheduler breaks ties at random.")
		}
		if r.Ties != nil && r.Ties.Replays == 0 {
			addSentence(f, phrase.Capital(phrase.Ties(*r.Ties))+".")
		}
		addSentence(f, r.sourceWords())
	}
}

func addSentence(f *report.Finding, sentence string) {
	f.Remedy = strings.TrimSpace(f.Remedy + " " + sentence)
}

func (r Result) harmWords(namespace string) string {
	const named = 3
	clauses := phrase.Harms(namespace, lists.First(r.Harm, named))
	if len(r.Harm) > named {
		clauses = append(clauses, "and "+phrase.Count(len(r.Harm)-named, "more bad effect"))
	}
	switch {
	case len(r.Harm) == 0:
		return "This was simulated."
	case len(whatif.BeyondRestarts(r.Harm)) == 0:
		return "This was simulated: " + phrase.Clauses(clauses...) + "."
	}
	return "This was simulated, and it does harm: " + phrase.Clauses(clauses...) + "."
}

func (r Result) sourceWords() string {
	switch {
	case len(r.sources) > 0:
		return "Make the change in " + phrase.And(r.sources) + "."
	case len(r.UndoneBy) > 0:
		return "Change the source too, or " + phrase.And(r.UndoneBy) + " will undo it."
	}
	return ""
}

func (r Result) setByWords(namespace string) string {
	names := phrase.And(phrase.ShortsFrom(namespace, r.SetBy))
	return "Change it in " + names + ", which " + phrase.Agree(len(r.SetBy), "sets", "set") + " it and would undo a patch."
}
