package provider

import "strings"

// Finalizer is what is known of one.
type Finalizer struct {
	// Protects is a clause on what its controller does before the object may go.
	Protects string
	// Skipping is a clause on what comes of removing it by hand. It is "" where that is never the way out.
	Skipping string
}

// The finalizers of Kubernetes that wait for other objects.
const (
	ClaimProtection  = "kubernetes.io/pvc-protection"
	VolumeProtection = "kubernetes.io/pv-protection"
)

const leavesDisk = "the disk may stay in the storage system, with its data and its cost"

// finalizers goes by name, or by the start of a name where that ends in a slash.
var finalizers = map[string]Finalizer{
	"foregroundDeletion": {Protects: "keeps it until its dependents have gone"},
	"orphan":             {Protects: "keeps it until the garbage collector has released its dependents"},
	"kubernetes":         {Protects: "keeps the namespace until it is empty"},
	ClaimProtection:      {Protects: "keeps the claim and its data while a pod uses it"},
	VolumeProtection:     {Protects: "keeps the volume while a claim is bound to it"},

	"customresourcecleanup.apiextensions.k8s.io": {Protects: "keeps the definition until every object of its kind has gone"},
	"resource.kubernetes.io/delete-protection":   {Protects: "keeps the claim while its devices are allocated"},

	"batch.kubernetes.io/job-tracking": {
		"keeps the pod until its Job has counted it", "the Job may miscount its pods"},
	"service.kubernetes.io/load-balancer-cleanup": {
		"deletes the cloud's load balancer first", "the load balancer may stay in the cloud, with its address and its cost"},
	"service.k8s.aws/resources": {
		"deletes the AWS load balancer first", "the load balancer may stay in AWS, with its address and its cost"},
	"ingress.k8s.aws/resources": {
		"deletes the AWS load balancer first", "the load balancer may stay in AWS, with its address and its cost"},
	"kubernetes.io/pv-controller":                {"deletes the disk first", leavesDisk},
	"external-provisioner.volume.kubernetes.io/": {"waits for the CSI driver to delete the disk", leavesDisk},
	"external-attacher/":                         {"waits for the CSI driver to detach the disk", "the disk may stay attached to its node"},
	"snapshot.storage.kubernetes.io/":            {"keeps it while a volume snapshot needs it", "a snapshot may be incomplete, or stay in the storage system"},
	"karpenter.sh/termination":                   {"drains the node and terminates its machine first", "the machine may keep running in the cloud"},
	"resources-finalizer.argocd.argoproj.io":     {"deletes the application's objects first", "those objects stay in the cluster"},
	"resources-finalizer.argocd.argoproj.io/":    {"deletes the application's objects first", "those objects stay in the cluster"},
	"finalizers.fluxcd.io":                       {"waits for Flux to remove the objects that it created from this one", "the objects that Flux created stay"},
	"finalizer.keda.sh":                          {"lets KEDA stop scaling its target first", "the target keeps the replicas that it has now"},
	"finalizer.managedresource.crossplane.io":    {"deletes the resource outside the cluster first", "that resource stays, with its data and its cost"},
}

// FinalizerNamed reports false for a finalizer of which nothing is known.
func FinalizerNamed(name string) (Finalizer, bool) {
	if finalizer, known := finalizers[name]; known {
		return finalizer, true
	}
	domain, _, _ := strings.Cut(name, "/")
	finalizer, known := finalizers[domain+"/"]
	return finalizer, known
}
