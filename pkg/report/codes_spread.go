package report

// The codes about spread.
const (
	// SingleNode means that two or more pods are ready, all on one node, though they could use another.
	// Remedy: make the move that `spread` shows, and add a topology spread constraint.
	SingleNode Code = "SingleNode"

	// SingleZone means that two or more pods are ready, all in one zone, though they could use another.
	// Remedy: make the move that `spread` shows, and add a topology spread constraint.
	SingleZone Code = "SingleZone"

	// SingleEndpoint means that a Service has exactly one ready endpoint.
	// Remedy: run a second replica if it must stay up.
	SingleEndpoint Code = "SingleEndpoint"

	// SkewExceeded means that a constraint's skew is over its `maxSkew` today.
	// Severity: info for `ScheduleAnyway`.
	// Remedy: evict from the fullest domain, or mend the constraint.
	SkewExceeded Code = "SkewExceeded"

	// ScaleInBreaksSpread means that a workload that asks to be spread would be in one zone or on one node, or beyond
	// a required `maxSkew`, at its autoscaler's minimum.
	// Severity: info in an audit, for a minimum of one.
	// Remedy: raise the minimum, or even the pods out after a scale-in.
	// See docs/spread.md#spread-that-lasts.
	ScaleInBreaksSpread Code = "ScaleInBreaksSpread"

	// ConstraintIneffective means that a spread constraint or an anti-affinity does not keep the pods apart. Its
	// selector misses them or counts the wrong pods, or no node has its `topologyKey`.
	// Remedy: select the pods' own labels, and use a key that the nodes have.
	ConstraintIneffective Code = "ConstraintIneffective"

	// MissingTopologyLabel means that some nodes have the key of the pods' own constraint or anti-affinity, but a node
	// that the pods could use lacks it.
	// Remedy: label that node with where it really is.
	MissingTopologyLabel Code = "MissingTopologyLabel"

	// ReplacementsDoNotFit means that if one zone or node were lost, a replacement would get no node or would not be
	// created.
	// Severity: an error under `--without` and `--drain`.
	// Remedy: keep room free, honour taints in the constraint, or use storage that can move.
	ReplacementsDoNotFit Code = "ReplacementsDoNotFit"
)
