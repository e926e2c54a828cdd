package test

import (
	"testing"

	"github.com/kubectl-placement/kubectl-placement/pkg/report"
	"github.com/kubectl-placement/kubectl-placement/test/internal/harness"
)

func TestSnapshot(t *testing.T) {
	c := shopCluster(t)
	c.Shell("kubectl -n shop get deploy web -o yaml | kubectl apply -f -")
	c.Settle()
	c.Run("snapshot saved").Exit(0).Mentions("2 nodes", "7 pods").Omits("Warning")
	saved := " --snapshot " + c.Dir + "/saved"

	t.Run("gives the live cluster's reports", func(t *testing.T) {
		for _, question := range shopQuestions {
			checkSameReport(t, question, c.With(t).JSON(question).Report, harness.Offline(t).JSON(question+saved).Report)
		}
	})
	t.Run("holds nothing private", func(t *testing.T) {
		c := c.With(t)
		c.Try("kubectl -n shop get deploy web -o jsonpath={.metadata.annotations}").Mentions("private-value")
		c.Try("gzip -dc <saved").Mentions("neighbour").Omits("private", "last-applied")
	})
	t.Run("goes through a pipe", func(t *testing.T) {
		c.With(t).Try("kubectl-placement snapshot - | kubectl-placement who-owns deploy/web -n shop --snapshot -").Exit(0).Mentions("deploy/web")
	})
	t.Run("that fails leaves the old one", func(t *testing.T) {
		c := c.With(t)
		c.Shell("cp saved before")
		c.As(harness.Restricted).Run("snapshot saved").Exit(2).Mentions("permission to list pods")
		c.Shell("cmp saved before")
	})
	t.Run("that is cut is named", func(t *testing.T) {
		c := c.With(t)
		c.Shell("head -c 1500 saved >cut")
		c.Run("why -A --snapshot cut").Exit(2).Mentions("cut:", "cut short")
	})
}

func TestKubectlOutputIsASnapshot(t *testing.T) {
	c := shopCluster(t)
	c.Shell(`kubectl get nodes,all -A -o yaml >all.yaml
		kubectl get nodes,all -A -o json | gzip >all.json.gz
		kubectl cluster-info dump --all-namespaces --output-directory whole >/dev/null
		kubectl cluster-info dump --namespaces shop -o yaml --output-directory part >/dev/null`)
	want := c.JSON("why pod/big -n shop").Report.Pods[0]
	for _, saved := range []string{"all.yaml", "all.json.gz", "whole"} {
		got := harness.Offline(t).JSON("why pod/big -n shop --snapshot " + c.Dir + "/" + saved).Exit(1).Report
		checkSameReport(t, saved, &report.Report{Pods: []report.Pod{{Nodes: want.Nodes}}}, &report.Report{Pods: []report.Pod{{Nodes: got.Pods[0].Nodes}}})
		if hasGap(got, "pods") || !hasGap(got, "persistentvolumes") {
			t.Errorf("%s has gaps %v", saved, got.Gaps)
		}
	}
	if got := c.JSON("why pod/big -n shop --snapshot part").Report; !hasGap(got, "pods") {
		t.Errorf("a dump of one namespace has gaps %v", got.Gaps)
	}
}
