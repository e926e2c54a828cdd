package report

// Ownership is what `who-owns` says of one object.
type Ownership struct {
	Object Ref `json:"object"`
	// Owners is the controller chain, nearest first.
	Owners []Ref `json:"owners"`
	// SelectedBy is everything else whose selector matches.
	SelectedBy []Ref `json:"selectedBy"`
	// Selects holds the pods that the object's own selector matches.
	Selects []Ref `json:"selects"`
	// Owns holds its descendants, by ownerReference.
	Owns []Ref `json:"owns"`
	// ManagedBy names the Helm release or GitOps application that manages it.
	ManagedBy []string `json:"managedBy"`
	// OtherOwners are those that the object names in an ownerReference, but not as its controller.
	OtherOwners []Ref `json:"otherOwners,omitempty"`
	// Overlaps holds, for a selector's holder, the others that select one of the same pods or templates.
	Overlaps []Overlap `json:"overlaps,omitempty"`
}

// Overlap is another holder whose selector matches some of the same pods or templates.
type Overlap struct {
	Object Ref `json:"object"`
	// Labels is a smallest set that both selectors match.
	Labels map[string]string `json:"labels,omitempty"`
	// Pods counts the existing pods that both select.
	Pods int `json:"pods"`
}
