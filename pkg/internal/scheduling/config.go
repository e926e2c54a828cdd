package scheduling

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	configv1 "k8s.io/kube-scheduler/config/v1"
	"k8s.io/kubernetes/pkg/scheduler/apis/config"
	"k8s.io/kubernetes/pkg/scheduler/apis/config/latest"
	"k8s.io/kubernetes/pkg/scheduler/apis/config/scheme"
	"k8s.io/kubernetes/pkg/scheduler/apis/config/validation"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/names"
	"k8s.io/kubernetes/pkg/scheduler/framework/runtime"
	"sigs.k8s.io/yaml"

	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// Config is a KubeSchedulerConfiguration. It is kept as written, because its defaults depend on the
// cluster's version, which is known only later.
type Config struct{ text []byte }

// ParseConfig checks a KubeSchedulerConfiguration in YAML or JSON.
func ParseConfig(text []byte) (*Config, error) {
	c := &Config{text}
	_, err := c.decode()
	return c, err
}

func (c *Config) decode() (*config.KubeSchedulerConfiguration, error) {
	if c == nil {
		return latest.Default()
	}
	var written metav1.TypeMeta
	if err := yaml.Unmarshal(c.text, &written); err != nil {
		return nil, err
	}
	wanted := configv1.SchemeGroupVersion.WithKind("KubeSchedulerConfiguration")
	if written.GroupVersionKind() != wanted {
		return nil, fmt.Errorf("it holds a %s of %q, not a %s of %q",
			cmp.Or(written.Kind, "document"), written.APIVersion, wanted.Kind, wanted.GroupVersion())
	}
	obj, _, err := scheme.Codecs.UniversalDecoder().Decode(c.text, nil, nil)
	if err != nil {
		return nil, err
	}
	decoded := obj.(*config.KubeSchedulerConfiguration)
	decoded.APIVersion = written.APIVersion
	if invalid := validation.ValidateKubeSchedulerConfiguration(decoded); invalid != nil {
		return nil, invalid
	}
	return decoded, nil
}

// dropUnknown takes the extenders and the plugins that registry lacks out of c, and names them.
func dropUnknown(c *config.KubeSchedulerConfiguration, registry runtime.Registry) []report.Gap {
	var gaps []report.Gap
	var leftToExtenders []string
	for _, extender := range c.Extenders {
		gaps = append(gaps, report.Gap{Subject: report.GapExtenders,
			Message: extender.URLPrefix + " is not called; it may reject nodes or change their ranking"})
		for _, managed := range extender.ManagedResources {
			if managed.IgnoredByScheduler {
				leftToExtenders = append(leftToExtenders, managed.Name)
			}
		}
	}
	for _, profile := range c.Profiles {
		for _, field := range reflect.ValueOf(profile.Plugins).Elem().Fields() {
			set := field.Addr().Interface().(*config.PluginSet)
			set.Enabled = slices.DeleteFunc(set.Enabled, func(plugin config.Plugin) bool {
				gap := report.Gap{Subject: report.GapPlugins,
					Message: plugin.Name + " is not part of kube-scheduler, so it was not run"}
				if registry[plugin.Name] == nil && !slices.Contains(gaps, gap) {
					gaps = append(gaps, gap)
				}
				return registry[plugin.Name] == nil
			})
		}
		// The framework insists on these two, which are never run.
		only := func(name string) config.PluginSet {
			return config.PluginSet{Enabled: []config.Plugin{{Name: name}}, Disabled: []config.Plugin{{Name: "*"}}}
		}
		profile.Plugins.QueueSort = only(names.PrioritySort)
		profile.Plugins.Bind = only(names.DefaultBinder)
		if args := argsOf[*config.NodeResourcesFitArgs](&profile); args != nil && len(leftToExtenders) > 0 {
			args.IgnoredResources = leftToExtenders
		}
	}
	return gaps
}

// argsOf returns a plugin's arguments in a profile, or nil.
func argsOf[T comparable](profile *config.KubeSchedulerProfile) (args T) {
	for _, pluginConfig := range profile.PluginConfig {
		if args, found := pluginConfig.Args.(T); found {
			return args
		}
	}
	return args
}
