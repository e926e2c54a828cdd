# The least that gives full answers. Only --watch and --wait use the verb watch.
# To follow owners that are custom resources, add get and list on those too.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kubectl-placement
rules:
# Room, owners and selectors. The pods of every namespace take room.
- apiGroups: [""]
  resources: [nodes, pods, services, replicationcontrollers]
  verbs: [get, list, watch]
- apiGroups: [apps]
  resources: [deployments, replicasets, statefulsets, daemonsets]
  verbs: [get, list, watch]
- apiGroups: [batch]
  resources: [jobs, cronjobs]
  verbs: [get, list, watch]
# Rules that select namespaces, volumes, whether a pod would be admitted, and what the cluster has said.
- apiGroups: [""]
  resources: [namespaces, persistentvolumes, persistentvolumeclaims, limitranges, resourcequotas, serviceaccounts, events]
  verbs: [list, watch]
# Ready endpoints.
- apiGroups: [discovery.k8s.io]
  resources: [endpointslices]
  verbs: [list, watch]
# Evictions and preemption.
- apiGroups: [policy]
  resources: [poddisruptionbudgets]
  verbs: [list, watch]
# Which traffic reaches a Service.
- apiGroups: [networking.k8s.io]
  resources: [networkpolicies, ingresses]
  verbs: [list, watch]
# Who sets replicas, and up to how many.
- apiGroups: [autoscaling]
  resources: [horizontalpodautoscalers]
  verbs: [list, watch]
# The scheduler's filters for volumes and devices.
- apiGroups: [storage.k8s.io]
  resources: [storageclasses, csinodes, csidrivers, csistoragecapacities, volumeattachments]
  verbs: [list, watch]
- apiGroups: [resource.k8s.io]
  resources: [deviceclasses, devicetaintrules, resourceslices, resourceclaims, resourceclaimtemplates]
  verbs: [list, watch]
# The priority and the overhead that admission gives a new pod.
- apiGroups: [scheduling.k8s.io]
  resources: [priorityclasses]
  verbs: [list, watch]
- apiGroups: [node.k8s.io]
  resources: [runtimeclasses]
  verbs: [list, watch]
# Whether a scheduler is running. Only the leases of kube-system are read.
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [list, watch]
# Which webhook refuses a controller's pods. URLs and certificates are dropped.
- apiGroups: [admissionregistration.k8s.io]
  resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
  verbs: [list, watch]
# The rest matter only where the cluster has them: node autoscalers, other workloads, use beside requests, what is
# scraped, queues, gangs and routes.
- apiGroups: [""]
  resources: [configmaps]
  resourceNames: [cluster-autoscaler-status]
  verbs: [get]
- apiGroups: [argoproj.io]
  resources: [rollouts]
  verbs: [list, watch]
- apiGroups: [metrics.k8s.io]
  resources: [pods]
  verbs: [get, list]
- apiGroups: [keda.sh]
  resources: [scaledobjects]
  verbs: [list, watch]
- apiGroups: [monitoring.coreos.com]
  resources: [servicemonitors, podmonitors]
  verbs: [list]
- apiGroups: [kueue.x-k8s.io]
  resources: [workloads, localqueues, clusterqueues, cohorts, resourceflavors]
  verbs: [list, watch]
- apiGroups: [scheduling.k8s.io, scheduling.volcano.sh, scheduling.run.ai, scheduling.x-k8s.io]
  resources: [podgroups]
  verbs: [list, watch]
- apiGroups: [gateway.networking.k8s.io]
  resources: [httproutes, grpcroutes]
  verbs: [list, watch]
- apiGroups: [karpenter.sh]
  resources: [nodepools, nodeclaims]
  verbs: [list, watch]
- apiGroups: [karpenter.k8s.aws, eks.amazonaws.com, karpenter.azure.com, karpenter.kwok.sh]
  resources: [ec2nodeclasses, nodeclasses, aksnodeclasses, kwoknodeclasses]
  verbs: [list, watch]
