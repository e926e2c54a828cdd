package test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
	"github.com/xeipuuv/gojsonschema"
	"sigs.k8s.io/yaml"

	"github.com/kubectl-placement/kubectl-placement/test/internal/harness"
)

const brokenSelector = `{apiVersion: v1, kind: Service, metadata: {name: login}, spec: {selector: {app: gone}, ports: [{port: 80}]}}`

// runStep runs a step of action.yml as a runner would.
func runStep(t *testing.T, terminal *harness.Terminal, step int, inputs map[string]string) *harness.Result {
	t.Helper()
	var action struct {
		Inputs map[string]struct{ Default string }
		Runs   struct {
			Steps []struct {
				Run string
				Env map[string]string
			}
		}
	}
	root := harness.Root(t)
	if err := yaml.Unmarshal([]byte(terminal.Shell("cat '"+filepath.Join(root, "action.yml")+"'")), &action); err != nil {
		t.Fatal(err)
	}
	env := []string{"GITHUB_ACTION_PATH=" + root, "RUNNER_TEMP=" + terminal.Dir, "RUNNER_OS=Linux", "RUNNER_ARCH=X64"}
	for _, file := range []string{"GITHUB_OUTPUT", "GITHUB_PATH", "GITHUB_STEP_SUMMARY"} {
		env = append(env, file+"="+terminal.WriteFile(file, ""))
	}
	for variable, expression := range action.Runs.Steps[step].Env {
		name := regexp.MustCompile(`inputs\.(\S+)`).FindStringSubmatch(expression)[1]
		input, declared := action.Inputs[name]
		if !declared {
			t.Fatalf("action.yml has no input %s", name)
		}
		env = append(env, variable+"="+cmp.Or(inputs[name], input.Default))
	}
	return terminal.WithEnv(env...).Try(action.Runs.Steps[step].Run)
}

func TestActionAnnotatesSummarizesAndFails(t *testing.T) {
	const checkStep = 2
	terminal := harness.Offline(t)
	terminal.WriteFile("my app/100%/login.yaml", "# A change.\n"+brokenSelector)
	inputs := map[string]string{"manifests": "my app\n", "snapshot": "example:zone-at-risk", "sarif": "out.sarif"}
	runStep(t, terminal, checkStep, inputs).Exit(1).Mentions("::error title=NoReadyEndpoints,file=my app/100%25/login.yaml,line=2::")
	terminal.Try(`cat GITHUB_OUTPUT GITHUB_STEP_SUMMARY`).Mentions("exit-code=1", "### This change would take svc/login down")
	terminal.Shell(`cmp GITHUB_STEP_SUMMARY "$(sed -n s/^markdown=//p GITHUB_OUTPUT)"`)
	result := validSARIF(t, terminal.Shell("cat out.sarif")).Runs[0].Results[0]
	if place := result.Locations[0].PhysicalLocation; *place.ArtifactLocation.URI != "my%20app/100%25/login.yaml" ||
		*place.Region.StartLine != 2 || *result.RuleID != "NoReadyEndpoints" {
		t.Errorf("the first result is %s at %s:%d", *result.RuleID, *place.ArtifactLocation.URI, *place.Region.StartLine)
	}

	inputs["fail-on"] = "never"
	runStep(t, terminal, checkStep, inputs).Exit(0)
	inputs["args"] = "--ignore=Nothing"
	runStep(t, terminal, checkStep, inputs).Exit(2).Mentions("--ignore Nothing is not known")
}

func TestActionInstallsOnlyAReleaseThatMatchesItsChecksum(t *testing.T) {
	const installStep, release = 1, "site/kubectl-placement/kubectl-placement/releases/download/v1.0.0"
	terminal := harness.Offline(t)
	terminal.WriteFile(release+"/kubectl-placement", "the release")
	pack := "cd " + release + "; tar -czf kubectl-placement_linux_amd64.tar.gz kubectl-placement"
	terminal.Shell(pack + "; shasum -a 256 *.tar.gz >checksums.txt")
	server := httptest.NewServer(http.FileServer(http.Dir(filepath.Join(terminal.Dir, "site"))))
	defer server.Close()
	terminal = terminal.WithEnv("GITHUB_SERVER_URL=" + server.URL)

	inputs := map[string]string{"version": "v1.0.0"}
	runStep(t, terminal, installStep, inputs).Exit(0)
	terminal.Try(`cat "$(cat GITHUB_PATH)/kubectl-placement"`).Mentions("the release")
	terminal.WriteFile(release+"/kubectl-placement", "something else")
	terminal.Shell(pack)
	runStep(t, terminal, installStep, inputs).Exit(1).Mentions("FAILED")
}

func TestSARIFIsValidWithoutFilesOrFindings(t *testing.T) {
	const command = "check -f - -o sarif --snapshot example:zone-at-risk"
	for manifest, wantResults := range map[string]bool{
		brokenSelector: true,
		`{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: c, image: app}]}}`: false,
	} {
		results := validSARIF(t, harness.Offline(t).WithStdin(manifest).Run(command).Stdout).Runs[0].Results
		if severe := len(results) > 0 && results[0].Level == "error"; severe != wantResults {
			t.Errorf("%s gives %d results", manifest, len(results))
		}
	}
}

// validSARIF checks a log against the schema of SARIF 2.1.0.
func validSARIF(t *testing.T, text string) (log *sarif.Report) {
	t.Helper()
	// The library carries the schema as a constant, and would itself validate only what it has encoded again.
	list := exec.CommandContext(t.Context(), "go", "list", "-f", "{{.Dir}}", reflect.TypeOf(log).Elem().PkgPath())
	folder, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	source, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(folder)), "schema.go"))
	if err != nil {
		t.Fatal(err)
	}
	schema := source[bytes.IndexByte(source, '`')+1 : bytes.LastIndexByte(source, '`')]
	result, err := gojsonschema.Validate(gojsonschema.NewBytesLoader(schema), gojsonschema.NewStringLoader(text))
	if err != nil || !result.Valid() {
		t.Fatalf("not valid: %v %v\n%s", err, result, text)
	}
	if err := json.Unmarshal([]byte(text), &log); err != nil {
		t.Fatal(err)
	}
	return log
}
