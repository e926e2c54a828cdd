package manifests

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	cliresource "k8s.io/cli-runtime/pkg/resource"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/source/wire"
)

// Files says where to read manifests from, as kubectl's -f, -R and -k do.
type Files struct {
	cliresource.FilenameOptions
	Stdin io.Reader
	// Namespace is that of the objects that name none.
	Namespace string
	// Chart is the folder of the chart that was rendered, of which Helm's comments have only the name.
	Chart string
	// Warn hears of what is read in a way that may not be meant.
	Warn func(string)

	input *wire.Input
}

// Read returns the manifests in order, also those that are to be skipped.
func (m Files) Read() ([]cluster.Manifest, error) {
	m.input = &wire.Input{}
	var manifests []cluster.Manifest
	add := func(doc document) error {
		for _, repeat := range doc.Repeats {
			m.warn("%s:%d: %s", doc.File, repeat.Line, repeated(repeat.Key))
		}
		if doc.List {
			return nil
		}
		manifest, err := m.decode(doc)
		if err != nil && doc.Template != "" {
			return fmt.Errorf("%s: %w", m.position(doc.Document), err)
		}
		manifests = append(manifests, manifest)
		return err
	}
	if err := m.eachDocument(add); err != nil {
		return nil, err
	}
	if len(manifests) == 0 {
		// An empty pipe usually means that the command before it failed, which must not pass for "all fine".
		return nil, fmt.Errorf("no objects in %s",
			strings.TrimSpace(strings.Join(append(slices.Clip(m.Filenames), m.Kustomize), " ")))
	}
	return manifests, nil
}

func (m Files) warn(format string, args ...any) {
	if m.Warn != nil {
		m.Warn(fmt.Sprintf(format, args...))
	}
}

func repeated(key string) string {
	if key == "kind" {
		return `the key "kind" is repeated, so an object is lost; is a --- missing?`
	}
	return fmt.Sprintf("the key %q is repeated; its last value is used", key)
}

// position is the template that Helm names, or else the file and line.
func (m Files) position(doc wire.Document) string {
	if _, within, found := strings.Cut(doc.Template, "/"); found && m.Chart != "" {
		return filepath.Join(m.Chart, within)
	}
	return cmp.Or(doc.Template, doc.Position())
}

func (m Files) eachDocument(visit func(document) error) error {
	if m.Kustomize != "" {
		if err := refuseChart(m.Kustomize); err != nil && !holds(m.Kustomize, "kustomization.yaml") {
			return fmt.Errorf("-k %s: %w", m.Kustomize, err)
		}
		return kustomize(m.Kustomize, visit)
	}
	for _, name := range m.Filenames {
		if name == "-" {
			if err := read(m.input, "stdin", m.Stdin, visit); err != nil {
				return err
			}
			continue
		}
		paths, err := m.expand(name)
		if err != nil {
			return fmt.Errorf("-f %s: %w", name, err)
		}
		for _, path := range paths {
			if err := readFile(m.input, path, visit); err != nil {
				return err
			}
		}
	}
	return nil
}

func readFile(input *wire.Input, path string, visit func(document) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return read(input, path, file, visit)
}

// read keeps the text as it goes, for the findings that quote it.
func read(input *wire.Input, file string, content io.Reader, visit func(document) error) error {
	kept := &text{file: file}
	return input.EachManifest(file, io.TeeReader(content, &kept.content), func(doc wire.Document) error {
		return visit(document{Document: doc, text: kept})
	})
}

const chartFile = "Chart.yaml"

func holds(folder, file string) bool {
	_, err := os.Stat(filepath.Join(folder, file))
	return err == nil
}

func refuseChart(folder string) error {
	if !holds(folder, chartFile) {
		return nil
	}
	return fmt.Errorf("%s is a Helm chart; render it with helm template, and pipe that to -f -", folder)
}

// expand lists the files that a file, a folder or a pattern stands for.
func (m Files) expand(name string) ([]string, error) {
	switch scheme, _, _ := strings.Cut(name, "://"); {
	case scheme == "http" || scheme == "https":
		return nil, errors.New("URLs are not fetched; download the file, or pipe it to -f -")
	case scheme == "oci" || strings.HasSuffix(name, ".tgz"):
		return nil, errors.New("a packaged chart is not a manifest; render it with helm template, and pipe that to -f -")
	}
	info, err := os.Stat(name)
	if err != nil {
		if matches, _ := filepath.Glob(name); len(matches) > 0 {
			return matches, nil
		}
		return nil, errors.Unwrap(err)
	}
	if !info.IsDir() {
		return []string{name}, nil
	}
	return m.filesIn(name)
}

func (m Files) filesIn(folder string) (paths []string, err error) {
	var below []string
	err = fs.WalkDir(os.DirFS(folder), ".", func(path string, entry fs.DirEntry, err error) error {
		switch full := filepath.Join(folder, path); {
		case err != nil:
			return err
		case entry.IsDir() && path != "." && !m.Recursive:
			if !strings.HasPrefix(entry.Name(), ".") {
				below = append(below, full)
			}
			return fs.SkipDir
		case entry.IsDir():
			return refuseChart(full)
		case slices.Contains(cliresource.FileExtensions, filepath.Ext(path)):
			paths = append(paths, full)
		}
		return nil
	})
	switch {
	case err != nil:
	case len(paths) == 0:
		err = errors.New("holds no .json, .yaml or .yml file; -R looks in the folders below it too")
	case len(below) > 0:
		m.warn("without -R, nothing in %s is read", phrase.Few(below))
	}
	return paths, err
}
