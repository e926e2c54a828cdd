package admission

import (
	"cmp"
	"context"
	"fmt"

	apiadmission "k8s.io/apiserver/pkg/admission"
	utilfeature "k8s.io/apiserver/pkg/util/feature"
	"k8s.io/client-go/informers"
	"k8s.io/kubernetes/pkg/apis/core"
	schedulingv1 "k8s.io/kubernetes/pkg/apis/scheduling/v1"
	"k8s.io/kubernetes/plugin/pkg/admission/defaulttolerationseconds"
	"k8s.io/kubernetes/plugin/pkg/admission/extendedresourcetoleration"
	"k8s.io/kubernetes/plugin/pkg/admission/podnodeselector"
	"k8s.io/kubernetes/plugin/pkg/admission/podtolerationrestriction"
	restriction "k8s.io/kubernetes/plugin/pkg/admission/podtolerationrestriction/apis/podtolerationrestriction"
	"k8s.io/kubernetes/plugin/pkg/admission/priority"
	"k8s.io/kubernetes/plugin/pkg/admission/runtimeclass"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
)

// pluginChain is the server's mutating plugins that bear on one pod, in its order.
type pluginChain struct {
	state *cluster.State
	// factory is never started, so it needs no client.
	factory informers.SharedInformerFactory
	plugins []apiadmission.MutationInterface
	errs    []error
}

// applyPlugins gives a pod its node selector, priority, tolerations and runtime.
func applyPlugins(ctx context.Context, state *cluster.State, pod *core.Pod) error {
	c := &pluginChain{state: state, factory: informers.NewSharedInformerFactory(nil, 0)}
	if state.Admission.PodNodeSelector {
		c.addForNamespace(podnodeselector.NewPodNodeSelector(nil), pod.Namespace)
	}
	c.addPriority(pod.Spec.PriorityClassName)
	tolerations := defaulttolerationseconds.NewDefaultTolerationSeconds()
	tolerations.InspectFeatureGates(utilfeature.DefaultFeatureGate)
	c.plugins = append(c.plugins, tolerations)
	if state.Admission.PodTolerationRestriction {
		c.addForNamespace(podtolerationrestriction.NewPodTolerationsPlugin(&restriction.Configuration{}), pod.Namespace)
	}
	if state.Admission.ExtendedResourceToleration {
		c.addExtendedResources()
	}
	if pod.Spec.RuntimeClassName != nil {
		c.addRuntime(*pod.Spec.RuntimeClassName)
	}
	for _, plugin := range c.plugins {
		c.errs = append(c.errs, reasonOf(plugin.Admit(ctx, creation(cluster.Pod, pod.Namespace, pod), nil)))
	}
	// All plugins have run, so that a refused pod has their defaults too. The server would give the first refusal.
	return cmp.Or(c.errs...)
}

type namespacePlugin interface {
	apiadmission.MutationInterface
	SetExternalKubeInformerFactory(informers.SharedInformerFactory)
	SetReadyFunc(apiadmission.ReadyFunc)
}

func (c *pluginChain) addForNamespace(plugin namespacePlugin, name string) {
	if namespace := c.state.Namespaces.Get("", name); namespace != nil {
		plugin.SetExternalKubeInformerFactory(c.factory)
		plugin.SetReadyFunc(nil)
		c.errs = append(c.errs, c.factory.Core().V1().Namespaces().Informer().GetIndexer().Add(namespace))
		c.plugins = append(c.plugins, plugin)
	}
}

func (c *pluginChain) addPriority(name string) {
	if !c.state.Knows(cluster.PriorityClass, "") && c.state.PriorityClassNamed(name) == nil {
		return
	}
	plugin := priority.NewPlugin()
	plugin.SetExternalKubeInformerFactory(c.factory)
	for _, class := range append(schedulingv1.SystemPriorityClasses(), c.state.PriorityClasses.In("")...) {
		c.errs = append(c.errs, c.factory.Scheduling().V1().PriorityClasses().Informer().GetIndexer().Add(class))
	}
	c.plugins = append(c.plugins, plugin)
}

// addExtendedResources goes through a registry, because the plugin has no public constructor.
func (c *pluginChain) addExtendedResources() {
	registry := apiadmission.NewPlugins()
	extendedresourcetoleration.Register(registry)
	plugin, err := registry.InitPlugin(extendedresourcetoleration.PluginName, nil, apiadmission.PluginInitializers{})
	c.errs = append(c.errs, err)
	if err == nil {
		c.plugins = append(c.plugins, plugin.(apiadmission.MutationInterface))
	}
}

func (c *pluginChain) addRuntime(name string) {
	if class := c.state.RuntimeClasses.Get("", name); class != nil {
		plugin := runtimeclass.NewRuntimeClass()
		plugin.SetExternalKubeInformerFactory(c.factory)
		c.errs = append(c.errs, c.factory.Node().V1().RuntimeClasses().Informer().GetIndexer().Add(class))
		c.plugins = append(c.plugins, plugin)
	} else if c.state.Knows(cluster.RuntimeClass, "") {
		c.errs = append(c.errs, fmt.Errorf("RuntimeClass %q not found", name))
	}
}
