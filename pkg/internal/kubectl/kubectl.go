package kubectl

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// Shell writes commands that reach the cluster that the question was asked of.
type Shell struct {
	// Connection holds the flags that chose the cluster, such as --context and its value.
	Connection []string
	// Source holds the plugin's own flags that a follow-up question needs, such as --snapshot.
	Source []string
	// Inputs holds those of them that say what is read. The others are for commands that simulate.
	Inputs []string
}

// Command writes `kubectl ARGS`, with -n unless namespace is "".
func (s Shell) Command(namespace string, args ...string) string {
	words := slices.Concat([]string{"kubectl"}, args)
	if namespace != "" {
		words = append(words, "-n", namespace)
	}
	words = append(words, s.Connection...)
	for i, word := range words {
		words[i] = Quote(word)
	}
	return strings.Join(words, " ")
}

// On writes `kubectl VERB TYPE/NAME -n NAMESPACE ARGS`.
func (s Shell) On(verb string, object report.Ref, args ...string) string {
	words := append(strings.Fields(verb), phrase.Short(object))
	if object.Namespace != "" {
		words = append(words, "-n", object.Namespace)
	}
	return s.Command("", append(words, args...)...)
}

// Ask writes a follow-up question to this plugin about object.
func (s Shell) Ask(subcommand string, object report.Ref, args ...string) string {
	return s.On("placement "+subcommand, object, slices.Concat(args, s.Source)...)
}

// AskOwners writes the follow-up question who-owns, which simulates nothing and so takes no what-if but -f.
func (s Shell) AskOwners(object report.Ref) string {
	return s.On("placement who-owns", object, s.Inputs...)
}

var plainWord = regexp.MustCompile(`^[\w@%+:,./-][\w@%+=:,./-]*$`)

// Quote makes word one literal shell word. It uses single quotes, which keep JSON legible.
func Quote(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// JSON writes an API value or a patch, which always encode. Equal values give equal text.
func JSON[T any](value T) string {
	text, _ := json.Marshal(value)
	return string(text)
}
