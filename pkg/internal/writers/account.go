package writers

import (
	"fmt"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/provider"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// Index finds the writers of one namespace's workloads.
type Index struct {
	state       *cluster.State
	autoscalers map[report.Ref][]cluster.PodAutoscaler
}

// NewIndex reads the namespace's autoscalers.
func NewIndex(state *cluster.State, namespace string) *Index {
	x := &Index{state: state, autoscalers: map[report.Ref][]cluster.PodAutoscaler{}}
	for _, autoscaler := range state.PodAutoscalers(namespace) {
		x.autoscalers[autoscaler.Target] = append(x.autoscalers[autoscaler.Target], autoscaler)
	}
	return x
}

// Account is all that is known of who writes one workload.
type Account struct {
	ref   report.Ref
	spec  cluster.ControllerSpec
	noted cluster.Writers
	// autoscalers are those that set its replicas now.
	autoscalers []cluster.PodAutoscaler
	// controller is the zero Ref, and units is empty, if it has none.
	controller report.Ref
	units      []provider.Unit
	// ignored is set if its deploy tool was told to leave it alone.
	ignored bool
}

// Of returns the account of obj, which is empty if obj is no workload.
func (x *Index) Of(obj cluster.Object) Account {
	a := Account{
		ref: cluster.RefOf(obj), spec: cluster.SpecOf(obj), noted: cluster.WritersOf(obj),
		controller: x.state.ControllerRef(obj),
	}
	// A controller may have copied the marks from itself.
	if metav1.GetControllerOfNoCopy(obj) == nil {
		a.units = provider.UnitsOf(cluster.MarksOn(obj))
		a.ignored = provider.FluxIgnores(cluster.MarksOn(obj))
	}
	a.autoscalers = lists.Filter(x.autoscalers[a.ref], func(autoscaler cluster.PodAutoscaler) bool {
		return a.spec.Template == nil || autoscaler.ActiveAt(a.spec.Replicas) || autoscaler.PausedAt != nil
	})
	return a
}

// deployer names what applies the workload's manifest, or is "" if nothing is known to.
func (a Account) deployer() string {
	switch {
	case a.controller != report.Ref{}:
		return phrase.Short(a.controller)
	case len(a.units) > 0:
		return phrase.And(lists.Map(a.units, provider.Unit.String))
	case a.noted.Applier != nil:
		return managerWords(*a.noted.Applier)
	case a.noted.ManifestStored || a.noted.ManifestReplicas != nil:
		return "kubectl apply"
	}
	return ""
}

// byDeployer reports whether a write is the deployer's. Where no manifest was applied, a controller or a tool has
// created the workload, and only kubectl is known to be someone else.
func (a Account) byDeployer(write cluster.Write) bool {
	if a.noted.Applier != nil {
		return write.Manager == a.noted.Applier.Manager && !write.Scale
	}
	created := !provider.IsKubectl(write.Manager) || write.Manager == "kubectl-create"
	return a.deployer() != "" && created && !write.Scale
}

// managerWords names a field manager as the person who ran it would.
func managerWords(write cluster.Write) string {
	switch manager := write.Manager; {
	case manager == "kubectl-client-side-apply":
		return "kubectl apply"
	case provider.IsKubectl(manager) && write.Scale:
		return "kubectl scale"
	case provider.IsKubectl(manager) && write.ServerSide:
		return "kubectl apply --server-side"
	case provider.IsKubectl(manager):
		return strings.Replace(manager, "-", " ", 1)
	case manager == "kube-controller-manager" && write.Scale:
		return "an autoscaler"
	case manager == "":
		return "a client without a name"
	}
	return "field manager " + write.Manager
}

// Writers lists who sets the replicas and then who sets the template. Of each, the one that decides comes first.
func (a Account) Writers() []report.Writer {
	return append(a.replicasWriters(), a.templateWriters()...)
}

func (a Account) replicasWriters() []report.Writer {
	var writers []report.Writer
	for _, autoscaler := range a.autoscalers {
		writers = append(writers, report.Writer{
			Field: report.FieldReplicas, By: phrase.Short(autoscaler.Ref()), Object: new(autoscaler.Ref()), Value: Bounds(autoscaler),
		})
	}
	if !a.spec.Scalable() {
		return writers
	}
	last := a.noted.Replicas
	if len(writers) == 0 && last != nil && !a.byDeployer(*last) {
		writer := managerWriter(report.FieldReplicas, *last)
		writer.Value = strconv.Itoa(a.spec.Replicas)
		writers = append(writers, writer)
	}
	if a.deployer() != "" && (len(writers) == 0 || a.noted.ManifestReplicas != nil) {
		writer := a.deployerWriter(report.FieldReplicas)
		if a.noted.ManifestReplicas != nil {
			writer.Value = strconv.Itoa(*a.noted.ManifestReplicas)
		}
		writers = append(writers, writer)
	}
	return writers
}

func (a Account) templateWriters() []report.Writer {
	var writers []report.Writer
	if a.spec.Template != nil && a.deployer() != "" {
		writers = append(writers, a.deployerWriter(report.FieldTemplate))
	}
	for _, write := range lists.Except(a.noted.Template, a.byDeployer) {
		writers = append(writers, managerWriter(report.FieldTemplate, write))
	}
	return writers
}

func managerWriter(field report.WrittenField, write cluster.Write) report.Writer {
	return report.Writer{Field: field, By: managerWords(write), Manager: write.Manager, Time: write.Time}
}

func (a Account) deployerWriter(field report.WrittenField) report.Writer {
	writer := report.Writer{Field: field, By: a.deployer()}
	if a.noted.Applier != nil {
		writer.Manager = a.noted.Applier.Manager
		writer.Time = a.noted.Applier.Time
	}
	if a.controller != (report.Ref{}) {
		writer.Object = &a.controller
	}
	return writer
}

// Bounds words an autoscaler's range: "4 to 8".
func Bounds(autoscaler cluster.PodAutoscaler) string {
	switch {
	case autoscaler.PausedAt != nil:
		return fmt.Sprintf("paused at %d", *autoscaler.PausedAt)
	case autoscaler.ScalesToZero:
		return fmt.Sprintf("0 to %d", autoscaler.Max)
	}
	return fmt.Sprintf("%d to %d", autoscaler.Min, autoscaler.Max)
}

// Sources says where the workload gets its replicas and its template from, as the rest of a sentence that begins with
// its name. It is "" if no writer is known.
func (a Account) Sources() string {
	ofReplicas := a.replicasWriters()
	ofTemplate := lists.Map(a.templateWriters(), func(w report.Writer) string { return w.By })
	ofTemplate = lists.Distinct(ofTemplate)
	template := phrase.Few(ofTemplate)
	if len(ofReplicas) == 0 {
		return phrase.Prefixed("gets its template from ", template)
	}
	replicas := ofReplicas[0].By
	if len(a.autoscalers) > 0 {
		replicas += " (" + ofReplicas[0].Value + ")"
	} else if len(ofTemplate) == 1 && ofTemplate[0] == ofReplicas[0].By {
		return "gets its replicas and its template from " + template
	}
	return "gets its replicas from " + replicas + phrase.Prefixed(", and its template from ", template)
}

// Unknown says what cannot be told of a conflict, or is "". Helm and server-side apply store no manifest on the object,
// so once someone else has set the replicas, nothing shows whether the manifest sets them too.
func (a Account) Unknown() string {
	last := a.noted.Replicas
	if a.noted.Applier == nil || a.noted.ManifestStored || a.noted.ManifestReplicas != nil || last == nil || a.byDeployer(*last) {
		return ""
	}
	return fmt.Sprintf("whether %s also sets the replicas of %s is not recorded on the object; pass the manifest to `check -f`",
		a.deployer(), phrase.Short(a.ref))
}
