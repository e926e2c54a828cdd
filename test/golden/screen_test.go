package golden

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/kubectl-placement/kubectl-placement/internal/fixture"
)

const screenLines = 30

// jsonLine matches a patch that is not part of a command. A check may quote a line of the user's own JSON.
var jsonLine = regexp.MustCompile(`(?m)^ *\{"[^"]*":\S`)

// innerName matches what a simulation calls the objects that it makes.
var innerName = regexp.MustCompile(`[a-z0-9.-]+-new\d+`)

// yesOrNo matches a question that is answered with yes or no, and verdict how the answer starts.
var (
	yesOrNo = regexp.MustCompile(`^(why|nodes|spread) .*--(without|drain|upgrade|peak|node)\b`)
	verdict = regexp.MustCompile(`^(Yes, |No, |Not always: |It is not known whether |This is a simulation )`)
)

// checkScreen wants a default screen to be short, to start with its answer, and to be free of JSON and of inner names.
// A command is one line, however long.
func checkScreen(t *testing.T, ask fixture.Ask, text fixture.Output) {
	if strings.Contains(ask.Run, " -o ") || strings.Contains(ask.Run, " --color always") {
		return
	}
	if lines := strings.Count(text.Stdout, "\n"); lines > screenLines {
		t.Errorf("%s takes %d lines, and a screen has %d", ask.Run, lines, screenLines)
	}
	if yesOrNo.MatchString(ask.Run) && !strings.Contains(ask.Run, "--replicas max") && !verdict.MatchString(text.Stdout) {
		t.Errorf("%s does not start with yes or no", ask.Run)
	}
	for _, name := range innerName.FindAllString(text.Stdout, -1) {
		if !isReal(t, name) {
			t.Errorf("%s shows the inner name %s", ask.Run, name)
		}
	}
	if jsonLine.MatchString(text.Stdout) {
		t.Errorf("%s shows JSON", ask.Run)
	}
}

// isReal reports whether the situation's own cluster has the name.
func isReal(t *testing.T, name string) bool {
	objects, err := os.ReadFile(fixture.ClusterFile)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Contains(string(objects), name)
}
