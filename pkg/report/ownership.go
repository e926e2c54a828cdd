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
}
