package whatif

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/workload"
)

// schedulingQueue holds the waiting pods, and knows where asking the scheduler again would be in vain.
type schedulingQueue struct {
	// pods is nil until the store is opened.
	pods map[types.UID]*queuedPod
	// events lists what may have made room, and unschedulable what each kind of pod that found none can make of it.
	events        []clusterEvent
	unschedulable map[Likeness]unschedulable
	// chance is set only in a replay.
	chance *rand.Rand
}

// queuedPod is a pod that waits for the scheduler.
type queuedPod struct {
	pod *corev1.Pod
	// original is set for a pod that waits, as it is, in the origin too.
	original bool
	// early is set for a DaemonSet's pod on a new node, which gets there before the node is ready for others.
	early bool
	// serial orders the pods that were made in the same second.
	serial int
	// In a replay, lot orders the pods of one priority, and a late pod is made only after the others were placed.
	lot      int
	late     bool
	likeness func() Likeness
}

// clusterEvent is a change to a node, or to a pod on it.
type clusterEvent struct {
	node string
	pod  *corev1.Pod
	// freed is set when the pod gave up its room.
	freed bool
	// repels is set when the pod has a required anti-affinity. Every waiting pod looks for that in every event.
	repels bool
}

// wildcardEvent is a change that may matter to every pod.
var wildcardEvent clusterEvent

// unschedulable says that no node took some kind of pod, and which may have opened to it since.
type unschedulable struct {
	// seen is how many of the events have been taken into account.
	seen int
	open []string
	// manyOpen is set in the place of a list so long that to keep it up to date would cost more than it saves.
	manyOpen bool
}

// maxForkedEvents is the number past which a fork starts afresh rather than copy them.
const maxForkedEvents = 4096

func (q *schedulingQueue) fork() schedulingQueue {
	if len(q.events) > maxForkedEvents {
		return schedulingQueue{maps.Clone(q.pods), []clusterEvent{wildcardEvent}, map[Likeness]unschedulable{}, q.chance}
	}
	return schedulingQueue{maps.Clone(q.pods), slices.Clip(q.events), writable(q.unschedulable), q.chance}
}

func (q *schedulingQueue) record(event clusterEvent) {
	event.repels = event.pod != nil && len(cluster.RequiredPodAntiAffinity(&event.pod.Spec)) > 0
	q.events = append(q.events, event)
}

func (q *schedulingQueue) podChanged(old, pod *corev1.Pod, serial int) {
	if old != nil {
		delete(q.pods, old.UID)
		if node := cmp.Or(old.Spec.NodeName, old.Status.NominatedNodeName); node != "" {
			q.record(clusterEvent{node: node, pod: old, freed: pod == nil || old.Spec.NodeName == ""})
		}
	}
	if pod != nil && cluster.Waiting(pod) {
		entry := &queuedPod{pod: pod, likeness: lazyLikeness(pod), serial: serial}
		q.pods[pod.UID] = entry
		if q.chance != nil {
			entry.lot = q.chance.Int()
			entry.late = q.chance.IntN(3) == 0
		}
	} else if pod != nil && pod.DeletionTimestamp == nil {
		q.record(clusterEvent{node: pod.Spec.NodeName, pod: pod})
	}
}

func (q *schedulingQueue) addUnschedulable(entry *queuedPod) {
	q.unschedulable[entry.likeness()] = unschedulable{seen: len(q.events)}
}

// maxEventsWeighed is the number past which it is quicker to ask the scheduler than to look at each.
const maxEventsWeighed = 1000

// worthTrying returns the only nodes that may take a pod like one that was refused. If it was not,
// or too much has happened since, it reports that any node may.
func (q *schedulingQueue) worthTrying(
	ctx context.Context, entry *queuedPod, start *origin, hints queueingHints,
) (nodes []string, anywhere bool, err error) {
	if len(q.unschedulable) == 0 && !entry.original {
		return nil, true, nil
	}
	kind := entry.likeness()
	known, refused := q.unschedulable[kind]
	if known.manyOpen {
		return nil, true, nil
	}
	events := q.events[known.seen:]
	if !refused && !entry.original || len(events) > maxEventsWeighed || hints.mayHelpAnywhere(events, entry.pod) {
		delete(q.unschedulable, kind)
		return nil, true, nil
	}
	if !refused {
		if refused, err := start.refuses(ctx, hints.scheduler, entry); err != nil || !refused {
			return nil, true, err
		}
	}
	nodes = hints.openAfter(events, known.open, entry.pod)
	if len(nodes) > scheduling.SearchedWhole {
		q.unschedulable[kind] = unschedulable{manyOpen: true}
		return nil, true, nil
	}
	q.unschedulable[kind] = unschedulable{seen: len(q.events), open: nodes}
	return nodes, false, nil
}

// compareQueued is the scheduler's order: by priority, then by arrival.
func compareQueued(a, b *queuedPod) int {
	return cmp.Or(lists.TrueFirst(a.early, b.early), lists.TrueFirst(b.late, a.late),
		cmp.Compare(scheduling.Priority(b.pod), scheduling.Priority(a.pod)), cmp.Compare(a.lot, b.lot),
		a.pod.CreationTimestamp.Compare(b.pod.CreationTimestamp.Time), cmp.Compare(a.serial, b.serial),
		compareNames(a.pod, b.pod))
}

// Likeness is equal for pods that the scheduler cannot tell apart.
type Likeness [sha256.Size]byte

// LikenessOf leaves out the pod's name, but not the claims that are named after it.
func LikenessOf(pod *corev1.Pod) Likeness {
	essence := corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Labels: workload.SharedLabels(pod), UID: controllerKey(pod)},
		Spec:       pod.Spec, Status: corev1.PodStatus{NominatedNodeName: pod.Status.NominatedNodeName},
	}
	encoded, _ := essence.Marshal() // it cannot fail, and sorts its maps
	return sha256.Sum256(fmt.Append(encoded, scheduling.ClaimNames(pod), scheduling.DeviceClaimNames(pod)))
}

func lazyLikeness(pod *corev1.Pod) func() Likeness {
	return sync.OnceValue(func() Likeness { return LikenessOf(pod) })
}
