package kubectl

import (
	"slices"
	"testing"

	"github.com/kballard/go-shellquote"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
)

func TestAShellReadsEveryWordBackUnchanged(t *testing.T) {
	words := []string{"", "a b", "it's", "$(reboot)", "a;b", "*", "~", "=x", `{"a":"\\"}`, "#", "plain-1.2/x=y"}
	got, err := shellquote.Split(Shell{}.Command("", words...))
	if err != nil || !slices.Equal(got[1:], words) {
		t.Errorf("read back %q (%v), want %q", got, err, words)
	}
	if got, want := Quote("$HOME"), "'$HOME'"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestACommandKeepsTheNamespaceAndTheContext(t *testing.T) {
	shell := Shell{Connection: []string{"--context", "eu prod"}}
	got := shell.On("rollout status", cluster.Deployment.Ref("shop", "web"), "--watch")
	if want := "kubectl rollout status deploy/web -n shop --watch --context 'eu prod'"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
