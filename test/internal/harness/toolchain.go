package harness

import (
	"os"
	"slices"
	"strings"
)

// WithGo returns a terminal in which go has the caches and the network settings that the tests were built with.
func (term *Terminal) WithGo() *Terminal {
	term.t.Helper()
	variables := []string{"CGO_ENABLED=0", "GOFLAGS=-trimpath"}
	for _, name := range []string{"GOCACHE", "GOMODCACHE", "GOPATH", "GOPROXY", "GOSUMDB", "GOTOOLCHAIN"} {
		value, err := goCommand(".", "env", name)
		must(term.t, err)
		variables = append(variables, name+"="+value)
	}
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		if slices.Contains([]string{"HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY", "SSL_CERT_FILE", "SSL_CERT_DIR"}, strings.ToUpper(name)) {
			variables = append(variables, variable)
		}
	}
	return term.WithEnv(variables...)
}
