# Every pod is ready, and yet: the catalogue could not replace the pods of a lost zone, and both pods of
# the login service share a node.
# Try: spread
# Try: spread svc/catalogue
# Try: spread svc/login
# Try: spread svc/catalogue --without topology.kubernetes.io/zone=north
kind: Snapshot
complete: true
time: 2026-03-02T10:00:00Z
---
apiVersion: v1
kind: List
items:
- kind: Node
  metadata: {name: north-1, labels: {kubernetes.io/hostname: north-1, topology.kubernetes.io/zone: north}}
  status: &size {allocatable: {cpu: "4", memory: 16Gi, pods: "110"}}
- kind: Node
  metadata: {name: north-2, labels: {kubernetes.io/hostname: north-2, topology.kubernetes.io/zone: north}}
  status: *size
- kind: Node
  metadata: {name: south-1, labels: {kubernetes.io/hostname: south-1, topology.kubernetes.io/zone: south}}
  status: *size
- kind: Node
  metadata: {name: west-1, labels: {kubernetes.io/hostname: west-1, topology.kubernetes.io/zone: west}}
  status: *size
- kind: ServiceAccount
  metadata: {name: default}

# The constraint goes on counting a zone whose nodes are down, with no pods.
- kind: Service
  metadata: {name: catalogue}
  spec: {selector: {app: catalogue}, ports: [{port: 80}]}
- kind: Deployment
  metadata: {name: catalogue}
  spec:
    replicas: 6
    selector: {matchLabels: {app: catalogue}}
    template:
      metadata: {labels: {app: catalogue}}
      spec: &catalogue
        containers: [{name: catalogue, image: example.com/catalogue:1, resources: {requests: {cpu: 500m}}}]
        topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: topology.kubernetes.io/zone
          whenUnsatisfiable: DoNotSchedule
          labelSelector: {matchLabels: {app: catalogue}}
- kind: ReplicaSet
  metadata:
    name: catalogue-7c9f5
    labels: &catalogue-labels {app: catalogue, pod-template-hash: 7c9f5}
    ownerReferences: [{kind: Deployment, name: catalogue, controller: true}]
  spec:
    replicas: 6
    selector: {matchLabels: *catalogue-labels}
    template: {metadata: {labels: *catalogue-labels}, spec: *catalogue}
- kind: Pod
  metadata:
    name: catalogue-7c9f5-2bq8x
    <<: &catalogue-pod
      labels: *catalogue-labels
      ownerReferences: [{kind: ReplicaSet, name: catalogue-7c9f5, controller: true}]
  spec: {nodeName: north-1, <<: *catalogue}
- {kind: Pod, metadata: {name: catalogue-7c9f5-5tz4n, <<: *catalogue-pod}, spec: {nodeName: north-2, <<: *catalogue}}
- {kind: Pod, metadata: {name: catalogue-7c9f5-8kd7w, <<: *catalogue-pod}, spec: {nodeName: south-1, <<: *catalogue}}
- {kind: Pod, metadata: {name: catalogue-7c9f5-g6rjm, <<: *catalogue-pod}, spec: {nodeName: south-1, <<: *catalogue}}
- {kind: Pod, metadata: {name: catalogue-7c9f5-mv9c2, <<: *catalogue-pod}, spec: {nodeName: west-1, <<: *catalogue}}
- {kind: Pod, metadata: {name: catalogue-7c9f5-w4hps, <<: *catalogue-pod}, spec: {nodeName: west-1, <<: *catalogue}}
- kind: PodDisruptionBudget
  metadata: {name: catalogue}
  spec: {maxUnavailable: 1, selector: {matchLabels: {app: catalogue}}}
  status: {expectedPods: 6, currentHealthy: 6, desiredHealthy: 5, disruptionsAllowed: 1}

# These started when the cluster had one node, and nothing has moved them since.
- kind: Service
  metadata: {name: login}
  spec: {selector: {app: login}, ports: [{port: 80}]}
- kind: Deployment
  metadata: {name: login}
  spec:
    replicas: 2
    selector: {matchLabels: {app: login}}
    template:
      metadata: {labels: {app: login}}
      spec: &login
        containers: [{name: login, image: example.com/login:1, resources: {requests: {cpu: 250m}}}]
- kind: ReplicaSet
  metadata:
    name: login-58b6d
    labels: &login-labels {app: login, pod-template-hash: 58b6d}
    ownerReferences: [{kind: Deployment, name: login, controller: true}]
  spec:
    replicas: 2
    selector: {matchLabels: *login-labels}
    template: {metadata: {labels: *login-labels}, spec: *login}
- kind: Pod
  metadata:
    name: login-58b6d-f2xkl
    <<: &login-pod
      labels: *login-labels
      ownerReferences: [{kind: ReplicaSet, name: login-58b6d, controller: true}]
  spec: {nodeName: north-1, <<: *login}
- {kind: Pod, metadata: {name: login-58b6d-q7nvz, <<: *login-pod}, spec: {nodeName: north-1, <<: *login}}

# Nothing is wrong with these.
- kind: Service
  metadata: {name: thumbnails}
  spec: {selector: {app: thumbnails}, ports: [{port: 80}]}
- kind: Deployment
  metadata: {name: thumbnails}
  spec:
    replicas: 3
    selector: {matchLabels: {app: thumbnails}}
    template:
      metadata: {labels: {app: thumbnails}}
      spec: &thumbnails
        containers: [{name: thumbnails, image: example.com/thumbnails:1, resources: {requests: {cpu: 250m}}}]
- kind: ReplicaSet
  metadata:
    name: thumbnails-d94c7
    labels: &thumbnails-labels {app: thumbnails, pod-template-hash: d94c7}
    ownerReferences: [{kind: Deployment, name: thumbnails, controller: true}]
  spec:
    replicas: 3
    selector: {matchLabels: *thumbnails-labels}
    template: {metadata: {labels: *thumbnails-labels}, spec: *thumbnails}
- kind: Pod
  metadata:
    name: thumbnails-d94c7-4jw8t
    <<: &thumbnails-pod
      labels: *thumbnails-labels
      ownerReferences: [{kind: ReplicaSet, name: thumbnails-d94c7, controller: true}]
  spec: {nodeName: north-2, <<: *thumbnails}
- {kind: Pod, metadata: {name: thumbnails-d94c7-9pzr6, <<: *thumbnails-pod}, spec: {nodeName: south-1, <<: *thumbnails}}
- {kind: Pod, metadata: {name: thumbnails-d94c7-c5xbn, <<: *thumbnails-pod}, spec: {nodeName: west-1, <<: *thumbnails}}
