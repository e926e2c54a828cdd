package test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-placement/kubectl-placement/pkg/report"
	"github.com/kubectl-placement/kubectl-placement/test/internal/harness"
)

// comparers are the functions that take a finding code only to look for it.
var comparers = []string{"has", "Contains", "remedyOf"}

func TestEachFindingCodeIsBuiltInOneFile(t *testing.T) {
	paths, err := filepath.Glob(filepath.Join(harness.Root(t), "pkg", "internal", "*", "*.go"))
	if err != nil {
		t.Fatal(err)
	}
	builders := map[report.Code][]string{}
	for _, path := range paths {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		for code := range codesBuiltIn(file) {
			builders[code] = append(builders[code], filepath.Join(file.Name.Name, filepath.Base(path)))
		}
	}
	for _, code := range report.Codes() {
		if len(builders[code]) != 1 {
			t.Errorf("%s is built in %q; keep the constructors of all its causes in one file, "+
				"and add a function that only looks for a code to comparers", code, builders[code])
		}
	}
}

// codesBuiltIn takes every mention of a code for a constructor, unless it is compared, listed or a key.
func codesBuiltIn(file *ast.File) sets.Set[report.Code] {
	built := sets.New[report.Code]()
	ast.PreorderStack(file, nil, func(node ast.Node, parents []ast.Node) bool {
		selector, isSelector := node.(*ast.SelectorExpr)
		if !isSelector {
			return true
		}
		pkg, isName := selector.X.(*ast.Ident)
		if isName && pkg.Name == "report" && !onlyReads(parents[len(parents)-1], selector) {
			built.Insert(report.Code(selector.Sel.Name))
		}
		return true
	})
	return built
}

func onlyReads(parent ast.Node, code ast.Expr) bool {
	switch parent := parent.(type) {
	case *ast.BinaryExpr, *ast.CaseClause, *ast.CompositeLit:
		return true
	case *ast.KeyValueExpr:
		return parent.Key == code
	case *ast.CallExpr:
		return slices.Contains(comparers, calledName(parent))
	}
	return false
}

func calledName(call *ast.CallExpr) string {
	switch function := call.Fun.(type) {
	case *ast.Ident:
		return function.Name
	case *ast.SelectorExpr:
		return function.Sel.Name
	}
	return ""
}
