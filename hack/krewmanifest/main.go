// Command krewmanifest renders krew-manifest.yaml for the archives that its arguments name.
// A platform with no archive is left out, so that every checksum is of a real file.
package main

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"
)

const header = "# Rendered from krew-manifest.yaml. Do not edit.\n"

// manifest is a Krew Plugin. It is read strictly, so a field that is missing here is an error and not lost.
type manifest struct {
	APIVersion string          `json:"apiVersion"`
	Kind       string          `json:"kind"`
	Metadata   json.RawMessage `json:"metadata"`
	Spec       struct {
		Version          string     `json:"version"`
		Homepage         string     `json:"homepage"`
		ShortDescription string     `json:"shortDescription"`
		Description      string     `json:"description"`
		Caveats          string     `json:"caveats"`
		Platforms        []platform `json:"platforms"`
	} `json:"spec"`
}

type platform struct {
	Selector json.RawMessage `json:"selector"`
	URI      string          `json:"uri"`
	SHA256   string          `json:"sha256"`
	Bin      string          `json:"bin"`
}

func main() {
	version := flag.String("version", "", "the release's version, such as v0.1.0")
	output := flag.String("o", "", "the file to write")
	flag.Parse()
	rendered, err := render("krew-manifest.yaml", *version, flag.Args())
	if err == nil {
		err = os.WriteFile(*output, rendered, 0o644)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "krewmanifest:", err)
		os.Exit(1)
	}
}

func render(source, version string, archives []string) ([]byte, error) {
	if !strings.HasPrefix(version, "v") {
		return nil, fmt.Errorf("version %q must start with v, as in v0.1.0", version)
	}
	if len(archives) == 0 {
		return nil, errors.New("no archive was named")
	}
	text, err := os.ReadFile(source)
	if err != nil {
		return nil, err
	}
	var m manifest
	if err := yaml.UnmarshalStrict([]byte(strings.ReplaceAll(string(text), "${VERSION}", version)), &m); err != nil {
		return nil, fmt.Errorf("%s: %w", source, err)
	}
	for _, archive := range archives {
		i := slices.IndexFunc(m.Spec.Platforms, func(p platform) bool { return path.Base(p.URI) == filepath.Base(archive) })
		if i < 0 {
			return nil, fmt.Errorf("%s has no platform for %s", source, archive)
		}
		content, err := os.ReadFile(archive)
		if err != nil {
			return nil, err
		}
		m.Spec.Platforms[i].SHA256 = fmt.Sprintf("%x", sha256.Sum256(content))
	}
	m.Spec.Platforms = slices.DeleteFunc(m.Spec.Platforms, func(p platform) bool { return p.SHA256 == "" })
	rendered, err := yaml.Marshal(m)
	return append([]byte(header), rendered...), err
}
