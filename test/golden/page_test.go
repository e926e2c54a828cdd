package golden

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"
	"golang.org/x/tools/txtar"

	"github.com/kubectl-placement/kubectl-placement/internal/fixture"
)

const markup = `</title></svg></pre>"><script>alert(1)</script><img src=//example.com>`

// markedUp has markup wherever a page shows a cluster's text.
var markedUp = strings.ReplaceAll(`
- {kind: Node, name: n1, zone: 'MARKUP', labels: {karpenter.sh/nodepool: 'MARKUP', disk: SSD}}
- {kind: Node, name: dead, zone: b, down: true}
- {kind: Deployment, name: web, pods: [pending, pending], template: {nodeSelector: {disk: ssd}}}
- {kind: Service, name: web}
- {kind: Pod, name: stuck, node: n1, status: {containerStatuses: [{name: app, state: {waiting: {reason: ErrImagePull, message: 'MARKUP'}}}]}}
`, "MARKUP", markup)

// read returns a page's elements by name, and its text.
func read(t *testing.T, page string) (elements map[string]int, text string) {
	t.Helper()
	root, err := html.Parse(strings.NewReader(page))
	if err != nil {
		t.Fatal(err)
	}
	elements = map[string]int{}
	for node := range root.Descendants() {
		if node.Type == html.TextNode && node.Parent.Data != "style" && node.Parent.Data != "script" {
			text += node.Data + "\n"
		}
		if node.Type == html.ElementNode {
			elements[node.Data]++
		}
		loads := func(a html.Attribute) bool {
			return a.Key == "src" || a.Key == "href" || strings.HasPrefix(a.Key, "on")
		}
		if slices.ContainsFunc(node.Attr, loads) {
			t.Errorf("<%s> has %v", node.Data, node.Attr)
		}
	}
	return elements, text
}

func TestAPageKeepsTextAsTextAndLoadsNothing(t *testing.T) {
	fixture.Enter(t, txtar.File{Name: fixture.ClusterFile, Data: []byte(markedUp)},
		txtar.File{Name: "before-" + fixture.ClusterFile, Data: []byte("- {kind: Node, name: dead}")})
	for _, command := range []string{
		"why -A", "why stuck", "why deploy/web", "spread svc/web", "diff before-cluster.yaml cluster.yaml",
	} {
		elements, text := read(t, fixture.Run(t, command+" -o html").Stdout)
		if elements["script"] != 1 || elements["img"] != 0 || elements["svg"] == 0 || elements["h1"] != 1 {
			t.Errorf("%s has %v", command, elements)
		}
		if !strings.Contains(text, markup) || !strings.Contains(text, "CPU: 0% taken, 4 free") || !strings.Contains(text, "State: unreachable") {
			t.Errorf("%s lacks a node:\n%s", command, text)
		}
	}
}

// terminalOnly matches what has no place on a page: a flag for more, and a bar of letters.
var terminalOnly = regexp.MustCompile(`-o wide|-o yaml lists|(?m)^[#.]+ +\d+%|^#+x*$|# ready`)

const pageCluster = `
- {kind: Node, name: a1, zone: a}
- {kind: Node, name: b1, zone: b}
- {kind: Node, name: c1, zone: c, down: true}
- {kind: Deployment, name: big, pods: [a1, pending, pending], template: {requests: {cpu: 3800m}}}
- {kind: StatefulSet, name: db, pods: [b1]}
- {kind: Service, name: db}
- {kind: Deployment, name: cart, pods: [a1]}
- {kind: Service, name: cart, spec: {selector: {app: Cart}}}`

const calmCluster = `
- {kind: Node, name: a1, zone: a}
- {kind: Node, name: b1, zone: b}
- {kind: Node, name: c1, zone: c}
- {kind: Deployment, name: cart, pods: [a1]}
- {kind: Service, name: cart}`

func enterPageClusters(t *testing.T) {
	t.Helper()
	fixture.Enter(t, txtar.File{Name: fixture.ClusterFile, Data: []byte(pageCluster)},
		txtar.File{Name: "private/calm-" + fixture.ClusterFile, Data: []byte(calmCluster)},
		txtar.File{Name: "private/cart.yaml", Data: []byte("- {kind: Service, name: cart, spec: {selector: {app: Cart}}}")})
}

