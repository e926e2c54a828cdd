package cmd

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/check"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/question"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/render"
)

const checkExamples = `  # Would this chart's upgrade break anything?
  helm template shop ./chart -n shop | kubectl placement check -n shop -f -

  # A kustomization, against a saved cluster, failing on warnings too
  kubectl placement check -k overlays/prod --snapshot prod.snapshot --fail-on warning

  # Annotations for a pull request; or -o markdown, -o sarif
  kubectl placement check -R -f k8s/ -o github

  # What would the change make worse if a zone were lost as well?
  kubectl placement check -f web.yaml --without topology.kubernetes.io/zone=eu-west-1a`

// checkFlags holds what was typed for check.
type checkFlags struct {
	input     *inputFlags
	output    *outputFlags
	manifests manifestFlags
	changes   changeFlags
}

func newCheck(streams genericiooptions.IOStreams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check (-f FILE | -k DIR)",
		Short: "What would these manifests break or make worse?",
		Long: "Simulate manifests on a copy of the cluster, and report only what they break or make worse, in any\n" +
			"namespace. The next rollout and each autoscaler's maximum are simulated too. Nothing is applied.\n\n" + exitCodesHelp,
		Example: checkExamples,
		GroupID: questions,

		ValidArgsFunction: cobra.NoFileCompletions,
	}
	f := &checkFlags{input: addInputFlags(cmd), output: addOutputFlags(cmd)}
	f.output.addDocuments(cmd, map[string]document{"github": render.GitHub, "sarif": render.SARIF})
	f.manifests.addTo(cmd)
	f.changes.addTo(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.manifests.chart, "chart", "",
		"The `folder` of the chart that was rendered, so that findings name its templates by their paths.")
	flags.Lookup("namespace").Usage = "The namespace for manifests that have none."
	flags.BoolP("all-namespaces", "A", true, "Every namespace is checked anyway.")
	flags.Lookup("all-namespaces").Hidden = true
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) > 0 || !f.manifests.given() {
			return errors.New("check takes only manifests: give -f FILE, -f - for standard input, or -k DIR")
		}
		return f.run(cmd.Context(), cmd.Name(), streams)
	}
	return cmd
}

func (f *checkFlags) run(ctx context.Context, command string, streams genericiooptions.IOStreams) error {
	out, err := f.output.toOutput(f.input, streams)
	if err != nil {
		return err
	}
	config, err := f.changes.toSchedulerConfig()
	if err != nil {
		return err
	}
	q := out.question(command)
	scenario := f.changes.scenario
	q.Shell = f.input.toShell()
	q.Shell.Inputs = slices.Concat(q.Shell.Inputs, f.manifests.repeated())
	q.Shell.Source = slices.Concat(q.Shell.Source, f.manifests.repeated(), f.changes.repeated())
	scenario.Manifests, err = f.manifests.read(ctx, f.input, streams)
	if err != nil {
		return err
	}
	reader, err := f.input.toReader(streams)
	if err != nil {
		return err
	}
	request := question.Request{Scenario: scenario, Files: true, Needs: check.Needs(scenario.Manifests), Simulates: true}
	if err := q.Read(ctx, reader, request); err != nil {
		return err
	}
	q.Scope.Namespace, err = f.input.namespace()
	if err != nil {
		return err
	}
	stop := showProgress(streams.ErrOut, func() string { return "Working out the answer" })
	defer stop() // on a panic
	result, err := check.Ask(ctx, &q, config, scenario)
	stop()
	if err != nil {
		return err
	}
	return out.print(out.complete(&q, result))
}
