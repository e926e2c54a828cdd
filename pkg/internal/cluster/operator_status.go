package cluster

import (
	"encoding/json"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/crd"
)

const operatorConditionAnnotation = ownPrefix + "operator-condition"

// OperatorCondition is the part of a custom object's status that reports trouble. Its message is not kept, since that
// may quote an address or a password.
type OperatorCondition struct {
	crd.BareCondition

	LastTransitionTime metav1.Time `json:"lastTransitionTime,omitzero"`
}

// The names that mean the same to nearly all operators. Any other is left alone: Healthy, for one, is false during
// every update of some kinds.
var (
	troubleIfFalse = []string{"Ready", "Available"}
	troubleIfTrue  = []string{"Degraded", "Failed", "Stalled"}
	troubledPhases = []string{"Degraded", "Failed", "Error"}
)

// NoteOperatorStatus keeps, on an object of a kind that is not known, the trouble that the status in its JSON reports.
func NoteOperatorStatus(obj Object, data []byte) {
	var whole struct {
		Status struct {
			Phase      string              `json:"phase"`
			Conditions []OperatorCondition `json:"conditions"`
		} `json:"status"`
	}
	if json.Unmarshal(data, &whole) != nil {
		return // A status of another shape tells nothing.
	}
	var trouble OperatorCondition
	if i := slices.IndexFunc(whole.Status.Conditions, OperatorCondition.reportsTrouble); i >= 0 {
		trouble = whole.Status.Conditions[i]
	} else if slices.Contains(troubledPhases, whole.Status.Phase) {
		trouble.Type = "phase"
		trouble.Status = metav1.ConditionStatus(whole.Status.Phase)
	} else {
		return
	}
	if encoded, err := json.Marshal(trouble); err == nil {
		annotate(obj, operatorConditionAnnotation, string(encoded))
	}
}

func (c OperatorCondition) reportsTrouble() bool {
	switch c.Status {
	case metav1.ConditionFalse:
		return slices.Contains(troubleIfFalse, c.Type)
	case metav1.ConditionTrue:
		return slices.Contains(troubleIfTrue, c.Type)
	default:
		return false
	}
}

// OperatorConditionOf returns what NoteOperatorStatus has kept, or nil.
func OperatorConditionOf(obj Object) *OperatorCondition {
	noted, found := obj.GetAnnotations()[operatorConditionAnnotation]
	condition := &OperatorCondition{}
	if !found || json.Unmarshal([]byte(noted), condition) != nil {
		return nil
	}
	return condition
}
