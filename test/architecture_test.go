package test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kubectl-placement/kubectl-placement/test/internal/harness"
)

// packageOrder is that of docs/architecture.md. A package imports only those before it.
var packageOrder = []string{
	"report", "lists", "phrase", "provider", "crd", "cluster", "kubectl", "selectors", "netpol", "emulation",
	"wire", "source", "saved", "redact", "live", "manifests", "clustertest",
	"workload", "admission", "endpoints", "eviction", "status", "fate", "specdiff",
	"scheduling", "autoscaling", "queues", "whatif", "limits", "action", "prove", "obstacle", "diagnose", "capacity", "drain", "advise", "writers", "deletion", "monitors", "question", "ownership", "spread",
	"why", "nodes", "check", "diff", "render", "cmd",
}

// questions do not import each other.
var questions = []string{"ownership", "spread", "why", "nodes"}

// reservedImports holds, by import path prefix, the only packages that may import it.
var reservedImports = map[string][]string{
	"k8s.io/kubernetes/pkg/scheduler": {"scheduling"},
	"github.com/spf13/cobra":          {"cmd"},
}

func TestPackagesImportOnlyThoseBeforeThem(t *testing.T) {
	err := filepath.WalkDir(filepath.Join(harness.Root(t), "pkg"), func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		if !slices.Contains(packageOrder, file.Name.Name) {
			t.Errorf("%s: give package %s its place here and in docs/architecture.md", path, file.Name.Name)
		}
		for _, spec := range file.Imports {
			if imported := strings.Trim(spec.Path.Value, `"`); !mayImport(file.Name.Name, imported) {
				t.Errorf("%s may not import %s", path, imported)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func mayImport(importer, imported string) bool {
	for prefix, allowed := range reservedImports {
		if strings.HasPrefix(imported, prefix) {
			return slices.Contains(allowed, importer)
		}
	}
	name := filepath.Base(imported)
	switch {
	case !strings.HasPrefix(imported, module+"/pkg/"):
		return true
	case importer == "render":
		return slices.Contains([]string{"report", "lists", "phrase"}, name)
	case slices.Contains(questions, importer) && slices.Contains(questions, name):
		return false
	}
	return slices.Index(packageOrder, name) < slices.Index(packageOrder, importer)
}
