package live

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/source"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/source/wire"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

const (
	// watchLength is when the server ends a watch. One that outlasts it has lost its connection.
	watchLength = 5 * time.Minute
	// pollInterval is for what may be read but not watched.
	pollInterval             = 30 * time.Second
	firstRetry, slowestRetry = 250 * time.Millisecond, 8 * time.Second
	// podsSharing is how many pods share their parts before the decoder, which forgets nothing, is replaced.
	podsSharing = 1000
)

// listing is a list that was read, and the resourceVersion that it was of.
type listing struct {
	of                           source.Resource
	namespace, selector, version string
}

// newWatchClient has no limit on silence, since a watch of a quiet cluster is silent.
func newWatchClient(config *rest.Config) (*client, error) {
	config = rest.CopyConfig(config)
	config.QPS = -1
	config.Timeout = 0
	config.NegotiatedSerializer = scheme.Codecs.WithoutConversion()
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return guard{next: next} })
	restClient, err := rest.UnversionedRESTClientFor(config)
	return &client{rest: restClient}, err
}

// stream keeps the objects of one list up to date in a reading.
type stream struct {
	listing
	watches *client
	reading *reading
	notify  func()
	pods    *wire.PodDecoder
	shared  int

	// trouble says why the objects are stale, and polled why they are late. The reading's mutex guards them.
	trouble      string
	troubleSince time.Time
	polled       report.Gap
	// withdrawn is set while the trouble is that the kind is no longer served, or may no longer be read.
	withdrawn bool
}

func (s *stream) run(ctx context.Context) {
	for delay := firstRetry; ; delay = min(2*delay, slowestRetry) {
		began := time.Now()
		err := s.watch(ctx)
		if time.Since(began) > slowestRetry {
			delay = firstRetry
		}
		switch {
		case apierrors.IsForbidden(err):
			s.update(func() {
				s.trouble = ""
				s.polled = report.Gap{Subject: s.of.Plural, Message: fmt.Sprintf(
					"listed every %s instead of watched (%s)", pollInterval, problem("watch", s.of, s.namespace, err))}
			})
			pause(ctx, pollInterval)
			err = s.relist(ctx)
		case apierrors.IsResourceExpired(err) || apierrors.IsGone(err) ||
			apierrors.HasStatusCause(err, metav1.CauseTypeResourceVersionTooLarge):
			err = s.relist(ctx)
		}
		if err != nil && ctx.Err() == nil {
			s.update(func() {
				if s.trouble == "" {
					s.troubleSince = time.Now()
				}
				s.withdrawn = apierrors.IsNotFound(err) || apierrors.IsForbidden(err)
				s.trouble = s.reading.explain(s.of.Plural, err).Error()
			})
		}
		if !pause(ctx, delay) {
			return
		}
	}
}

func (s *stream) update(change func()) {
	s.reading.mutex.Lock()
	defer s.reading.mutex.Unlock()
	change()
	s.notify()
}

// watch applies events from the last version on, until the watch ends.
func (s *stream) watch(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, watchLength+stallLimit)
	defer cancel()
	request := s.watches.request(s.of, s.namespace).MaxRetries(0).
		SetHeader("Accept", accept(s.of, runtime.ContentTypeJSON, "PartialObjectMetadata")).
		Param("watch", "true").Param("allowWatchBookmarks", "true").Param("fieldSelector", s.selector).
		Param("resourceVersion", s.version).Param("timeoutSeconds", strconv.Itoa(int(watchLength.Seconds())))
	body, err := request.Stream(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = body.Close() }()
	if s.trouble != "" || s.polled != (report.Gap{}) {
		s.update(func() {
			s.trouble = ""
			s.polled = report.Gap{}
		})
	}
	limited := &io.LimitedReader{R: body}
	for events := json.NewDecoder(limited); ; {
		var event metav1.WatchEvent
		limited.N = wire.MaxObjectBytes
		if err := events.Decode(&event); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return wire.CutShort(err)
		}
		if err := s.apply(watch.EventType(event.Type), event.Object.Raw); err != nil {
			return err
		}
	}
}

func (s *stream) apply(event watch.EventType, data []byte) error {
	if event == watch.Error {
		failure := &apierrors.StatusError{}
		if err := json.Unmarshal(data, &failure.ErrStatus); err != nil {
			return err
		}
		return failure
	}
	obj, err := s.decode(data)
	if err != nil {
		return err
	}
	s.version = obj.GetResourceVersion()
	if event == watch.Bookmark {
		return nil
	}
	s.reading.mutex.Lock()
	defer s.reading.mutex.Unlock()
	state := s.reading.State
	ref := cluster.RefOf(obj)
	switch {
	case event != watch.Deleted && source.Wanted(obj):
		state.Put(obj)
	case state.Get(ref) != nil:
		state.Delete(ref)
	default:
		return nil
	}
	// A lease is renewed every two seconds, and matters only once that stops.
	if !cluster.Lease.Is(ref) {
		s.notify()
	}
	return nil
}

func (s *stream) decode(data []byte) (cluster.Object, error) {
	obj, err := wire.DecodeJSON(s.of.GroupVersionKind, data)
	if err != nil {
		return nil, err
	}
	cluster.Prune(obj)
	pod, isPod := obj.(*corev1.Pod)
	if !isPod {
		return heldForm(s.of, obj), nil
	}
	if s.shared%podsSharing == 0 {
		s.pods = wire.NewPodDecoder()
	}
	s.shared++
	return s.pods.Share(pod)
}

// relist is for when the server no longer has the events that were missed.
func (s *stream) relist(ctx context.Context) error {
	c := *s.reading.client
	c.listed = func(l listing) { s.version = l.version }
	objects, err := c.list(ctx, s.of, s.namespace, s.selector)
	if err != nil {
		return err
	}
	listed := sets.New(cluster.RefsOf(objects)...)
	s.update(func() {
		state := s.reading.State
		for _, old := range state.List(s.of.GroupKind(), s.namespace) {
			selected := s.selector == "" || source.SelectsAllEvents(s.selector) ||
				s.selector == nameSelector(old.GetName())
			if ref := cluster.RefOf(old); selected && !listed.Has(ref) {
				state.Delete(ref)
			}
		}
		for _, obj := range objects {
			state.Put(obj)
		}
	})
	return nil
}
