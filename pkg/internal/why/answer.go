package why

import "github.com/kubectl-placement/kubectl-placement/pkg/report"

// Answer is a report and what its text needs besides. Parts that do not apply are empty.
type Answer struct {
	Report   *report.Report
	Headline string
	// Waiting, Unwell and Well are the rows of a triage, harm first. Only targets are listed as well.
	Waiting, Unwell, Well []Row
	ManyNamespaces        bool
	Revisions             []RevisionRow
	Sections              []Section
	Notes                 []string
	// Told holds the codes whose findings the parts above already put into words.
	Told []report.Code
	Next []string
	// Finish, where set, adds to Report what no text shows and is slow to work out.
	Finish func()
}

// Row is one workload with one cause.
type Row struct {
	Namespace, Workload, Ready, Waiting, Age, Cause string
	// Outage is set when the nodes that are down have a part in it.
	Outage bool
}

// RevisionRow is one revision of a rollout.
type RevisionRow struct {
	Revision, Owner, Ready, Waiting string
}

// Section is the evidence on one pod, or on several that are alike.
type Section struct {
	Title string
	// Nodes are the rejected nodes, nearest to fitting first. EachNode has them ungrouped.
	Nodes    []NodeGroup
	EachNode func() []NodeGroup
	Checks   []Check
	Scores   *Scores
	Notes    []string

	// Waiting is the number of pods that Fixes could place.
	Waiting      int
	Fixes        []report.Fix
	NoFix        string
	WouldNotHelp []string
}

// NodeGroup is nodes with the same obstacles. Reasons is a function because few groups are shown.
type NodeGroup struct {
	Names   []string
	Reasons func() []Reason
}

// Reason is one obstacle in words.
type Reason struct{ Label, Evidence string }

// Check is one filter's result on one node.
type Check struct {
	Plugin   string
	Passes   bool
	Evidence string
}

// Scores sets one node's scores beside a rival's. Rival is "" if no other node fits.
type Scores struct {
	Node, Rival string
	Rows        []ScoreRow
	Total       ScoreRow
}

// ScoreRow is one plugin's weighted score on both nodes.
type ScoreRow struct {
	Plugin      string
	Node, Rival int64
	Evidence    string
}

// Lead is by how much the node is ahead of its rival.
func (r ScoreRow) Lead() int64 { return r.Node - r.Rival }
