package cmd

import (
	"flag"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"k8s.io/cli-runtime/pkg/genericiooptions"
)

var profiled = flag.String("command", "", "the arguments that BenchmarkCommand runs, with --kubeconfig or --snapshot")

// BenchmarkCommand runs the plugin inside the test binary, for -cpuprofile and -memprofile.
func BenchmarkCommand(b *testing.B) {
	args := strings.Fields(*profiled)
	if !slices.Contains(args, "--kubeconfig") && !slices.Contains(args, "--snapshot") {
		b.Skip("needs -command, with --kubeconfig or --snapshot in it")
	}
	for b.Loop() {
		if Run(b.Context(), args, genericiooptions.IOStreams{Out: io.Discard, ErrOut: os.Stderr}) == exitNoAnswer {
			b.Fatal("no answer")
		}
	}
}
