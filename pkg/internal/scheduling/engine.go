package scheduling

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apiruntime "k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/apis/config"
	"k8s.io/kubernetes/pkg/scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/names"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/nodevolumelimits"
	"k8s.io/kubernetes/pkg/scheduler/framework/runtime"
	"k8s.io/kubernetes/pkg/scheduler/metrics"
	"k8s.io/utils/ptr"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/emulation"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/provider"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

const (
	// exactScoresSince is the oldest minor version whose scores are reproduced.
	exactScoresSince = 33
	// devicesScoredSince is when DynamicResources began to score, with no feature gate of its own.
	devicesScoredSince = 35
)

// engine is upstream's framework, for the forks of one lane. The plugins hold on to their listers, so the listers
// read from whichever fork is current.
type engine struct {
	current *Scheduler
	// pod is the one that the plugins are being asked about.
	pod       *corev1.Pod
	snapshot  *snapshot
	devices   *devices
	informers informers.SharedInformerFactory
	profiles  []*profile
	// configured is set when the profiles are the cluster's own rather than assumed.
	configured bool
	gaps       []report.Gap
	// packed is set once it was asked about a pod of provider.PackingScheduler, which it has no profile for.
	packed      bool
	infos       podInfoCache
	results     map[resultsKey]results
	holders     map[*cluster.Kind]holderIndex
	dryRuns     map[string]dryRun
	forSpread   narrowing
	forAffinity narrowing
	ranking     ranking
	work        int
	logger      klog.Logger
}

// profile is one scheduler name's framework, with its plugins at hand so that each can run alone.
type profile struct {
	framework.Framework
	config     *config.KubeSchedulerProfile
	plugins    map[string]fwk.Plugin
	preFilters []fwk.PreFilterPlugin
	filters    []fwk.FilterPlugin
	preScores  map[string]fwk.PreScorePlugin
	scorers    []scorer
	// percentage is percentageOfNodesToScore; 0 lets the size of the cluster decide.
	percentage int
	preempts   bool
}

func newEngine(ctx context.Context, c *Config) (*engine, error) {
	metrics.Register()
	decoded, err := c.decode()
	if err != nil {
		return nil, fmt.Errorf("scheduler configuration: %w", err)
	}
	client, err := kubernetes.NewForConfig(&rest.Config{Host: "scheduler.invalid", Transport: refusingTransport{}})
	if err != nil {
		return nil, err
	}
	e := &engine{
		configured: c != nil, logger: klog.FromContext(ctx),
		infos: podInfoCache{}, results: map[resultsKey]results{},
		holders: map[*cluster.Kind]holderIndex{}, dryRuns: map[string]dryRun{},
	}
	e.snapshot = &snapshot{engine: e}
	e.devices = &devices{engine: e}
	e.informers = e.newInformerFactory(client)

	registry := plugins.NewInTreeRegistry()
	if emulation.Minor() < balanceChangeScoredSince {
		registry[names.NodeResourcesBalancedAllocation] = newFinalBalance
	}
	e.gaps = dropUnknown(decoded, registry)
	if emulation.Minor() < exactScoresSince {
		e.gaps = append(e.gaps, report.Gap{Subject: report.GapScores, Message: fmt.Sprintf(
			"approximate before Kubernetes 1.%d, so the choice among nodes that fit may differ", exactScoresSince)})
	}
	for i := range decoded.Profiles {
		if score := &decoded.Profiles[i].Plugins.Score; emulation.Minor() < devicesScoredSince {
			score.Disabled = append(score.Disabled, config.Plugin{Name: DynamicResources})
		}
		p, err := e.newProfile(ctx, &decoded.Profiles[i], registry, client)
		if err != nil {
			return nil, fmt.Errorf("scheduler profile %s: %w", decoded.Profiles[i].SchedulerName, err)
		}
		p.percentage = int(ptr.Deref(cmp.Or(p.config.PercentageOfNodesToScore, decoded.PercentageOfNodesToScore), 0))
		e.profiles = append(e.profiles, p)
	}
	return e, nil
}

