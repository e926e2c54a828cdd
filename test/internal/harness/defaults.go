package harness

import (
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/kubernetes/scheme"
)

// object is a Kubernetes object, or a part of one, as JSON decodes it.
type object = map[string]any

func expandMetadata(content object) {
	for _, field := range []string{"name", "namespace", "labels", "annotations"} {
		if value, found := content[field]; found {
			at(content, "metadata")[field] = value
			delete(content, field)
		}
	}
}

// fillIn adds what Create lets a test leave out.
func fillIn(wanted *unstructured.Unstructured) {
	if !scheme.Scheme.Recognizes(wanted.GroupVersionKind()) {
		return
	}
	content := wanted.Object
	switch wanted.GetKind() {
	case "Node":
		fillInNode(content, wanted.GetName())
	case "Pod":
		fillInContainers(at(content, "spec"))
	case "Deployment", "ReplicaSet", "StatefulSet", "DaemonSet":
		fillInSelector(at(content, "spec"), wanted.GetName())
		fillInContainers(at(content, "spec", "template", "spec"))
	case "ReplicationController":
		fillInContainers(at(content, "spec", "template", "spec"))
	case "Job":
		fillInJob(at(content, "spec"))
	case "CronJob":
		fillInJob(at(content, "spec", "jobTemplate", "spec"))
	}
}

func fillInNode(node object, name string) {
	orElse(at(node, "metadata", "labels"), object{corev1.LabelHostname: name, corev1.LabelOSStable: "linux"})
	allocatable := at(node, "status", "allocatable")
	orElse(allocatable, object{"cpu": "4", "memory": "8Gi", "pods": "110"})
	ready := object{"type": "Ready", "status": "True", "lastTransitionTime": time.Now().UTC().Format(time.RFC3339)}
	orElse(at(node, "status"), object{"capacity": allocatable, "conditions": []any{ready}})
}

func fillInSelector(spec object, name string) {
	labels := object{"app": name}
	if selected, found, _ := unstructured.NestedMap(spec, "selector", "matchLabels"); found {
		labels = selected
	}
	template := at(spec, "template", "metadata")
	orElse(template, object{"labels": labels})
	orElse(spec, object{"selector": object{"matchLabels": template["labels"]}})
}

func fillInJob(spec object) {
	pod := at(spec, "template", "spec")
	orElse(pod, object{"restartPolicy": "Never"})
	fillInContainers(pod)
}

func fillInContainers(spec object) {
	orElse(spec, object{"containers": []any{object{}}})
	for field, prefix := range map[string]string{"containers": "main", "initContainers": "init"} {
		containers, _ := spec[field].([]any)
		for i, container := range containers {
			orElse(container.(object), object{"name": fmt.Sprint(prefix, i), "image": "registry.example/app:1"})
		}
	}
}

// at returns the part of parent at path, which it makes if need be.
func at(parent object, path ...string) object {
	for _, field := range path {
		orElse(parent, object{field: object{}})
		parent = parent[field].(object)
	}
	return parent
}

func orElse(fields, defaults object) {
	for field, value := range defaults {
		if fields[field] == nil || fields[field] == "" {
			fields[field] = value
		}
	}
}
