package scheduling

import (
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	fwk "k8s.io/kube-scheduler/framework"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
)

// choose scores the nodes that fit, and picks the first by name of the best.
func (c *cycle) choose(ctx context.Context, feasible []fwk.NodeInfo) []fwk.NodePluginScores {
	if len(feasible) == 0 || c.Failure != "" {
		return nil
	}
	c.engine.snapshot.narrowed = c.nodesThatAffectScores(feasible[0])
	status := c.profile.RunPreScorePlugins(ctx, c.memory, c.pod, feasible)
	c.engine.snapshot.narrowed = nil
	var scores []fwk.NodePluginScores
	if status.IsSuccess() {
		scores, status = c.profile.RunScorePlugins(ctx, c.memory, c.pod, c.withImages(feasible))
	}
	if !status.IsSuccess() {
		c.fail("scoring", status)
		return nil
	}
	best := scores[0].TotalScore
	for _, scored := range scores {
		if scored.TotalScore > best {
			best, c.Tied = scored.TotalScore, nil
		}
		if scored.TotalScore == best {
			c.Tied = append(c.Tied, scored.Name)
		}
	}
	slices.Sort(c.Tied)
	c.Node = c.Tied[0]
	return scores
}

// imageCensus holds each image's size and the number of nodes that have it.
type imageCensus struct {
	stamp     uint64
	summaries map[string]*fwk.ImageStateSummary
}

func (s *Scheduler) imageSummary(name string) *fwk.ImageStateSummary {
	census := &s.engine.images
	if census.summaries == nil || census.stamp != s.stamps[cluster.Node] {
		*census = imageCensus{s.stamps[cluster.Node], map[string]*fwk.ImageStateSummary{}}
		for _, info := range s.nodes.list {
			for _, image := range info.Node().Status.Images {
				for _, name := range image.Names {
					if census.summaries[name] == nil {
						census.summaries[name] = &fwk.ImageStateSummary{Size: image.SizeBytes}
					}
					census.summaries[name].NumNodes++
				}
			}
		}
	}
	return census.summaries[name]
}

// nodeWithImages adds image states to a NodeInfo. They stay out of it, or every copy would copy them.
type nodeWithImages struct {
	fwk.NodeInfo
	states map[string]*fwk.ImageStateSummary
}

func (n nodeWithImages) GetImageStates() map[string]*fwk.ImageStateSummary { return n.states }

func (c *cycle) withImages(nodes []fwk.NodeInfo) []fwk.NodeInfo {
	wanted := Images(c.pod)
	nodes = slices.Clone(nodes)
	for i, node := range nodes {
		states := map[string]*fwk.ImageStateSummary{}
		for _, image := range node.Node().Status.Images {
			for _, name := range image.Names {
				// The plugin adds ":latest" to a name without a tag.
				if slices.Contains(wanted, name) || slices.Contains(wanted, strings.TrimSuffix(name, ":latest")) {
					states[name] = c.imageSummary(name)
				}
			}
		}
		if len(states) > 0 {
			nodes[i] = nodeWithImages{node, states}
		}
	}
	return nodes
}

// Images lists the images that the pod pulls.
func Images(pod *corev1.Pod) []string {
	var images []string
	for _, containers := range [][]corev1.Container{pod.Spec.InitContainers, pod.Spec.Containers} {
		for i := range containers {
			images = append(images, containers[i].Image)
		}
	}
	for i := range pod.Spec.Volumes {
		if image := pod.Spec.Volumes[i].Image; image != nil {
			images = append(images, image.Reference)
		}
	}
	return images
}
