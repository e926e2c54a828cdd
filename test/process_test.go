package test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/kubectl-placement/kubectl-placement/test/internal/harness"
)

func TestCtrlCEndsARequestThatNeverAnswers(t *testing.T) {
	asked := make(chan struct{}, 100)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		asked <- struct{}{}
		<-r.Context().Done()
	}))
	t.Cleanup(server.Close)
	cmd := harness.Offline(t).Command(harness.Plugin(t), "why", "--server", server.URL)
	endsQuietlyBy(t, syscall.SIGINT, cmd, func() {
		<-asked
		if err := cmd.Process.Signal(os.Interrupt); err != nil {
			t.Error(err)
		}
	})
}

func TestAClosedPipeIsQuiet(t *testing.T) {
	terminal := harness.Offline(t)
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer writer.Close()
	reader.Close()
	terminal.WriteFile("s.yaml", "{kind: Pod, metadata: {name: web}}")
	cmd := terminal.Command(harness.Plugin(t), "why", "web", "--snapshot", "s.yaml")
	cmd.Stdout = writer
	endsQuietlyBy(t, syscall.SIGPIPE, cmd, func() {})
}

func endsQuietlyBy(t *testing.T, signal syscall.Signal, cmd *exec.Cmd, meanwhile func()) {
	t.Helper()
	var stderr strings.Builder
	cmd.Stderr = &stderr
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	go meanwhile()
	err := cmd.Wait()
	if cmd.ProcessState.Sys().(syscall.WaitStatus).Signal() != signal || stderr.Len() > 0 {
		t.Errorf("ended with %v and said %q, want %v and silence", err, &stderr, signal)
	}
}
