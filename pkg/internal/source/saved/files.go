package saved

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/source/wire"
)

var savedExtensions = []string{".json", ".yaml", ".yml"}

func namedAsObjects(name string) bool {
	return slices.Contains(savedExtensions, path.Ext(strings.TrimSuffix(strings.ToLower(name), ".gz")))
}

func hidden(name string) bool {
	return slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool {
		return strings.HasPrefix(part, ".") && part != "." && part != ".."
	})
}

var (
	// mentionsType tells a file of objects that is damaged from one that never had any.
	mentionsType = regexp.MustCompile(`\b(apiVersion|kind)"?\s*:`)
	// startsAsList is asked of a file with any other extension, since a log may quote an object.
	startsAsList = regexp.MustCompile(`^\s*(\{\s*"kind":\s*"\w+List"|(\{\s*)?"?apiVersion"?: "?v1"?,?\s+"?items"?:)`)
)

// readFile reads what the user named: an archive, a snapshot or objects.
func (l *loader) readFile(name string, in io.Reader) error {
	packed := &countingReader{in: in}
	unpacked, err := decompressed(packed)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	content := (&expansion{packed: packed}).of(unpacked)
	members := &expansion{packed: packed}
	visit := func(member string, in io.Reader) error { return l.readMember(name, member, in, members) }
	switch {
	case isZip(content):
		l.archived = true
		err = eachInZip(content, visit)
	case isTar(content):
		l.archived = true
		err = eachInTar(content, visit)
	case hasAt(content, 0, snapshotMagic):
		return l.addSnapshot(name, content)
	default:
		file := l.readObjects(name, "", newWithoutLogs(content))
		if l.fatal(file.fault) || !file.dump {
			return file.fault
		}
		l.files = append(l.files, file)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func (l *loader) readFolder(name string, folder fs.FS) error {
	err := eachInFolder(folder, func(member string, in io.Reader) error {
		packed := &countingReader{in: in}
		return l.readMember(name, member, packed, &expansion{packed: packed})
	})
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	// Collectors put other things beside their objects. In a folder without, a fault is one to correct.
	for _, file := range l.files {
		if len(l.skipped) == 0 && file.fault != nil && !file.cut() {
			return file.fault
		}
	}
	return nil
}

// readMember reads one file of a folder or an archive. Only what ends the whole reading is an error.
func (l *loader) readMember(in, name string, packed io.Reader, limit *expansion) error {
	name = path.Clean(name)
	if hidden(name) {
		return nil
	}
	if len(l.skipped)+len(l.files) >= maxObjects {
		return errTooMany
	}
	unpacked, err := decompressed(packed)
	if err != nil {
		unpacked = strings.NewReader("")
	}
	content := limit.of(unpacked)
	if hasAt(content, 0, snapshotMagic) && (l.archived || namedAsObjects(name)) {
		return l.addSnapshot(name, content)
	}
	text := newWithoutLogs(content)
	start, _ := text.in.Peek(4 << 10)
	file := savedFile{path: name}
	meant := mentionsType.Match(start) || impliedKind(name) != nil
	if namedAsObjects(name) || startsAsList.Match(start) {
		file = l.readObjects(filepath.Join(in, name), name, text)
	}
	switch {
	case limit.exceeded():
		return errExpanded
	case l.fatal(file.fault):
		if err := l.ctx.Err(); err != nil {
			return err
		}
		return file.fault
	case file.documents == 0 && (file.fault == nil || !meant || errors.Is(file.fault, wire.ErrNoObject)):
		l.skipped = append(l.skipped, name)
		file.fault = nil
	}
	if file.documents > 0 || namedAsObjects(name) {
		l.files = append(l.files, file)
	}
	return nil
}

func (l *loader) fatal(err error) bool {
	return err != nil && l.ctx.Err() != nil || errors.Is(err, errTooMany) || errors.Is(err, errExpanded) ||
		errors.Is(err, wire.ErrBeyondLimits)
}

func (l *loader) addSnapshot(name string, content *bufio.Reader) (err error) {
	if l.snapshot != nil {
		return fmt.Errorf("%s is a second snapshot; name one file", name)
	}
	l.snapshot, err = readSnapshot(l.ctx, content, l.request)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// readObjects reads a file as far as it can, and notes what it has lists of.
func (l *loader) readObjects(name, member string, text *withoutLogs) savedFile {
	file := savedFile{path: member}
	first := len(l.objects)
	implied := impliedKind(member)
	lastItem := first
	file.fault = l.input.EachDocument(name, text, func(doc wire.Document) error {
		if implied != nil && (doc.Kind == "" || doc.Kind == "List") {
			doc.APIVersion = implied.GroupVersion().String()
			doc.Kind = implied.Kind
		}
		lastItem = len(l.objects)
		if err := l.add(doc); err != nil {
			return err
		}
		file.note(doc)
		return nil
	})
	if errors.Is(file.fault, wire.ErrListEnd) {
		l.objects = l.objects[:lastItem] // in YAML, half an object looks like a whole one
	}
	for _, obj := range l.objects[first:] {
		if in := obj.GetNamespace(); in != "" && !slices.Contains(file.namespaces, in) {
			file.namespaces = append(file.namespaces, in)
		}
	}
	begun := slices.Concat(file.listed, file.open)
	file.dump = text.sawLogs || len(begun) > 1 && begun[0] == cluster.Node && begun[1] == cluster.Event &&
		file.lists > 0
	if file.dump && file.fault == nil && (text.end != nil || len(begun) == 0 || begun[len(begun)-1] != cluster.Pod) {
		file.fault = fmt.Errorf("%s: %w", name, wire.ErrCutShort)
	}
	if file.fault != nil && implied != nil {
		file.open = append(file.open, implied)
	}
	return file
}
