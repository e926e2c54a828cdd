# Two ReplicaSets have the same selector, yet each keeps its own two pods, because a pod names its
# controller. The Service cannot tell them apart, and a pod made by hand would be open to both.
# Try: who-owns pod/blue-4kx7d
# Try: who-owns rs/green
# Try: who-owns
kind: Snapshot
complete: true
serverVersion: v1.37.2
time: "2026-03-02T09:30:00Z"
---
apiVersion: v1
kind: Node
metadata:
  name: worker-1
  labels: {kubernetes.io/hostname: worker-1}
status:
  allocatable: {cpu: "4", memory: 16Gi, pods: "110"}
  conditions: [{type: Ready, status: "True"}]
---
apiVersion: v1
kind: Service
metadata: {name: gallery}
spec:
  selector: {app: gallery}
  ports: [{port: 80}]
---
apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: blue}
spec:
  replicas: 2
  selector:
    matchLabels: {app: gallery}
  template:
    metadata:
      labels: {app: gallery, colour: blue}
    spec:
      containers: [{name: gallery, image: "registry.example/gallery:2.4"}]
---
apiVersion: v1
kind: Pod
metadata:
  name: blue-4kx7d
  labels: {app: gallery, colour: blue}
  ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: blue, controller: true}]
spec:
  nodeName: worker-1
  containers: [{name: gallery, image: "registry.example/gallery:2.4"}]
---
apiVersion: v1
kind: Pod
metadata:
  name: blue-q9wzt
  labels: {app: gallery, colour: blue}
  ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: blue, controller: true}]
spec:
  nodeName: worker-1
  containers: [{name: gallery, image: "registry.example/gallery:2.4"}]
---
apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: green}
spec:
  replicas: 2
  selector:
    matchLabels: {app: gallery}
  template:
    metadata:
      labels: {app: gallery, colour: green}
    spec:
      containers: [{name: gallery, image: "registry.example/gallery:2.5"}]
---
apiVersion: v1
kind: Pod
metadata:
  name: green-7hmc2
  labels: {app: gallery, colour: green}
  ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: green, controller: true}]
spec:
  nodeName: worker-1
  containers: [{name: gallery, image: "registry.example/gallery:2.5"}]
---
apiVersion: v1
kind: Pod
metadata:
  name: green-xb5rn
  labels: {app: gallery, colour: green}
  ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: green, controller: true}]
spec:
  nodeName: worker-1
  containers: [{name: gallery, image: "registry.example/gallery:2.5"}]
