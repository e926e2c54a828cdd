package live

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
)

// stallLimit is how long a server may stay silent when no --request-timeout was given.
const stallLimit = 30 * time.Second

var errStalled = errors.New("the server stopped answering")

// ReadOnly returns a copy of config whose clients can only GET.
func ReadOnly(config *rest.Config) *rest.Config { return guarded(config, noWrites) }

// DryRunOnly is ReadOnly, but also passes the creates and patches that are marked as dry runs.
func DryRunOnly(config *rest.Config) *rest.Config { return guarded(config, dryRunWrites) }

// allowedWrites says which requests other than GET a guard passes.
type allowedWrites int

const (
	noWrites allowedWrites = iota
	dryRunWrites
)

func guarded(config *rest.Config, allowed allowedWrites) *rest.Config {
	config = rest.CopyConfig(config)
	config.QPS = -1 // the readers limit how many requests are in flight instead
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		if config.Timeout == 0 {
			next = watchdog{next: next, limit: stallLimit}
		}
		return guard{next: next, allowed: allowed}
	})
	return config
}

// guard refuses whatever could change the cluster.
type guard struct {
	next    http.RoundTripper
	allowed allowedWrites
}

func (g guard) RoundTrip(request *http.Request) (*http.Response, error) {
	dryRun := (request.Method == http.MethodPost || request.Method == http.MethodPatch) &&
		slices.Equal(request.URL.Query()["dryRun"], []string{metav1.DryRunAll})
	if request.Method == http.MethodGet || g.allowed == dryRunWrites && dryRun {
		return g.next.RoundTrip(request)
	}
	if request.Body != nil {
		_ = request.Body.Close()
	}
	return nil, fmt.Errorf("refused to send a %s request: this plugin only reads the cluster", request.Method)
}

// watchdog ends a request on which nothing arrives. A deadline would also end a long list on a slow link.
type watchdog struct {
	next  http.RoundTripper
	limit time.Duration
}

// maxPatience is how long the first byte of a list may take, though the server answers other requests.
const maxPatience = 5 * time.Minute

type patienceKey struct{}

// patientWhile lets the requests of ctx wait longer for their first byte, for as long as the server answers.
// A proxy that filters a list may send nothing until it has all of it.
func patientWhile(ctx context.Context, answers func(context.Context) bool) context.Context {
	return context.WithValue(ctx, patienceKey{}, func() bool {
		probe, cancel := context.WithTimeout(ctx, stallLimit/3)
		defer cancel()
		return answers(probe)
	})
}

func (w watchdog) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancelCause(request.Context())
	body := &watchedBody{ctx: ctx, cancel: cancel, limit: w.limit}
	body.timer = time.AfterFunc(maxPatience, body.checkSilence)
	body.timer.Reset(w.limit) // only now may it use body.timer
	response, err := w.next.RoundTrip(request.WithContext(ctx))
	body.timer.Stop()
	if err != nil {
		defer cancel(nil)
		return nil, body.explain(err)
	}
	if seconds, _ := strconv.ParseFloat(response.Header.Get("Retry-After"), 64); seconds > w.limit.Seconds() {
		response.Header.Del("Retry-After") // client-go would wait that long, ten times over
	}
	body.ReadCloser = response.Body
	response.Body = body
	return response, nil
}

type watchedBody struct {
	io.ReadCloser
	ctx    context.Context
	cancel context.CancelCauseFunc
	timer  *time.Timer
	limit  time.Duration
	// arrived counts the bytes that were read, and silences how often the limit has passed without one.
	arrived, silences atomic.Int64
}

func (b *watchedBody) checkSilence() {
	arrived := b.arrived.Load()
	silent := b.limit
	if answers, patient := b.ctx.Value(patienceKey{}).(func() bool); patient && arrived == 0 {
		silent *= time.Duration(b.silences.Add(1))
		if silent < maxPatience && answers() || b.arrived.Load() > 0 {
			b.timer.Reset(b.limit)
			return
		}
	}
	b.cancel(fmt.Errorf("%w for %s; --request-timeout sets another limit", errStalled, silent))
}

func (b *watchedBody) Read(p []byte) (int, error) {
	b.timer.Reset(b.limit)
	defer b.timer.Stop()
	n, err := b.ReadCloser.Read(p)
	b.arrived.Add(int64(n))
	return n, b.explain(err)
}

func (b *watchedBody) Close() error {
	defer b.cancel(nil)
	return b.ReadCloser.Close()
}

func (b *watchedBody) explain(err error) error {
	if cause := context.Cause(b.ctx); err != nil && errors.Is(cause, errStalled) {
		return cause
	}
	return err
}
