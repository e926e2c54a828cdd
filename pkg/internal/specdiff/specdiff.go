package specdiff

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// Values holds an object's fields as text, by name.
type Values map[string]string

// ChangesTo lists the fields that differ, by name.
func (v Values) ChangesTo(after Values) (changes []report.FieldChange) {
	names := lists.Distinct(slices.Collect(maps.Keys(v)), slices.Collect(maps.Keys(after)))
	slices.Sort(names)
	for _, name := range names {
		if v[name] != after[name] {
			changes = append(changes, report.FieldChange{Field: name, From: v[name], To: after[name]})
		}
	}
	return changes
}

// DigestField stands for all that is pruned from a template: commands, environment, probes, mounts and annotations.
const DigestField = "digest of other settings"

// Templates is Objects for two pod templates. It leaves out the labels that a controller generates.
func Templates(before, after corev1.PodTemplateSpec, generated ...string) []report.FieldChange {
	holderOf := func(template corev1.PodTemplateSpec) cluster.Object {
		template.Labels = maps.Clone(template.Labels)
		for _, key := range generated {
			delete(template.Labels, key)
		}
		return &appsv1.ReplicaSet{Spec: appsv1.ReplicaSetSpec{Template: template}}
	}
	return Objects(holderOf(before), holderOf(after))
}

// Objects compares two versions of an object. It puts first the containers' images and resources, which matter most.
func Objects(before, after cluster.Object) []report.FieldChange {
	had, hadOthers := fieldsOf(before)
	has, hasOthers := fieldsOf(after)
	return append(had.ChangesTo(has), hadOthers.ChangesTo(hasOthers)...)
}

// fieldsOf lists what obj asks for. Of a pod that is only its labels and resources: the rest is set for it.
func fieldsOf(obj cluster.Object) (ofContainers, others Values) {
	fields := unstructured(obj)
	for _, other := range []string{"apiVersion", "kind", "metadata", "status"} {
		delete(fields, other)
	}
	if spec, found := fields["spec"].(map[string]any); found {
		fields = spec
	}
	byPath := Values{}
	if cluster.KindOf(obj) == cluster.Pod {
		fields = map[string]any{"containers": fields["containers"]}
		byPath["labels"] = labels.Set(obj.GetLabels()).String()
	}
	byPath.add("", fields)
	ofContainers = Values{}
	others = Values{}
	for path, value := range byPath {
		part := others
		if imageOrResource.MatchString(path) {
			part = ofContainers
		}
		for _, short := range shortNames {
			path = short.path.ReplaceAllString(path, short.name)
		}
		part[path] = value
	}
	return ofContainers, others
}

var imageOrResource = regexp.MustCompile(`(containers|initContainers)\[.*]\.(image$|resources\.)`)

// shortNames say paths as people do, one after the other.
var shortNames = []struct {
	path *regexp.Regexp
	name string
}{
	{regexp.MustCompile(`^(jobTemplate\.spec\.)?template\.spec\.`), ""},
	{regexp.MustCompile(`^.*annotations\.` + regexp.QuoteMeta(cluster.DigestAnnotation)), DigestField},
	{regexp.MustCompile(`^.*annotations\.kubectl.kubernetes.io/restartedAt`), "restartedAt"},
	{regexp.MustCompile(`^(?:containers|initContainers)\[(.*)]\.resources\.(request|limit)s\.(.*)`), "$3 $2 of $1"},
	{regexp.MustCompile(`^(?:containers|initContainers)\[(.*)]\.image$`), "image of $1"},
	{regexp.MustCompile(`requiredDuringSchedulingIgnoredDuringExecution`), "required"},
	{regexp.MustCompile(`preferredDuringSchedulingIgnoredDuringExecution`), "preferred"},
	{regexp.MustCompile(`^affinity\.`), ""},
	{regexp.MustCompile(`^topologySpreadConstraints\[(?:(?:topology\.)?kubernetes\.io/)?(.*)]\.`), "$1 spread "},
}

// add flattens decoded JSON. An item of a list goes by its name or key, so that one more does not shift the others.
func (v Values) add(path string, value any) {
	switch value := value.(type) {
	case nil:
	case map[string]any:
		for key, field := range value {
			v.add(strings.TrimPrefix(path+"."+key, "."), field)
		}
	case []any:
		v.addList(path, value)
	default:
		v[path] = fmt.Sprint(value)
	}
}

func (v Values) addList(path string, items []any) {
	seen := map[string]bool{}
	for i, item := range items {
		fields, isObject := item.(map[string]any)
		if !isObject {
			text, _ := json.Marshal(items) // it was JSON
			v[path] = string(text)
			return
		}
		name := fmt.Sprint(i)
		for _, key := range []string{"name", "key", "topologyKey"} {
			if text, named := fields[key].(string); named && text != "" && !seen[text] {
				name = text
				seen[text] = true
				if len(fields) > 1 {
					delete(fields, key)
				}
				break
			}
		}
		v.add(path+"["+name+"]", fields)
	}
}
