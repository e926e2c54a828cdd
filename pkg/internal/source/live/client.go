package live

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"path"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/crd"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/source"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/source/wire"
)

const (
	// Only a few large lists run side by side, to spare the server. Small ones go together, since each wave of
	// them costs a distant user a round trip.
	largeInFlight, smallInFlight = 4, 48
	attempts                     = 3
	// Small pages cost a server far more CPU. But one that cannot stream a list holds a whole page
	// in memory, and on a slow link a long one outlasts the server's time limit.
	largePage, smallPage = 10000, 2000
)

// client makes the requests of one reading.
type client struct {
	rest *rest.RESTClient
	// page is the first attempt's page size: 0 for one streamed list.
	page int
	keep wire.MetadataFilter
	// writers is set if workloads keep who writes them, though keep would drop that.
	writers bool
	// objects counts what has arrived.
	objects *atomic.Int64
	clock   *serverClock
	// listed, if set, hears of each list that was read to its end.
	listed func(listing)
}

func newClient(config *rest.Config, objects *atomic.Int64) (*client, error) {
	clock := &serverClock{}
	config = ReadOnly(config)
	config.Wrap(clock.wrap)
	config.NegotiatedSerializer = scheme.Codecs.WithoutConversion()
	restClient, err := rest.UnversionedRESTClientFor(config)
	c := &client{rest: restClient, page: largePage, keep: wire.AllMetadata, objects: objects, clock: clock}
	return c, err
}

func groupPath(version schema.GroupVersion) string {
	if version.Group == "" {
		return path.Join("/api", version.Version)
	}
	return path.Join("/apis", version.Group, version.Version)
}

func (c *client) request(r source.Resource, namespace string) *rest.Request {
	return c.rest.Get().AbsPath(groupPath(r.GroupVersion())).
		NamespaceIfScoped(namespace, r.Namespaced && namespace != "").Resource(r.Plural)
}

// accept asks for all of a known kind or an operator's, and for only the metadata of another. JSON is the last resort.
func accept(r source.Resource, contentType, metadataKind string) string {
	switch kind := cluster.AnyKindNamed(r.GroupKind()); {
	case kind.Custom(), kind == nil && (r.Scalable || r.OfOperator):
		return runtime.ContentTypeJSON
	case kind == nil:
		as := ";as=" + metadataKind + ";g=meta.k8s.io;v=v1"
		contentType += as + "," + runtime.ContentTypeJSON + as
	}
	return contentType + "," + runtime.ContentTypeJSON
}

// heldForm returns an object as a State holds it. Replicas and a pod template make a workload only of a kind that scales.
func heldForm(r source.Resource, obj cluster.Object) cluster.Object {
	controller, isController := obj.(*crd.Controller)
	if !isController || r.Scalable {
		return obj
	}
	return &metav1.PartialObjectMetadata{TypeMeta: controller.TypeMeta, ObjectMeta: controller.ObjectMeta}
}

// fetch returns a small answer whole.
func fetch(ctx context.Context, request *rest.Request) (body []byte, err error) {
	err = retry(ctx, func(int) error {
		result := request.Do(ctx)
		body, _ = result.Raw()
		return result.Error()
	})
	return body, err
}

func (c *client) getJSON(ctx context.Context, at string, into any) error {
	body, err := fetch(ctx, c.rest.Get().AbsPath(at).SetHeader("Accept", runtime.ContentTypeJSON))
	if err != nil {
		return err
	}
	return json.Unmarshal(body, into)
}

func (c *client) get(ctx context.Context, r source.Resource, namespace, name string) (cluster.Object, error) {
	body, err := fetch(ctx, c.request(r, namespace).Name(name).
		SetHeader("Accept", accept(r, runtime.ContentTypeJSON, "PartialObjectMetadata")))
	if apierrors.IsForbidden(err) {
		// A role may allow list without get.
		if found, failure := c.list(ctx, r, namespace, nameSelector(name)); len(found) > 0 {
			return found[0], nil
		} else if failure == nil {
			err = apierrors.NewNotFound(schema.GroupResource{Group: r.Group, Resource: r.Plural}, name)
		}
	}
	if err != nil {
		return nil, err
	}
	obj, err := wire.DecodeJSON(r.GroupVersionKind, body)
	if err != nil {
		return nil, err
	}
	cluster.Prune(obj)
	return heldForm(r, obj), nil
}

