package report

// Spread is what `spread` says of one Service or workload.
type Spread struct {
	Object     Ref        `json:"object"`
	Topologies []Topology `json:"topologies"`
	// Moves are the evictions that even the spread, each proven as a fix is.
	Moves []Move `json:"moves"`
}

// Topology is the layout over the values of one node label.
type Topology struct {
	Key string `json:"key"`
	// Skew is the most minus the fewest pods over the eligible domains.
	Skew    int      `json:"skew"`
	Domains []Domain `json:"domains"`
}

// Domain is one value of a topology's label.
type Domain struct {
	Name    string `json:"name"`
	Pods    int    `json:"pods"`
	Ready   int    `json:"ready"`
	Members []Ref  `json:"members"`
}

// Move is an eviction whose replacement lands on another node.
type Move struct {
	Pod  Ref    `json:"pod"`
	From string `json:"from"`
	To   string `json:"to"`
}
