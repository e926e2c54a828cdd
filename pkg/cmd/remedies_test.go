package cmd_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"k8s.io/apimachinery/pkg/util/strategicpatch"

	"github.com/kubectl-placement/kubectl-placement/internal/fixture"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/kubectl"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/source"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/source/saved"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// advice is a printed fix, and the harm that it states.
type advice struct {
	commands []string
	addNodes []report.AddNodes
	harm     []report.Harm
}

// adviceIn collects the fixes of a report.
func adviceIn(r *report.Report) (all []advice) {
	for _, f := range r.Findings {
		all = append(all, advice{commands: f.Commands, harm: f.Harm})
	}
	var fixes []report.Fix
	for _, pod := range r.Pods {
		fixes = append(fixes, pod.Fixes...)
	}
	for _, spread := range r.Spreads {
		if spread.Safeguard != nil {
			fixes = append(fixes, *spread.Safeguard)
		}
	}
	for _, fix := range fixes {
		all = append(all, advice{commands: slices.Concat(fix.First, fix.Commands), addNodes: fix.AddNodes, harm: fix.Harm})
	}
	return all
}

// carryOutRemedies plays each fix that was printed about the cluster as it is, if a what-if can say the same.
func (s *survey) carryOutRemedies() {
	tried := map[string]bool{}
	for _, asked := range slices.Sorted(maps.Keys(s.reports)) {
		if s.reports[asked].WhatIf != nil {
			continue
		}
		for _, a := range adviceIn(s.reports[asked]) {
			if key := fmt.Sprint(a); !tried[key] {
				tried[key] = true
				s.carryOut(asked, a, fmt.Sprint("fix-", len(tried), ".json"))
			}
		}
	}
}

func (s *survey) carryOut(asked string, a advice, file string) {
	notSimulated := slices.ContainsFunc(a.harm, func(h report.Harm) bool { return h.Kind == report.HarmNotSimulated })
	flags, playable := s.asWhatIf(a, file)
	if !playable || notSimulated {
		return
	}
	if a.harm == nil && len(a.commands) > 0 {
		s.t.Errorf("%s prints %v, and states no harm", asked, a.commands)
	}
	s.t.Logf("carrying out %v %v", a.commands, a.addNodes)
	played := s.harmOf(flags)
	// A what-if also plays what the cluster is about to do anyway.
	excused := slices.Concat(a.harm, s.harmOf("-f "+idleFile))
	for _, h := range played {
		if !h.Possible && h.Kind != report.HarmRestarted && !hasHarm(excused, h) {
			s.t.Errorf("%s prints %v %v without this harm: %s", asked, a.commands, a.addNodes, harmName(h))
		}
	}
	for _, h := range a.harm {
		if !h.Possible && h.Kind != report.HarmRestarted && !hasHarm(played, h) {
			s.t.Errorf("%s prints %v %v with a harm that it does not do: %s", asked, a.commands, a.addNodes, harmName(h))
		}
	}
}

// idleFile holds a manifest that changes nothing, so that a what-if only lets the cluster settle.
const idleFile = "idle.yaml"

const idleManifest = "- {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, name: high, value: 100}\n"

func hasHarm(all []report.Harm, h report.Harm) bool {
	return slices.ContainsFunc(all, func(other report.Harm) bool { return harmName(other) == harmName(h) })
}

func (s *survey) harmOf(flags string) []report.Harm {
	command := "why -A " + flags
	if s.reports[command] == nil {
		s.reports[command] = decodedReport(s.t, command)
	}
	return s.reports[command].Harm
}

// asWhatIf returns the flags that suppose a fix of new nodes and at most one patch. It writes the patched object to file.
func (s *survey) asWhatIf(a advice, file string) (flags string, playable bool) {
	for _, nodes := range a.addNodes {
		flags += fmt.Sprintf(" --add-nodes %s=%d", nodes.Like, nodes.Count)
		if nodes.Zone != "" {
			flags += "@" + nodes.Zone
		}
	}
	if len(a.commands) == 0 {
		return flags, flags != ""
	}
	words, err := shellquote.Split(a.commands[0])
	if err != nil {
		s.t.Fatalf("%s: %v", a.commands[0], err)
	}
	if len(a.commands) > 1 || words[1] != "patch" {
		return "", false
	}
	if err := os.WriteFile(file, s.patched(words), 0o600); err != nil {
		s.t.Fatal(err)
	}
	return flags + " -f " + file, true
}

// patched returns the manifest that `kubectl patch TYPE/NAME …` makes of an object of the cluster.
func (s *survey) patched(words []string) []byte {
	typeName, name, _ := strings.Cut(words[2], "/")
	kind := source.KindTyped(typeName)
	data, err := os.ReadFile(fixture.ClusterFile)
	if err != nil {
		s.t.Fatal(err)
	}
	state, err := saved.Parse(bytes.NewReader(data))
	if err != nil {
		s.t.Fatal(err)
	}
	obj := state.Get(kind.Ref("default", name)).DeepCopyObject()
	obj.GetObjectKind().SetGroupVersionKind(kind.GroupVersionKind)
	document, err := json.Marshal(obj)
	if err != nil {
		s.t.Fatal(err)
	}
	original := document
	patch := []byte(words[slices.Index(words, "-p")+1])
	switch {
	case slices.Contains(words, "merge"):
		document, err = jsonpatch.MergePatch(document, patch)
	case slices.Contains(words, "json"):
		var operations jsonpatch.Patch
		operations, err = jsonpatch.DecodePatch(patch)
		if err == nil {
			document, err = operations.Apply(document)
		}
	default:
		document, err = strategicpatch.StrategicMergePatch(document, patch, obj)
	}
	if err != nil {
		s.t.Fatalf("%v: %v", words, err)
	}
	changes, err := jsonpatch.CreateMergePatch(original, document)
	if err != nil {
		s.t.Fatal(err)
	}
	var manifest, changed map[string]any
	if err := errors.Join(json.Unmarshal(document, &manifest), json.Unmarshal(changes, &changed)); err != nil {
		s.t.Fatal(err)
	}
	addNulls(manifest, changed)
	return []byte(kubectl.JSON(manifest))
}

// addNulls writes into a manifest the nulls of a merge patch, so that applying it removes those fields.
func addNulls(manifest, patch map[string]any) {
	for key, value := range patch {
		switch value := value.(type) {
		case nil:
			manifest[key] = nil
		case map[string]any:
			addNulls(manifest[key].(map[string]any), value)
		}
	}
}
