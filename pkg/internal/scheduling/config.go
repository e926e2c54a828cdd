package scheduling

import (
	"fmt"
	"reflect"
	"slices"

	"k8s.io/kubernetes/pkg/scheduler/apis/config"
	"k8s.io/kubernetes/pkg/scheduler/apis/config/latest"
	"k8s.io/kubernetes/pkg/scheduler/apis/config/scheme"
	"k8s.io/kubernetes/pkg/scheduler/apis/config/validation"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/names"
	"k8s.io/kubernetes/pkg/scheduler/framework/runtime"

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
	obj, gvk, err := scheme.Codecs.UniversalDecoder().Decode(c.text, nil, nil)
	decoded, isConfig := obj.(*config.KubeSchedulerConfiguration)
	if gvk != nil && gvk.Kind != "" && gvk.Kind != "KubeSchedulerConfiguration" || err == nil && !isConfig {
		return nil, fmt.Errorf("it holds a %s, not a KubeSchedulerConfiguration", gvk.Kind)
	}
	if err != nil {
		return nil, err
	}
	decoded.APIVersion = gvk.GroupVersion().String()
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
		gaps = append(gaps, report.Gap{Subject: "extenders", Message: extender.URLPrefix + " is not asked, and may refuse or rank nodes"})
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
				gap := report.Gap{Subject: "plugins", Message: plugin.Name + " is not part of kube-scheduler, so it was not run"}
				if registry[plugin.Name] == nil && !slices.Contains(gaps, gap) {
					gaps = append(gaps, gap)
				}
				return registry[plugin.Name] == nil
			})
		}
		// The framework insists on these two, which are never run.
		profile.Plugins.QueueSort = config.PluginSet{Enabled: []config.Plugin{{Name: names.PrioritySort}}}
		profile.Plugins.Bind = config.PluginSet{Enabled: []config.Plugin{{Name: names.DefaultBinder}}}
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
