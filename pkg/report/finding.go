package report

import (
	"cmp"
	"slices"
	"strings"
)

// Severity says how much a finding matters.
type Severity string

// The severities, least first.
const (
	Info    Severity = "info"
	Warning Severity = "warning"
	Error   Severity = "error"
)

// Compare is negative when s matters less than other, and positive when it matters more.
func (s Severity) Compare(other Severity) int {
	order := []Severity{Info, Warning, Error}
	return cmp.Compare(slices.Index(order, s), slices.Index(order, other))
}

// Finding is one thing worth knowing about some objects.
type Finding struct {
	Code     Code     `json:"code"`
	Severity Severity `json:"severity"`
	Message  string   `json:"message"`
	// Summary, where it is set, is the start of Message: the harm, without its cause.
	Summary string `json:"summary,omitempty"`
	// Causes tell apart the findings of a code that has several.
	Causes []Cause `json:"causes,omitempty"`
	// Because, where it is set, is a sentence with the values of the cause.
	Because string `json:"because,omitempty"`
	// Objects are those involved, the one that the finding is about first.
	Objects []Ref `json:"objects"`
	// Remedy is the next step. Every warning and error has one.
	Remedy string `json:"remedy,omitempty"`
	// Step, where it is set, is the part of Remedy that says what to do.
	Step string `json:"step,omitempty"`
	// Commands carry the remedy out, where kubectl can.
	Commands []string `json:"commands,omitempty"`
	// Harm is what Commands hurt. It is absent unless they change the cluster.
	Harm []Harm `json:"harm,omitzero"`
	// WayBack undoes what Commands hold while they run, if they are stopped midway.
	WayBack []string `json:"wayBack,omitempty"`
	// InNodes is set if the report's nodes say the same, so that a screen of nodes need not say it twice.
	InNodes bool `json:"inNodes,omitempty"`
	// Source is the file and line of the first object that came from -f. In a check, it is those of Place.
	Source string `json:"source,omitempty"`
	// Place is set in a check, if the finding is due to one manifest.
	Place *Place `json:"place,omitempty"`
	// Related are, in a check, the other findings that come of the same mistake. They set no exit code of their own.
	Related []Finding `json:"related,omitempty"`
}

// Place is what to change in the manifests.
type Place struct {
	Object Ref `json:"object"`
	// Field is a path such as spec.selector.app. A list's item is named by its name if it has one.
	Field string `json:"field,omitempty"`
	// Quote is the field's line, or of a long line the field alone.
	Quote string `json:"quote,omitempty"`
}

// Explanation is what Message says after Summary.
func (f *Finding) Explanation() string {
	return strings.TrimSpace(strings.TrimPrefix(f.Message, f.Summary))
}

// SetRemedy replaces the remedy, and drops the commands that went with the old one.
func (f *Finding) SetRemedy(remedy string) {
	f.Remedy = remedy
	f.Step = ""
	f.Commands = nil
	f.Harm = nil
	f.WayBack = nil
}

// Finding makes a finding of this code, at the code's usual severity.
func (c Code) Finding(message, remedy string, objects ...Ref) Finding {
	return Finding{Code: c, Severity: c.Severity(), Message: message, Remedy: remedy, Objects: objects}
}

// Explained makes a finding whose message is a summary and then an explanation, each of whole sentences.
func (c Code) Explained(summary, explanation, remedy string, objects ...Ref) Finding {
	finding := c.Finding(summary+" "+explanation, remedy, objects...)
	finding.Summary = summary
	return finding
}
