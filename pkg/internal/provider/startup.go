package provider

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// StartupTaint is one that a node has from its start, until a controller finds it fit for pods.
type StartupTaint struct {
	// Remover names that controller.
	Remover string
	// Agent is a part of the name of its DaemonSet, if it has one.
	Agent string
}

var startupTaints = map[string]StartupTaint{
	"node.cilium.io/agent-not-ready":                 {"Cilium, once its agent runs there", "cilium"},
	"cni.istio.io/not-ready":                         {"Istio, once its CNI agent runs there", "istio-cni"},
	"ebs.csi.aws.com/agent-not-ready":                {"the EBS CSI driver's node plugin", "ebs-csi"},
	"efs.csi.aws.com/agent-not-ready":                {"the EFS CSI driver's node plugin", "efs-csi"},
	"fsx.csi.aws.com/agent-not-ready":                {"the FSx CSI driver's node plugin", "fsx-csi"},
	"s3.csi.aws.com/agent-not-ready":                 {"the S3 CSI driver's node plugin", "s3-csi"},
	"disk.csi.azure.com/agent-not-ready":             {"the Azure Disk CSI driver's node plugin", "csi-azuredisk"},
	"file.csi.azure.com/agent-not-ready":             {"the Azure File CSI driver's node plugin", "csi-azurefile"},
	"node.cloudprovider.kubernetes.io/uninitialized": {"the cloud controller manager", "cloud-node-manager"},
	"node.cluster.x-k8s.io/uninitialized":            {"Cluster API's machine controller", ""},
	"karpenter.sh/unregistered":                      {"Karpenter", ""},
	corev1.TaintNodeNetworkUnavailable:               {"the network plugin or the cloud's route controller", ""},
}

// startupPrefixes are conventions for anyone's own start-up taints.
var startupPrefixes = []string{
	"startup-taint.cluster-autoscaler.kubernetes.io/", "ignore-taint.cluster-autoscaler.kubernetes.io/",
	"readiness.k8s.io/",
}

// Startup says who removes a taint of this key, if it is a start-up taint.
func Startup(key string) (taint StartupTaint, is bool) {
	taint, is = startupTaints[key]
	if is {
		return taint, true
	}
	if strings.HasSuffix(key, "/cilium-agent-not-ready") {
		return startupTaints["node.cilium.io/agent-not-ready"], true
	}
	byPrefix := slices.ContainsFunc(startupPrefixes, func(prefix string) bool { return strings.HasPrefix(key, prefix) })
	byName := key != corev1.TaintNodeNotReady &&
		(strings.HasSuffix(key, "not-ready") || strings.HasSuffix(key, "/uninitialized"))
	return StartupTaint{Remover: "the agent that it waits for"}, byPrefix || byName
}

// NetworkAgents are parts of the names of network plugins' DaemonSets.
var NetworkAgents = []string{
	"cilium", "calico-node", "flannel", "canal", "aws-node", "weave-net", "antrea-agent", "kindnet", "kube-router",
	"ovnkube-node", "kube-ovn-cni", "azure-cns", "anetd",
}

// Advertiser names what adds an extended resource to nodes, where that is no device plugin.
func Advertiser(resource corev1.ResourceName) string {
	if strings.HasPrefix(string(resource), "vpc.amazonaws.com/") && resource != "vpc.amazonaws.com/efa" {
		return "the VPC resource controller of EKS, if it is turned on,"
	}
	return ""
}
