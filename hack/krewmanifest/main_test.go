package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

const source = "../../krew-manifest.yaml"

func TestOnlyPlatformsWithAnArchiveAreRendered(t *testing.T) {
	archive := filepath.Join(t.TempDir(), "kubectl-placement_windows_arm64.zip")
	if err := os.WriteFile(archive, []byte("abc"), 0o600); err != nil {
		t.Fatal(err)
	}
	rendered, err := render(source, "v1.2.3", []string{archive})
	if err != nil {
		t.Fatal(err)
	}
	var m manifest
	if err := yaml.UnmarshalStrict(rendered, &m); err != nil {
		t.Fatal(err)
	}
	const sumOfABC = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
	got := m.Spec.Platforms
	if m.Spec.Version != "v1.2.3" || len(got) != 1 || got[0].SHA256 != sumOfABC ||
		!strings.HasSuffix(got[0].URI, "/v1.2.3/kubectl-placement_windows_arm64.zip") {
		t.Errorf("want v1.2.3 for windows/arm64 alone, got:\n%s", rendered)
	}
}

func TestBadArgumentsAreNamed(t *testing.T) {
	for _, tc := range []struct {
		version  string
		archives []string
		want     string
	}{
		{"1.2.3", nil, "must start with v"},
		{"v1.2.3", nil, "no archive"},
		{"v1.2.3", []string{"kubectl-placement_plan9_386.tar.gz"}, "no platform for kubectl-placement_plan9_386.tar.gz"},
		{"v1.2.3", []string{"gone/kubectl-placement_linux_amd64.tar.gz"}, "gone/"},
	} {
		if _, err := render(source, tc.version, tc.archives); err == nil || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("render(%s, %v) = %v, want an error with %q", tc.version, tc.archives, err, tc.want)
		}
	}
}
