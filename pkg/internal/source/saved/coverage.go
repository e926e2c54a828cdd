package saved

import (
	"errors"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/cluster"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/source/wire"
)

// savedFile is what one file shows of how much was saved, which kubectl's output does not say.
type savedFile struct {
	// path is within a folder or an archive.
	path             string
	documents, lists int
	// listed holds the kinds of each list that came to its end, and open those of the objects since.
	listed, open []*cluster.Kind
	// namespaces are those of its objects, in the order of the file.
	namespaces []string
	// dump is set for the stream of `kubectl cluster-info dump`.
	dump bool
	// fault is why the rest of it was not read.
	fault error
}

func (f *savedFile) note(doc wire.Document) {
	f.documents++
	written := doc.TypeMeta
	if doc.List {
		written = wire.ItemType(written)
	}
	if kind := cluster.AnyKindNamed(typeOf(written).GroupKind()); kind != nil && !slices.Contains(f.open, kind) {
		f.open = append(f.open, kind)
	}
	if doc.List {
		f.lists++
		f.listed = append(f.listed, f.open...)
		f.open = nil
	}
}

func (f *savedFile) cut() bool {
	return f.dump || errors.Is(f.fault, wire.ErrCutShort) || errors.Is(f.fault, wire.ErrListEnd) ||
		errors.Is(f.fault, errOnePage)
}

// dumped returns the namespaces that a dump has in full, and whether it was asked for all. Then it has a list of
// pods for each, in the order of their names, also for the two that every cluster has and that stay empty.
func (f *savedFile) dumped() (namespaces []string, all bool) {
	if f.fault != nil {
		return lists.First(f.namespaces, max(len(f.namespaces)-1, 0)), false
	}
	podLists := lists.Count(f.listed, func(kind *cluster.Kind) bool { return kind == cluster.Pod })
	return f.namespaces, podLists >= 4 && slices.IsSorted(f.namespaces) &&
		slices.Contains(f.namespaces, metav1.NamespaceDefault)
}

// troubleshootFolder is where troubleshoot.sh puts objects.
const troubleshootFolder = "cluster-resources"

func stem(name string) string {
	name = strings.TrimSuffix(path.Base(name), ".gz")
	return strings.TrimSuffix(name, path.Ext(name))
}

// kindCalled finds the kind that a collector names a file or a folder after: pods, pvcs, network-policy.
func kindCalled(name string) *cluster.Kind {
	name = strings.ReplaceAll(name, "-", "")
	for _, kind := range cluster.Kinds() {
		if name == kind.Resource || strings.EqualFold(name, kind.Kind) ||
			slices.Contains(kind.ShortNames, strings.TrimSuffix(name, "s")) {
			return kind
		}
	}
	return nil
}

// impliedKind is the kind of a file's objects, which older releases of troubleshoot.sh write without one.
func impliedKind(name string) *cluster.Kind {
	switch folder := path.Dir(name); troubleshootFolder {
	case path.Base(folder):
		return kindCalled(stem(name))
	case path.Base(path.Dir(folder)):
		return kindCalled(path.Base(folder))
	}
	return nil
}

// namespace is the one that the file's path says it was asked for, or "".
func (f *savedFile) namespace(dumpFolders sets.Set[string]) (namespace string) {
	folder := path.Dir(f.path)
	parts := strings.Split(folder, "/")
	if i := slices.Index(parts, "namespaces"); i >= 0 && i+1 < len(parts) {
		namespace = parts[i+1] // must-gather: namespaces/shop/core/pods.yaml
	} else if dumpFolders.Has(folder) {
		namespace = path.Base(folder) // a dump: shop/pods.json
	} else if kind := kindCalled(path.Base(folder)); kind != nil && kind.Namespaced {
		namespace = stem(f.path) // troubleshoot.sh: pods/shop.json
	}
	if slices.ContainsFunc(f.namespaces, func(other string) bool { return other != namespace }) {
		return ""
	}
	return namespace
}

