# Must the Service come first? Both Services here came after their pods. The Deployment was spread all
# the same, the bare pods were not, and neither has the Service's environment variables.
# Try: spread svc/quotes
# Try: spread svc/cache
kind: Snapshot
complete: true
time: 2026-03-02T10:00:00Z
---
apiVersion: v1
kind: List
items:
- kind: Node
  metadata: {name: east-1, labels: {kubernetes.io/hostname: east-1, topology.kubernetes.io/zone: east}}
  status: &size {allocatable: {cpu: "4", memory: 16Gi, pods: "110"}}
- kind: Node
  metadata: {name: west-1, labels: {kubernetes.io/hostname: west-1, topology.kubernetes.io/zone: west}}
  status: *size
- kind: ServiceAccount
  metadata: {name: default}

# 09:00. A Deployment, whose ReplicaSet gives the scheduler a selector to spread by.
- kind: Deployment
  metadata: {name: quotes}
  spec:
    replicas: 2
    selector: {matchLabels: {app: quotes}}
    template:
      metadata: {labels: {app: quotes}}
      spec: {containers: &quotes [{name: quotes, image: example.com/quotes:3}]}
- kind: ReplicaSet
  metadata:
    name: quotes-6d4b9
    labels: &revision {app: quotes, pod-template-hash: 6d4b9}
    ownerReferences: [{kind: Deployment, name: quotes, controller: true}]
  spec:
    replicas: 2
    selector: {matchLabels: *revision}
    template: {metadata: {labels: *revision}, spec: {containers: *quotes}}
- kind: Pod
  metadata:
    name: quotes-6d4b9-h7wq2
    <<: &replica
      labels: *revision
      creationTimestamp: 2026-03-02T09:00:00Z
      ownerReferences: [{kind: ReplicaSet, name: quotes-6d4b9, controller: true}]
  spec: {nodeName: east-1, containers: *quotes}
  status: &started {containerStatuses: [{name: quotes, state: {running: {startedAt: 2026-03-02T09:00:04Z}}}]}
- kind: Pod
  metadata: {name: quotes-6d4b9-x2mkc, <<: *replica}
  spec: {nodeName: west-1, containers: *quotes}
  status: *started

# 09:05. Two bare pods, which nothing ties together yet.
- kind: Pod
  metadata: {name: cache-1, labels: {app: cache}, creationTimestamp: 2026-03-02T09:05:00Z}
  spec: &cache {nodeName: east-1, containers: [{name: cache, image: example.com/cache:7}]}
  status: &cached {containerStatuses: [{name: cache, state: {running: {startedAt: 2026-03-02T09:05:03Z}}}]}
- kind: Pod
  metadata: {name: cache-2, labels: {app: cache}, creationTimestamp: 2026-03-02T09:05:00Z}
  spec: *cache
  status: *cached

# 09:30. The Services.
- kind: Service
  metadata: {name: quotes, creationTimestamp: 2026-03-02T09:30:00Z}
  spec: {clusterIP: 10.96.0.21, selector: {app: quotes}, ports: [{port: 80}]}
- kind: Service
  metadata: {name: cache, creationTimestamp: 2026-03-02T09:30:00Z}
  spec: {clusterIP: 10.96.0.22, selector: {app: cache}, ports: [{port: 6379}]}
