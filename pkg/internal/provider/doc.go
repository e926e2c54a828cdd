// Package provider says what clouds, autoscalers and deploy tools mean by their labels, taints, annotations
// and events.
//
// A pool is a set of nodes that one autoscaler or cloud makes alike. A mark is a label or an annotation by which a
// tool claims an object or is told to leave it alone.
//
// AWS's and Azure's labels, the termination taints and the name of GKE's scheduler were checked against documents or
// source. The other marks were not, nor were the default disks of EKS Auto Mode and Azure, Azure's share of memory, or
// how GKE shortens names.
package provider
