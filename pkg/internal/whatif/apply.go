package whatif

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
)

// Applied is what became of one manifest.
type Applied struct {
	// Object is the manifest merged into Previous, which is nil if the object is new.
	Object, Previous cluster.Object
	// Source is the manifest's file and line.
	Source string
	// Refusals are the API server's objections to a selector. With any, Object is not in the State.
	Refusals field.ErrorList
	// PodLabels are those of a custom kind's pod template, of which the State holds nothing.
	PodLabels map[string]string
}

// admission is what the API server made of a workload's pod in a dry run.
type admission struct {
	pod       *corev1.Pod
	injection workload.Injection
	refusal   string
}
