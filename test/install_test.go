package test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kubectl-placement/kubectl-placement/test/internal/harness"
)

const (
	module  = "github.com/kubectl-placement/kubectl-placement"
	testTag = "v0.99.0"
)

// newcomer is a terminal with Go, kubectl and a fresh clone in ./clone, but no plugin. The clone's
// origin, ./origin, holds the working tree as one tagged commit.
func newcomer(t *testing.T) *harness.Terminal {
	t.Helper()
	terminal := harness.Offline(t).WithGo()
	terminal = terminal.WithEnv("CHECKOUT="+harness.Root(t), "KREW_ROOT="+terminal.Dir+"/krew", "GOBIN="+terminal.Dir+"/gobin",
		"PATH="+strings.Join([]string{terminal.Dir + "/krew/bin", terminal.Dir + "/gobin", harness.KubeBin(t), os.Getenv("PATH")}, ":"))
	terminal.Shell(`
		git init -q origin
		git -C origin --work-tree "$CHECKOUT" add -A
		git -C origin -c user.name=test -c user.email=test@example.com commit -qm test
		git -C origin tag ` + testTag + `
		git clone -q origin clone`)
	return terminal
}

// answersWithNoCheckout removes the source and then asks each of the examples' questions through kubectl.
func answersWithNoCheckout(terminal *harness.Terminal) {
	terminal.Shell("rm -rf origin clone")
	for _, question := range suggestedQuestions(terminal.Try("kubectl placement examples").Exit(0).Mentions("placement why").Stdout) {
		terminal.Try("kubectl placement " + question + " --fail-on never").Exit(0)
	}
}

func TestKrewInstallFromAFreshClone(t *testing.T) {
	terminal := newcomer(t)
	terminal.Shell("make -C clone krew-install")
	terminal.Try("kubectl placement version").Exit(0).Mentions("Version: " + testTag)
	terminal.Shell("clone/bin/tools/validate-krew-manifest -skip-install -manifest clone/bin/krew/placement.yaml")
	installed := filepath.Join("krew", "store", "placement", testTag)
	terminal.Shell("test -s " + installed + "/LICENSE && test -x " + installed + "/kubectl_complete-placement")

	terminal.Shell("make -C clone krew-install VERSION=v0.99.1")
	terminal.Try("kubectl placement version").Mentions("Version: v0.99.1")
	terminal.Try("kubectl __complete placement vers").Mentions("version")
	answersWithNoCheckout(terminal)
}

func TestMakeInstallAndDemoFromAFreshClone(t *testing.T) {
	terminal := newcomer(t)
	terminal.Try("make -s -C clone demo").Exit(0).Mentions("WORKLOAD")
	terminal.Shell("make -C clone install")
	terminal.Try("kubectl __complete placement vers").Mentions("version")
	answersWithNoCheckout(terminal)
}

// A replace line in go.mod would break this.
func TestGoInstallAtAVersionFromAGitURL(t *testing.T) {
	terminal := newcomer(t)
	// A module cache of the test's own keeps the made-up version out of the real one, which is its first proxy.
	terminal.Shell(`
		git config --global "url.file://$PWD/origin.insteadOf" https://` + module + `
		export GOPROXY="file://$GOMODCACHE/cache/download,$GOPROXY" GONOPROXY=` + module + ` GOSUMDB=off
		GOMODCACHE="$PWD/modules" go install -modcacherw ` + module + `/cmd/kubectl-placement@` + testTag)
	terminal.Try("kubectl placement version").Exit(0).Mentions("Version: " + testTag)
	answersWithNoCheckout(terminal)
}
