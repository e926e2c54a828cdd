// Command kubectl-placement explains where pods run, who owns them and how they are spread.
package main

import (
	"context"
	"os"

	"k8s.io/cli-runtime/pkg/genericiooptions"
	_ "k8s.io/client-go/plugin/pkg/client/auth" // kubeconfigs with an auth-provider

	"github.com/kubectl-placement/kubectl-placement/pkg/cmd"
)

// main handles no signal on purpose. There is nothing to undo, so Ctrl-C and a closed pipe
// end the process at once and without a word, whatever it is doing.
func main() {
	if os.Getenv("GOGC") == "" {
		paceCollector()
	}
	streams := genericiooptions.IOStreams{In: os.Stdin, Out: os.Stdout, ErrOut: os.Stderr}
	os.Exit(cmd.Run(context.Background(), os.Args[1:], streams))
}