// answers reports whether the server replies to a small request, if only to refuse it.
func (c *client) answers(ctx context.Context) bool {
	return !fatal(c.rest.Get().AbsPath("/version").Do(ctx).Error())
}

// list returns every object, or an error and none. A list that fails part-way starts again.
func (c *client) list(
	ctx context.Context, r source.Resource, namespace, fieldSelector string,
) (objects []cluster.Object, err error) {
	// Events have no watch cache, so a list of them without pages is one unbounded read of etcd.
	// They only add detail, and are not worth a long wait.
	events := r.GroupKind() == cluster.Event.GroupKind()
	if !events {
		ctx = patientWhile(ctx, c.answers)
	}
	err = retry(ctx, func(attempt int) error {
		objects = nil
		size := c.page
		if events || attempt > 0 && !apierrors.IsResourceExpired(err) {
			size = smallPage
		} else if attempt > 0 {
			size = 0 // a list with no pages has no token to expire
		}
		err = c.eachPage(ctx, r, namespace, fieldSelector, size, func(obj cluster.Object) {
			c.objects.Add(1)
			if source.Wanted(obj) {
				objects = append(objects, heldForm(r, obj))
			}
		})
		return err
	})
	if err != nil {
		return nil, err
	}
	return objects, nil
}

// deployedKinds leaves out ReplicaSets and Jobs, which are many and nearly always a controller's.
var deployedKinds = []*cluster.Kind{cluster.Deployment, cluster.StatefulSet, cluster.DaemonSet, cluster.CronJob}

func (c *client) eachPage(
	ctx context.Context, r source.Resource, namespace, fieldSelector string, size int, add func(cluster.Object),
) error {
	decoder := wire.NewListDecoder(r.GroupVersionKind, c.keep, add)
	if c.writers && slices.Contains(deployedKinds, cluster.KindNamed(r.GroupKind())) {
		decoder = wire.NewWritersDecoder(r.GroupVersionKind, add)
	}
	for next := ""; ; {
		request := c.request(r, namespace).SetHeader("Accept",
			accept(r, runtime.ContentTypeProtobuf, "PartialObjectMetadataList"))
		params := map[string]string{"fieldSelector": fieldSelector, "limit": strconv.Itoa(size), "continue": next}
		for name, value := range params {
			if value != "" && value != "0" {
				request.Param(name, value)
			}
		}
		body, err := request.Stream(ctx)
		if err != nil {
			return err
		}
		previous := next
		next, err = decoder.Page(body)
		_ = body.Close()
		if err == nil && next == "" && c.listed != nil {
			c.listed(listing{of: r, namespace: namespace, selector: fieldSelector, version: decoder.Version})
		}
		if err != nil || next == "" {
			return err
		}
		if next == previous {
			return errors.New("the server sends the same page again and again")
		}
	}
}

// retry repeats what may have failed by chance. client-go has already waited for any Retry-After.
func retry(ctx context.Context, try func(attempt int) error) error {
	for attempt := 0; ; attempt++ {
		err := try(attempt)
		if err == nil || attempt == attempts-1 || !passing(err) {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(time.Duration(attempt+1) * 200 * time.Millisecond):
		}
	}
}

func passing(err error) bool {
	var status apierrors.APIStatus
	if errors.As(err, &status) {
		code := status.Status().Code
		_, waited := apierrors.SuggestsClientDelay(err)
		return !waited && (code >= http.StatusInternalServerError || code == http.StatusGone ||
			code == http.StatusTooManyRequests)
	}
	var broken wire.BrokenAnswerError
	return !timedOut(err) && (errors.As(err, &broken) || errors.Is(err, io.ErrUnexpectedEOF))
}

func timedOut(err error) bool {
	var network net.Error
	return errors.Is(err, errStalled) || errors.Is(err, context.DeadlineExceeded) ||
		errors.As(err, &network) && network.Timeout()
}
