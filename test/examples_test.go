package test

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/kubectl-placement/kubectl-placement/test/internal/harness"
)

var suggestedQuestion = regexp.MustCompile(`(?m)^ +kubectl placement (.* --snapshot example:\S+)$`)

// suggestedQuestions returns the arguments of each question that `examples` suggests.
func suggestedQuestions(listing string) []string {
	var questions []string
	for _, match := range suggestedQuestion.FindAllStringSubmatch(listing, -1) {
		questions = append(questions, match[1])
	}
	return questions
}

func TestEveryExampleIsListedWithQuestionsThatWork(t *testing.T) {
	terminal := harness.Offline(t)
	listing := terminal.Run("examples").Exit(0)
	files, _ := filepath.Glob(filepath.Join(harness.Root(t), "examples", "*.yaml"))
	for _, file := range files {
		listing.Mentions("--snapshot example:" + strings.TrimSuffix(filepath.Base(file), ".yaml"))
	}
	listing.Mentions("placement why ", "placement who-owns ", "placement spread ")
	for _, question := range suggestedQuestions(listing.Stdout) {
		terminal.Run(question + " --fail-on never").Exit(0)
	}
}

func TestAPrintedExampleGivesTheSameAnswer(t *testing.T) {
	terminal := harness.Offline(t)
	question, name, _ := strings.Cut(suggestedQuestions(terminal.Run("examples").Stdout)[0], " --snapshot example:")
	terminal.WriteFile("saved.yaml", terminal.Run("examples "+name).Exit(0).Stdout)

	builtIn := terminal.Run(question + " --snapshot example:" + name).Stdout
	saved := terminal.Run(question + " --snapshot saved.yaml").Stdout
	if want := strings.ReplaceAll(builtIn, "example:"+name, "saved.yaml"); saved != want {
		t.Errorf("got:\n%s\nwant:\n%s", saved, want)
	}

	terminal.Run(question + " --snapshot example:" + name + "x").Exit(2).Mentions("did you mean " + name)
	terminal.Run("examples nothing-like-it").Exit(2).Mentions("choose from", name)
}
