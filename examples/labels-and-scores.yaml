# One pod asks for a label in the wrong case, and another did not get the node that it prefers.
# Try: why indexer
# Try: why indexer --node spot-1
# Try: why api
kind: Snapshot
complete: true
serverVersion: v1.37.2
time: 2026-03-04T14:00:00Z
---
apiVersion: v1
kind: List
items:
- kind: Node
  metadata: {name: fast-1, labels: {kubernetes.io/hostname: fast-1, disk: NVMe}}
  status: &size {allocatable: {cpu: "4", memory: 16Gi, pods: "110"}}
- kind: Node
  metadata: {name: plain-1, labels: {kubernetes.io/hostname: plain-1, disk: hdd}}
  status: *size
- kind: Node
  metadata: {name: spot-1, labels: {kubernetes.io/hostname: spot-1, disk: hdd, price: low}}
  spec: {taints: [{key: interruptible, effect: PreferNoSchedule}]}
  status: *size
- kind: ServiceAccount
  metadata: {name: default}
- kind: Pod
  metadata: {name: cache, creationTimestamp: "2026-03-01T08:00:00Z"}
  spec:
    nodeName: fast-1
    containers: [{name: cache, image: "example.com/cache:1", resources: {requests: {cpu: "2", memory: 8Gi}}}]
- kind: Pod
  metadata: {name: indexer, creationTimestamp: "2026-03-04T13:48:00Z"}
  spec:
    nodeSelector: {disk: nvme}
    containers: [{name: indexer, image: "example.com/indexer:1", resources: {requests: {cpu: "1", memory: 2Gi}}}]
- kind: Pod
  metadata: {name: api, creationTimestamp: "2026-03-04T09:00:00Z"}
  spec:
    nodeName: plain-1
    containers: [{name: api, image: "example.com/api:1", resources: {requests: {cpu: 500m, memory: 2Gi}}}]
    affinity:
      nodeAffinity:
        preferredDuringSchedulingIgnoredDuringExecution:
        - {weight: 100, preference: {matchExpressions: [{key: price, operator: In, values: [low]}]}}
