// Package golden runs the plugin on small saved clusters, and compares its answers with recorded ones.
package golden

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"
	"k8s.io/client-go/util/jsonpath"

	"github.com/kubectl-placement/kubectl-placement/internal/fixture"
	"github.com/kubectl-placement/kubectl-placement/internal/shortform"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

var (
	update    = flag.Bool("update", false, "rewrite the recorded output")
	inProcess = flag.Bool("in-process", false, "run the situations one after the other, for a debugger or a profile")
)

func TestGolden(t *testing.T) {
	for _, situation := range fixture.Situations(t, "testdata") {
		t.Run(situation.Name, func(t *testing.T) {
			if !*inProcess {
				runApart(t, situation.Name)
				return
			}
			fixture.Enter(t, situation.Inputs.Files...)
			archive := situation.Inputs
			for _, ask := range situation.Asks {
				archive.Files = slices.Concat(archive.Files, answer(t, ask))
			}
			compare(t, situation.Path, txtar.Format(&archive))
		})
	}
}

// runApart runs one situation in a process of its own, beside the others. They cannot share one, because the working
// folder and Kubernetes' feature gates belong to the process.
func runApart(t *testing.T, name string) {
	t.Parallel()
	only := "-test.run=^TestGolden$/^" + regexp.QuoteMeta(name) + "$"
	child := exec.CommandContext(t.Context(), os.Args[0], only, "-in-process", fmt.Sprintf("-update=%t", *update))
	if output, err := child.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}

func TestEveryCodeFiresSomewhereAndStaysQuietSomewhere(t *testing.T) {
	var fires, quiet []report.Code
	for _, situation := range fixture.Situations(t, "testdata") {
		for _, ask := range situation.Asks {
			fires = append(fires, ask.Fires...)
			quiet = append(quiet, ask.Quiet...)
		}
	}
	for _, code := range report.Codes() {
		if !slices.Contains(fires, code) {
			t.Errorf("no ask has %s under `fires`", code)
		}
		if !slices.Contains(quiet, code) {
			t.Errorf("no ask has %s under `quiet`", code)
		}
	}
	for _, code := range quiet {
		if code.Severity() == "" {
			t.Errorf("%s is under `quiet`, but is no code", code)
		}
	}
}

// answer checks what the ask expects, and returns what is recorded: the text, and the report if the ask wants that.
func answer(t *testing.T, ask fixture.Ask) []txtar.File {
	text := fixture.Run(t, ask.Run)
	checkText(t, ask, text)
	files := []txtar.File{{Name: fmt.Sprintf("%s (exit %d)", ask.Run, text.Exit), Data: []byte(text.Stdout)}}
	if text.Stderr != "" {
		files = append(files, txtar.File{Name: "stderr", Data: []byte(text.Stderr)})
	}
	if text.Exit == 2 {
		return files
	}
	asJSON := fixture.Run(t, ask.Run+" -o json")
	if asJSON.Exit != text.Exit {
		t.Errorf("%s: exit %d, but %d with -o json", ask.Run, text.Exit, asJSON.Exit)
	}
	checkReport(t, ask, []byte(asJSON.Stdout))
	var r report.Report
	if err := json.Unmarshal([]byte(asJSON.Stdout), &r); err != nil {
		t.Fatalf("%s: %v", ask.Run, err)
	}
	checkScreen(t, ask, text)
	checkExitIsExplained(t, ask, text, &r)
	checkHarmIsStated(t, ask, &r)
	followNext(t, ask, text.Stdout, &r)
	if !ask.JSON {
		return files
	}
	return append(files, txtar.File{Name: "json", Data: []byte(fold(t, []byte(asJSON.Stdout), ""))})
}

func checkText(t *testing.T, ask fixture.Ask, got fixture.Output) {
	if ask.Exit == nil && got.Exit == 2 || ask.Exit != nil && got.Exit != *ask.Exit {
		t.Errorf("%s: unexpected exit %d\n%s", ask.Run, got.Exit, got.Stderr)
	}
	text := oneLine(got.Stdout + got.Stderr)
	for _, words := range ask.Says {
		if !strings.Contains(text, words) {
			t.Errorf("%s: does not say %q", ask.Run, words)
		}
	}
	for _, words := range ask.Omits {
		if strings.Contains(text, words) {
			t.Errorf("%s: says %q", ask.Run, words)
		}
	}
}

// oneLine undoes the wrapping and alignment of a screen.
func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func checkReport(t *testing.T, ask fixture.Ask, document []byte) {
	var fields shortform.Object
	if err := json.Unmarshal(document, &fields); err != nil {
		t.Fatalf("%s: %v", ask.Run, err)
	}
	lookUp := func(path string) string {
		var found strings.Builder
		query := jsonpath.New(ask.Run).AllowMissingKeys(true)
		if err := query.Parse("{" + path + "}"); err != nil {
			t.Fatalf("%s: %v", ask.Run, err)
		}
		if err := query.Execute(&found, fields); err != nil {
			t.Errorf("%s: %s: %v", ask.Run, path, err)
		}
		return found.String()
	}
	codes := strings.Fields(lookUp(".findings[*].code"))
	for _, code := range slices.Concat(ask.Fires, ask.Quiet) {
		if got, want := slices.Contains(codes, string(code)), slices.Contains(ask.Fires, code); got != want {
			t.Errorf("%s: %s fires: %t, want %t", ask.Run, code, got, want)
		}
	}
	for path, want := range ask.Report {
		if got := lookUp(path); got != want {
			t.Errorf("%s: %s is %q, want %q", ask.Run, path, got, want)
		}
	}
}

func compare(t *testing.T, path string, got []byte) {
	if *update {
		// The other situations' processes read every file, and must not find half of one.
		draft := path + ".new"
		if err := os.WriteFile(draft, got, 0o644); err != nil {
			t.Fatal(err)
		}
		if err := os.Rename(draft, path); err != nil {
			t.Fatal(err)
		}
		return
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(strings.Split(string(want), "\n"), strings.Split(string(got), "\n")); diff != "" {
		t.Errorf("the output differs (-recorded +got); `make golden` records it:\n%s", diff)
	}
}