func TestAPageSaysWhatItIsAbout(t *testing.T) {
	enterPageClusters(t)
	const calm = " --snapshot private/calm-cluster.yaml"
	for _, tc := range []struct {
		ask string
		// inOrder is in the page's text in this order, and omitted is not in it.
		inOrder, omitted []string
	}{
		{"why -A", []string{
			"cluster.yaml", "why -A", "Services that are down", "svc/cart in default", "app=Cart", "Caution:", "kubectl patch svc/cart",
			"Copy", "3 nodes, by zone and pool", "■ full", "✕ unreachable", "Waiting pods",
		}, []string{"Simulation."}},
		{"why deploy/cart --replicas max" + calm, []string{"Simulation.", "--replicas max"}, nil},
		{"why deploy/big", []string{"● holds 1 pod", "▲ ruled out: cpu", "CPU: 9"}, []string{"Services that"}},
		{"why deploy/big --node b1", []string{"--node b1", "◎ asked about"}, nil},
		{"why", []string{"new node", "+ gets 1 pod", "In the plan: gets 1 pod of deploy/big"}, nil},
		{"why node/b1", []string{"◎ asked about", "Name: b1"}, nil},
		{"nodes" + calm, []string{"calm-cluster.yaml", "↓ could go"}, []string{"private/"}},
		{"why -A --without zone/b", []string{
			"Simulation.", "why -A --snapshot cluster.yaml --without zone/b", "Services that would be down", "svc/db in default",
			"would act on the real cluster", "⊘ supposed lost", "✕ unreachable",
		}, nil},
		{"why -A --without zone/south --snapshot example:zone-outage", []string{"would delete real objects"}, []string{"kubectl delete"}},
		{"why deploy/cart --replicas 3" + calm, []string{"Simulation.", "deploy/cart -n default --replicas 3"}, []string{"✕"}},
		{"diff private/calm-cluster.yaml cluster.yaml", []string{
			"calm-cluster.yaml and cluster.yaml", "from 2026-03-01", "Services that went down", "svc/cart in default", "cart -> Cart",
			"WHAT CHANGED", "Δ changed",
		}, []string{"private/"}},
	} {
		_, text := read(t, fixture.Run(t, tc.ask+" -o html").Stdout)
		rest := text
		for _, want := range tc.inOrder {
			at := strings.Index(rest, want)
			if at < 0 {
				t.Errorf("%s: %q is missing or out of order in:\n%s", tc.ask, want, text)
				break
			}
			rest = rest[at:]
		}
		for _, unwanted := range tc.omitted {
			if strings.Contains(text, unwanted) {
				t.Errorf("%s: %q is in:\n%s", tc.ask, unwanted, text)
			}
		}
	}
}

func TestAPageOfASimulationOffersOnlyQuestionsToCopy(t *testing.T) {
	enterPageClusters(t)
	page := fixture.Run(t, "why -A --without zone/b -o html").Stdout
	if !strings.Contains(page, "kubectl patch") {
		t.Fatalf("no command changes the cluster in:\n%s", page)
	}
	for _, copyable := range regexp.MustCompile(`<pre>([^<]*)</pre><button`).FindAllStringSubmatch(page, -1) {
		if !strings.HasPrefix(copyable[1], "kubectl placement ") {
			t.Errorf("a button copies %s", copyable[1])
		}
	}
}

func TestAPageNamesNoFolderOfItsSender(t *testing.T) {
	enterPageClusters(t)
	folder, err := filepath.Abs("private")
	if err != nil {
		t.Fatal(err)
	}
	ask := fmt.Sprintf("check -f '%[1]s/cart.yaml' --snapshot '%[1]s/calm-cluster.yaml' --token secret -o html", folder)
	_, text := read(t, fixture.Run(t, ask).Stdout)
	if strings.Contains(text, "private") || strings.Contains(text, "secret") || !strings.Contains(text, "cart.yaml:") {
		t.Errorf("%s:\n%s", ask, text)
	}
}

func TestAPageAllowsItsOwnScript(t *testing.T) {
	enterPageClusters(t)
	page := fixture.Run(t, "why -o html").Stdout
	_, script, _ := strings.Cut(page, "<script>")
	script, _, _ = strings.Cut(script, "</script>")
	digest := sha256.Sum256([]byte(script))
	if want := "'sha256-" + base64.StdEncoding.EncodeToString(digest[:]) + "'"; !strings.Contains(html.UnescapeString(page), want) {
		t.Errorf("the content security policy lacks %s", want)
	}
}

func TestEveryAnswerHasAPageAndMarkdown(t *testing.T) {
	for _, situation := range fixture.Situations(t, "testdata") {
		t.Run(situation.Name, func(t *testing.T) {
			fixture.Enter(t, situation.Inputs.Files...)
			ask := situation.Asks[0].Run
			want := fixture.Run(t, ask)
			for format, heading := range map[string]string{"html": "<h1>", "markdown": "### "} {
				got := fixture.Run(t, ask+" -o "+format)
				if got.Exit != want.Exit || want.Exit != 2 && !strings.Contains(got.Stdout, heading) {
					t.Errorf("%s -o %s: %v", ask, format, got)
				}
				if format != "html" {
					continue
				}
				if _, text := read(t, got.Stdout); terminalOnly.MatchString(text) {
					t.Errorf("the page of %s has %q", ask, terminalOnly.FindString(text))
				}
			}
		})
	}
}
