package cmd

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// complete does for every report what no analysis should have to repeat.
func complete(r *report.Report, state *cluster.State, ignore []string) {
	r.APIVersion, r.Kind = report.APIVersion, report.Kind
	r.Findings = slices.DeleteFunc(r.Findings, func(f report.Finding) bool { return slices.Contains(ignore, string(f.Code)) })
	slices.SortStableFunc(r.Findings, func(a, b report.Finding) int { return b.Severity.Compare(a.Severity) })
	for i := range r.Findings {
		for _, object := range r.Findings[i].Objects {
			r.Findings[i].Source = cmp.Or(r.Findings[i].Source, state.Sources[object])
		}
	}
	r.Gaps = lists.Distinct(r.Gaps)
}

// printable is a report as cli-runtime's printers take it.
type printable struct{ *report.Report }

// DeepCopyObject shares the report, which printers only read.
func (p printable) DeepCopyObject() runtime.Object { return p }

// publish gives r its printed form: empty lists are [], and only an ambiguous kind keeps its group.
func publish(r *report.Report) printable {
	var refs []*report.Ref
	walk(reflect.ValueOf(r), func(ref *report.Ref) { refs = append(refs, ref) })

	shipped := sets.New[schema.GroupKind]()
	groups := map[string]sets.Set[string]{}
	note := func(kind schema.GroupKind) {
		if groups[kind.Kind] == nil {
			groups[kind.Kind] = sets.New[string]()
		}
		groups[kind.Kind].Insert(kind.Group)
	}
	for gvk := range scheme.Scheme.AllKnownTypes() {
		shipped.Insert(gvk.GroupKind())
		note(gvk.GroupKind())
	}
	for _, ref := range refs {
		note(cluster.GroupKind(*ref))
	}
	for _, ref := range refs {
		if shipped.Has(cluster.GroupKind(*ref)) || groups[ref.Kind].Len() == 1 {
			ref.Group = ""
		}
	}
	return printable{r}
}

// walk visits each Ref under value, and makes each list that is always printed non-nil.
func walk(value reflect.Value, visit func(*report.Ref)) {
	switch value.Kind() {
	case reflect.Pointer:
		walk(value.Elem(), visit)
	case reflect.Slice:
		for i := range value.Len() {
			walk(value.Index(i), visit)
		}
	case reflect.Struct:
		if ref, isRef := reflect.TypeAssert[*report.Ref](value.Addr()); isRef {
			visit(ref)
			return
		}
		for field, part := range value.Fields() {
			if !field.IsExported() {
				continue
			}
			if part.Kind() == reflect.Slice && part.IsNil() && !strings.Contains(field.Tag.Get("json"), ",omit") {
				part.Set(reflect.MakeSlice(part.Type(), 0, 0))
			}
			walk(part, visit)
		}
	default:
	}
}