func (e *engine) newProfile(
	ctx context.Context, c *config.KubeSchedulerProfile, registry runtime.Registry, client kubernetes.Interface,
) (*profile, error) {
	p := &profile{config: c, plugins: map[string]fwk.Plugin{}, preScores: map[string]fwk.PreScorePlugin{}}
	capturing := runtime.Registry{}
	for name, factory := range registry {
		capturing[name] = func(ctx context.Context, args apiruntime.Object, handle fwk.Handle) (fwk.Plugin, error) {
			plugin, err := factory(ctx, args, sequentialHandle{handle})
			p.plugins[name] = plugin
			return plugin, err
		}
	}
	var err error
	p.Framework, err = runtime.NewFramework(ctx, capturing, c,
		runtime.WithClientSet(client),
		runtime.WithInformerFactory(e.informers),
		runtime.WithSnapshotSharedLister(e.snapshot),
		runtime.WithMutableSnapshotLister(e.snapshot),
		runtime.WithPodNominator(nominator{engine: e}),
		runtime.WithSharedDRAManager(e.devices),
		runtime.WithSharedCSIManager(nodevolumelimits.NewCSIManager(e.informers.Storage().V1().CSINodes().Lister())),
		// One at a time keeps every result the same from run to run, and the listers free of locks.
		runtime.WithParallelism(1))
	if err != nil {
		return nil, err
	}
	enabled := p.ListPlugins()
	for _, plugin := range enabled.PreFilter.Enabled {
		p.preFilters = append(p.preFilters, p.plugins[plugin.Name].(fwk.PreFilterPlugin))
	}
	for _, plugin := range enabled.Filter.Enabled {
		p.filters = append(p.filters, p.plugins[plugin.Name].(fwk.FilterPlugin))
	}
	for _, plugin := range enabled.PreScore.Enabled {
		p.preScores[plugin.Name] = p.plugins[plugin.Name].(fwk.PreScorePlugin)
	}
	for _, plugin := range enabled.Score.Enabled {
		p.scorers = append(p.scorers, scorer{p.plugins[plugin.Name].(fwk.ScorePlugin), int64(plugin.Weight)})
	}
	p.preempts = slices.ContainsFunc(enabled.PostFilter.Enabled, func(plugin config.Plugin) bool {
		return plugin.Name == names.DefaultPreemption
	})
	return p, nil
}

func (e *engine) profileNamed(name string) *profile {
	for _, p := range e.profiles {
		if p.ProfileName() == name {
			return p
		}
	}
	return nil
}

// Gaps lists what this scheduler does not model.
func (s *Scheduler) Gaps() []report.Gap {
	e := engineOf(s)
	if !e.packed {
		return e.gaps
	}
	return append(slices.Clip(e.gaps), report.Gap{Subject: report.GapScores, Message: provider.PackingScheduler +
		" ranks nodes in its own way, so the choice among nodes that fit may differ"})
}

// profileFor returns the pod's own profile, or else the one that is most likely to be like it.
func (e *engine) profileFor(pod *corev1.Pod) *profile {
	if pod.Spec.SchedulerName == provider.PackingScheduler && e.profileNamed(provider.PackingScheduler) == nil {
		e.packed = true
	}
	for _, name := range []string{pod.Spec.SchedulerName, corev1.DefaultSchedulerName} {
		if p := e.profileNamed(name); p != nil {
			return p
		}
	}
	return e.profiles[0]
}

// HasProfile reports whether the configuration has a profile of that scheduler name, or one with its filters.
func (s *Scheduler) HasProfile(name string) bool {
	return engineOf(s).profileNamed(name) != nil || name == provider.PackingScheduler
}

// Configured reports whether the configuration was given, rather than assumed to be the default.
func (s *Scheduler) Configured() bool { return engineOf(s).configured }

// AddedAffinity is the node affinity that the pod's profile adds to every pod, or nil.
func (s *Scheduler) AddedAffinity(pod *corev1.Pod) *corev1.NodeAffinity {
	if args := argsOf[*config.NodeAffinityArgs](engineOf(s).profileFor(pod).config); args != nil {
		return args.AddedAffinity
	}
	return nil
}

// refusingTransport makes sure that no plugin can reach a server.
type refusingTransport struct{}

func (refusingTransport) RoundTrip(*http.Request) (*http.Response, error) {
	return nil, errors.New("the embedded scheduler has no connection")
}
