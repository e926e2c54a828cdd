package test

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kubectl-placement/kubectl-placement/test/internal/harness"
)

var updateDocs = flag.Bool("update", false, "rewrite the output that the README and docs/ show")

// offlineCommand matches the commands whose output depends on the checkout alone.
var offlineCommand = regexp.MustCompile(`(?s)^kubectl placement (.*--snapshot[ =\\\n]+examples?[:/]|examples\b)`)

func TestShownOutputIsTrue(t *testing.T) {
	root := harness.Root(t)
	pages, _ := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	top, _ := filepath.Glob(filepath.Join(root, "*.md"))
	for _, page := range append(top, pages...) {
		t.Run(filepath.Base(page), func(t *testing.T) {
			shown, err := os.ReadFile(page)
			if err != nil {
				t.Fatal(err)
			}
			terminal := harness.Offline(t)
			terminal.Dir = root
			actual := withOutput(string(shown), func(command string) string {
				// Standing in for kubectl lets this run without the control plane's binaries.
				result := terminal.Try(`kubectl() { shift; kubectl-placement "$@"; }; exec 2>&1; ` + command)
				return result.Stdout
			})
			if diff := cmp.Diff(string(shown), actual); diff != "" && !*updateDocs {
				t.Errorf("the page is out of date; `make docs` rewrites it (-shown +actual):\n%s", diff)
			} else if diff != "" {
				if err := os.WriteFile(page, []byte(actual), 0o644); err != nil {
					t.Fatal(err)
				}
			}
		})
	}
}

// withOutput replaces what follows each offline `$ command` in a fenced block, up to the next one or the fence.
func withOutput(page string, run func(command string) string) string {
	var out strings.Builder
	var fenced, replacing bool
	lines := strings.SplitAfter(page, "\n")
	for i := 0; i < len(lines); i++ {
		line := lines[i]
		isCommand := fenced && strings.HasPrefix(line, "$ ")
		if strings.HasPrefix(line, "```") {
			fenced, replacing = !fenced, false
		}
		if !isCommand {
			if !replacing {
				out.WriteString(line)
			}
			continue
		}
		if replacing {
			out.WriteString("\n")
		}
		for strings.HasSuffix(line, "\\\n") {
			i++
			line += lines[i]
		}
		out.WriteString(line)
		command := strings.TrimPrefix(line, "$ ")
		if replacing = offlineCommand.MatchString(command); replacing {
			out.WriteString(run(command))
		}
	}
	return out.String()
}

func TestOnlyTheOutputOfOfflineCommandsIsReplaced(t *testing.T) {
	page := func(first, second string) string {
		return "$ kubectl placement why --snapshot example:prose\ntext\n```console\n" +
			"$ kubectl placement why --snapshot example:a\n" + first +
			"$ kubectl placement why pod/live\nkept\n" +
			"$ kubectl placement why \\\n  --snapshot examples/b.yaml\n" + second + "```\nafter\n"
	}
	got := withOutput(page("old\n\nolder\n", ""), func(string) string { return "new\n" })
	if diff := cmp.Diff(page("new\n\n", "new\n"), got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
