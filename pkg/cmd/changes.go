package cmd

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/question"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
)

// changeFlags holds what was typed about the scheduler, and about nodes and replicas that are not as they are.
type changeFlags struct {
	schedulerConfig string
	scenario        question.Scenario
}

func (f *changeFlags) addTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.scenario.Without, "without", nil,
		"Answer as if these `nodes` were lost: node/NAME, pool/NAME, zone/NAME or LABEL=VALUE. May be repeated.")
	flags.StringArrayVar(&f.scenario.Drain, "drain", nil,
		"Answer as if these `nodes` were drained. Unlike with --without, budgets can stop that.")
	flags.StringArrayVar(&f.scenario.Upgrade, "upgrade", nil,
		"Answer as if these `nodes` were replaced one by one: node/NAME, pool/NAME, zone/NAME or LABEL=VALUE. May be repeated.")
	flags.Func("surge", "The `number` of new nodes that join before each drain of --upgrade. (default 1)",
		wholeNumber(&f.scenario.Surge))
	flags.StringArrayVar(&f.scenario.AddNodes, "add-nodes", nil,
		"Answer as if more `nodes` like these had joined: NAME=COUNT[@ZONE] or pool/NAME=COUNT. For another size, add ,cpu=8,memory=32Gi.")
	flags.BoolVar(&f.scenario.Peak, "peak", false, "Answer as if every active pod autoscaler were at its maximum.")
	flags.BoolFunc("autoscale", "Let the cluster's node autoscaler add nodes in the simulation, within its limits. (default true)",
		func(value string) error {
			acts, err := strconv.ParseBool(value)
			if err != nil {
				return errors.New("give true or false")
			}
			f.scenario.NoAutoscale = !acts
			return nil
		})
	f.addSchedulerConfigTo(cmd)
}

func (f *changeFlags) addSchedulerConfigTo(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.schedulerConfig, "scheduler-config", "",
		"The cluster's KubeSchedulerConfiguration `file`, where it is not the default.")
}

func (f *changeFlags) addReplicasTo(cmd *cobra.Command) {
	cmd.Flags().Func("replicas", "Answer as if the workload had this `number` of replicas. Give max to learn how many would run.",
		func(value string) error {
			f.scenario.MostReplicas = value == "max"
			if f.scenario.MostReplicas {
				f.scenario.Replicas = nil
				return nil
			}
			if err := wholeNumber(&f.scenario.Replicas)(value); err != nil {
				return fmt.Errorf("%w, or max", err)
			}
			return nil
		})
}

func wholeNumber(into **int) func(string) error {
	return func(value string) error {
		number, err := strconv.ParseUint(value, 10, 31)
		if err != nil {
			return errors.New("give a whole number from 0 to 2147483647")
		}
		*into = new(int(number))
		return nil
	}
}

// repeated returns the flags that make a follow-up question suppose the same.
func (f *changeFlags) repeated() []string {
	var config, surge []string
	if f.scenario.Surge != nil {
		surge = []string{strconv.Itoa(*f.scenario.Surge)}
	}
	if f.schedulerConfig != "" {
		config = []string{f.schedulerConfig}
	}
	var switches []string
	if f.scenario.NoAutoscale {
		switches = append(switches, "--autoscale=false")
	}
	if f.scenario.Peak {
		switches = append(switches, "--peak")
	}
	return slices.Concat(switches, each("--scheduler-config", config), each("--add-nodes", f.scenario.AddNodes),
		each("--without", f.scenario.Without), each("--drain", f.scenario.Drain),
		each("--upgrade", f.scenario.Upgrade), each("--surge", surge))
}

func each(flag string, values []string) []string {
	return lists.FlatMap(values, func(value string) []string { return []string{flag, value} })
}

func (f *changeFlags) toSchedulerConfig() (*scheduling.Config, error) {
	if f.schedulerConfig == "" {
		return nil, nil
	}
	data, err := os.ReadFile(f.schedulerConfig)
	if err != nil {
		return nil, fmt.Errorf("--scheduler-config: %w", err)
	}
	config, err := scheduling.ParseConfig(data)
	if err != nil {
		return nil, fmt.Errorf("--scheduler-config %s: %w", f.schedulerConfig, err)
	}
	return config, nil
}
