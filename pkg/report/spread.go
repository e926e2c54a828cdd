package report

// Spread is what `spread` says of one Service or workload.
type Spread struct {
	Object Ref `json:"object"`
	// Pods counts those that are neither finished nor terminating, with a node or without.
	Pods int `json:"pods"`
	// Ready counts a Service's ready endpoints, or a workload's ready pods.
	Ready int `json:"ready"`
	// SpreadBy holds the rules that keep the pods apart, in words.
	SpreadBy   []string   `json:"spreadBy"`
	Topologies []Topology `json:"topologies"`
	// Losses holds one entry for each domain that has a pod, the worst of each topology first.
	Losses []Loss `json:"losses"`
	// Moves are the evictions that even the spread, each proven as a fix is.
	Moves []Move `json:"moves"`
	// NoMove says why no further eviction helps, where the spread stays uneven.
	NoMove string `json:"noMove,omitempty"`
	// Constraint is a command that adds a constraint which does, simulated to the end of its rollout.
	Constraint string `json:"constraint,omitempty"`
}

// Topology is the layout over the values of one node label.
type Topology struct {
	Key string `json:"key"`
	// Skew is the most minus the fewest pods over the eligible domains.
	Skew    int      `json:"skew"`
	Domains []Domain `json:"domains"`
	// EmptyOmitted counts the eligible domains without a pod that an audit leaves out of Domains.
	EmptyOmitted int `json:"emptyOmitted,omitempty"`
	// Unlabelled counts the pods on nodes that lack the label.
	Unlabelled int `json:"unlabelled,omitempty"`
}

// Domain is one value of a topology's label.
type Domain struct {
	Name    string `json:"name"`
	Pods    int    `json:"pods"`
	Ready   int    `json:"ready"`
	Members []Ref  `json:"members"`
	// Ineligible marks a domain that has pods, though their rules would not put one there today.
	Ineligible bool `json:"ineligible,omitempty"`
}

// Fit says whether the replacements of lost pods would find nodes.
type Fit string

// The answers to whether replacements fit.
const (
	FitAll     Fit = "Fits"
	FitNotAll  Fit = "DoesNotFit"
	FitUnknown Fit = "Unknown"
)

// Drain says what the pods' disruption budgets make of draining a domain.
type Drain string

// The answers to whether a domain can be drained.
const (
	DrainAllowed Drain = "Allowed"
	// DrainGradual means that evictions must wait for earlier replacements to become ready.
	DrainGradual Drain = "Gradual"
	DrainBlocked Drain = "Blocked"
	DrainUnknown Drain = "Unknown"
)

// Loss is what losing every node of one domain would do to a Service or workload.
type Loss struct {
	Key    string `json:"key"`
	Domain string `json:"domain"`
	// ReadyLost is how many of the Spread's Ready go with the domain.
	ReadyLost int `json:"readyLost"`
	// Displaced counts the pods that need another node, as those of a DaemonSet and bare ones do not.
	Displaced int `json:"displaced"`
	// Replaced is how many of them get one. It is 0 where Fit is unknown.
	Replaced int `json:"replaced"`
	Fit      Fit `json:"fit"`
	// Reason says why not all fit, or why that is unknown.
	Reason string `json:"reason,omitempty"`
	Drain  Drain  `json:"drain"`
	// Budgets are those that slow or block the drain.
	Budgets []Ref `json:"budgets,omitempty"`
}

// Move is an eviction whose replacement lands on another node.
type Move struct {
	Pod  Ref    `json:"pod"`
	From string `json:"from"`
	To   string `json:"to"`
	// Command makes the move. Run it once the replacement of the move before is ready.
	Command string `json:"command"`
}
