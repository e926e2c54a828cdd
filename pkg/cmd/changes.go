package cmd

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/scheduling"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/whatif"
)

// changeFlags holds what was typed about the scheduler, and about nodes and replicas that are not as they are.
type changeFlags struct {
	schedulerConfig string
	without, drain  []string
	addNodes        []string
	// replicas is nil unless --replicas was given.
	replicas *int
}

// changes is what a question supposes of the cluster's nodes.
type changes struct {
	// lost, drained and added name the nodes of --without, --drain and --add-nodes.
	lost, drained, added []string
	// without and drain are those flags' values, as typed.
	without, drain []string
}

func (f *changeFlags) addTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.without, "without", nil, "Answer as if these `nodes` were lost: node/NAME or LABEL=VALUE. May be repeated.")
	flags.StringArrayVar(&f.drain, "drain", nil, "As --without, for a planned drain of these `nodes`: evictions must pass the budgets.")
	flags.StringSliceVar(&f.addNodes, "add-nodes", nil, "Answer as if more `nodes` like one that exists had joined: NAME=COUNT, or NAME=COUNT@ZONE.")
	flags.StringVar(&f.schedulerConfig, "scheduler-config", "", "The cluster's KubeSchedulerConfiguration `file`, where it is not the default.")
}

func (f *changeFlags) addReplicasTo(cmd *cobra.Command) {
	cmd.Flags().Func("replicas", "Answer as if the workload had this `number` of replicas.", func(value string) error {
		replicas, err := strconv.ParseUint(value, 10, 31)
		if err != nil {
			return errors.New("give a whole number from 0 to 2147483647")
		}
		f.replicas = new(int(replicas))
		return nil
	})
}

func (f *changeFlags) changesNodes() bool { return len(f.without)+len(f.drain)+len(f.addNodes) > 0 }

// repeated returns the flags that make a follow-up question suppose the same.
func (f *changeFlags) repeated() []string {
	var config []string
	if f.schedulerConfig != "" {
		config = []string{f.schedulerConfig}
	}
	return slices.Concat(each("--scheduler-config", config), each("--add-nodes", f.addNodes), each("--without", f.without), each("--drain", f.drain))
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

// toChanges finds the nodes that are to go, and adds those that are to join.
func (f *changeFlags) toChanges(world *whatif.World) (c changes, err error) {
	c.without, c.drain = f.without, f.drain
	if c.lost, err = selectNodes(world.State(), "--without", f.without); err != nil {
		return c, err
	}
	if c.drained, err = selectNodes(world.State(), "--drain", f.drain); err != nil {
		return c, err
	}
	for _, value := range f.addNodes {
		added, err := addNodes(world, value)
		if err != nil {
			return c, fmt.Errorf("--add-nodes %s %w", value, err)
		}
		c.added = append(c.added, added...)
	}
	return c, nil
}

func selectNodes(state *cluster.State, flag string, values []string) ([]string, error) {
	var names []string
	for _, value := range values {
		selected, err := whatif.SelectNodes(state, value)
		if err != nil {
			return nil, fmt.Errorf("%s %s %w", flag, value, err)
		}
		names = append(names, selected...)
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

func addNodes(world *whatif.World, value string) ([]string, error) {
	name, amount, _ := strings.Cut(value, "=")
	amount, zone, _ := strings.Cut(amount, "@")
	count, err := strconv.Atoi(amount)
	if err != nil {
		return nil, errors.New("is not NAME=COUNT, with the name of a node to copy")
	}
	like, err := whatif.SelectNodes(world.State(), name)
	if err != nil {
		return nil, err
	}
	return world.AddNodes(like[0], count, zone)
}

// takeAway loses and drains the nodes.
func (c changes) takeAway(ctx context.Context, world *whatif.World) error {
	world.LoseNodes(c.lost)
	if len(c.drained) == 0 {
		return nil
	}
	if err := world.Settle(ctx); err != nil {
		return err
	}
	return world.Drain(ctx, c.drained)
}

// losses words the nodes that go: "without node/a1".
func (c changes) losses() []string {
	var parts []string
	if len(c.without) > 0 {
		parts = append(parts, "without "+phrase.Few(c.without))
	}
	if len(c.drain) > 0 {
		parts = append(parts, "on draining "+phrase.Few(c.drain))
	}
	return parts
}