// inventory is how much of each kind the files hold.
type inventory struct {
	// in holds the namespaces for which a kind has a list of its own, and namespaces all that are known to exist.
	in         map[*cluster.Kind]sets.Set[string]
	namespaces sets.Set[string]
	// unscoped holds the kinds with a list that does not say which namespaces it is of.
	unscoped sets.Set[*cluster.Kind]
	// broken holds the kinds with such a list that was not read to its end.
	broken sets.Set[*cluster.Kind]
	// cut is set if a dump is, so that it may lack namespaces altogether.
	cut bool
}

func takeInventory(files []savedFile, state *cluster.State) inventory {
	v := inventory{
		in: map[*cluster.Kind]sets.Set[string]{}, namespaces: sets.New(cluster.Names(state.Namespaces.In(""))...),
		unscoped: sets.New[*cluster.Kind](), broken: sets.New[*cluster.Kind](),
	}
	dumpFolders := sets.New[string]()
	for _, file := range files {
		if stem(file.path) == "replication-controllers" {
			dumpFolders.Insert(path.Dir(file.path))
		}
	}
	for _, file := range files {
		switch namespace := file.namespace(dumpFolders); {
		case file.dump:
			namespaces, all := file.dumped()
			v.cut = v.cut || file.fault != nil
			if all {
				namespaces = append(namespaces, metav1.NamespacePublic, corev1.NamespaceNodeLease)
			}
			v.add(slices.Concat(file.listed, file.open), namespaces...)
		case namespace != "" && file.fault != nil:
			v.add(file.open)
			v.namespaces.Insert(namespace)
		case namespace != "" && len(file.open) == 0:
			v.add(file.listed, namespace)
		case file.fault != nil:
			v.broken.Insert(file.open...)
			fallthrough
		default:
			v.unscoped.Insert(file.listed...)
		}
	}
	return v
}

func (v *inventory) add(kinds []*cluster.Kind, namespaces ...string) {
	v.namespaces.Insert(namespaces...)
	for _, kind := range lists.Distinct(kinds) {
		v.in[kind] = v.in[kind].Union(sets.New(namespaces...))
	}
}

// coverage is that of a kind of which the files have an object or a list.
func (v *inventory) coverage(kind *cluster.Kind, state *cluster.State) cluster.Coverage {
	switch {
	case v.broken.Has(kind):
		return cluster.Coverage{Problem: "only a part of the list could be read"}
	case !kind.Namespaced:
		return cluster.Coverage{Whole: true}
	}
	saved := v.in[kind]
	if saved == nil && !v.unscoped.Has(kind) {
		saved = v.in[cluster.Pod]
	}
	if saved == nil || v.unscoped.Has(kind) {
		// Wherever kubelets run, so do pods of the cluster's own, in a namespace of their own.
		hasKubelet := func(node *corev1.Node) bool { return node.Status.NodeInfo.KubeletVersion != "" }
		saved = sets.New(state.Pods.Namespaces()...)
		if len(saved) != 1 || !slices.ContainsFunc(state.Nodes.In(""), hasKubelet) {
			return cluster.Coverage{Whole: true}
		}
	}
	missing := sets.List(v.namespaces.Difference(saved))
	coverage := cluster.Coverage{Namespaces: sets.List(saved)}
	switch asked := saved.HasAll(metav1.NamespacePublic, corev1.NamespaceNodeLease); {
	case len(saved) == 0:
		coverage.Problem = "the saved files hold no namespace in full"
	case v.cut:
		coverage.Problem = "the saved files hold only namespace " + phrase.Few(coverage.Namespaces) + " in full"
	case !asked:
		coverage.Problem = "the saved files hold only namespace " + phrase.Few(coverage.Namespaces) +
			"; save with --all-namespaces"
	case len(missing) > 0:
		coverage.Problem = "the saved files lack namespace " + phrase.Few(missing)
	default:
		return cluster.Coverage{Whole: true}
	}
	return coverage
}
