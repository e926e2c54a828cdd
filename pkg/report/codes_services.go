package report

// The codes about Services and routes.
const (
	// NoReadyEndpoints means that a Service leads nowhere: none of its pods is ready, or its selector or a named
	// `targetPort` misses them. A Service that is empty on purpose does not count.
	// Severity: a warning if only a port for an exporter leads nowhere.
	// Remedy: run `why` on the pods' workload.
	// See docs/why.md#services.
	NoReadyEndpoints Code = "NoReadyEndpoints"

	// BackendMissing means that an Ingress, HTTPRoute or GRPCRoute sends traffic to a Service or a TCP port that does
	// not exist.
	// Severity: a warning for a new route to a Service that is not there yet, or one that an operator may make.
	// Remedy: keep the port, or change the backend with it.
	BackendMissing Code = "BackendMissing"

	// NoAddress means that a target Ingress is over 5 minutes old and has no address, so perhaps no controller serves it.
	// Remedy: correct its class, or see to its controller.
	NoAddress Code = "NoAddress"

	// RouteRefused means that the status of a target HTTPRoute or GRPCRoute says that a gateway refuses it, or one of
	// its backends.
	// Severity: a warning if another of its gateways serves it.
	// Remedy: have the listener allow it, or add a ReferenceGrant.
	RouteRefused Code = "RouteRefused"

	// UndeclaredTargetPort means that a Service sends traffic to a port number that its pods do not declare, though
	// they declare others.
	// Remedy: correct the `targetPort`, or declare the port.
	UndeclaredTargetPort Code = "UndeclaredTargetPort"

	// ScaledToZero means that a target Service has no pods, and all its workloads want none.
	// Remedy: scale one up, or see to its autoscaler.
	ScaledToZero Code = "ScaledToZero"

	// NoExternalAddress means that a target Service is a LoadBalancer, and has no address 5 minutes after it was
	// created.
	// Remedy: see its events, or install what makes load balancers.
	NoExternalAddress Code = "NoExternalAddress"

	// TrafficRestricted means that network policies select the pods of a target Service. It says whom each admits.
	// Severity: a warning if a port is open to no pod.
	// Remedy: add a policy for its clients.
	TrafficRestricted Code = "TrafficRestricted"

	// LocalTrafficGap means that a traffic policy is `Local`, and a node that is up and could have clients has no
	// ready endpoint.
	// Severity: info for a LoadBalancer's external traffic.
	// Remedy: run a pod on every node, tolerating its taints, or set the policy to `Cluster`.
	LocalTrafficGap Code = "LocalTrafficGap"

	// TrafficImbalance means that hints or a `Local` policy give some pod at least twice its share of a Service's
	// traffic. Not for pods that are tied to their nodes.
	// Severity: info if no remedy is proven.
	// Remedy: the first that is proven: the moves, a constraint, or no local routing.
	// See docs/spread.md#traffic.
	TrafficImbalance Code = "TrafficImbalance"

	// TopologyHintsOff means that a Service asks for topology-aware routing, and gets none.
	// Severity: info for a headless Service, a `Local` policy or a cluster with one zone.
	// Remedy: use `trafficDistribution`, run more pods, or label the nodes.
	TopologyHintsOff Code = "TopologyHintsOff"

	// ServiceAfterPods means that a container started before its Service existed, and so lacks the variable
	// `NAME_SERVICE_HOST`.
	// Remedy: use DNS, restart the pods, or put the Service first.
	ServiceAfterPods Code = "ServiceAfterPods"
)
