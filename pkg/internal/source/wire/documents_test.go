package wire

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

func positions(in io.Reader) ([]string, error) {
	var found []string
	err := new(Input).EachDocument("f", in, func(doc Document) error {
		if !doc.List {
			found = append(found, fmt.Sprint(doc.Kind, ":", doc.Line))
		}
		return nil
	})
	return found, err
}

func TestDocumentsKeepTheirLines(t *testing.T) {
	const list = "apiVersion: v1\nitems:\n- kind: Pod\n  args:\n  - x\n- kind: Node\nkind: List\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(list, "\n", "\r\n"))
	for _, tc := range []struct{ name, text, want string }{
		{"empty documents and comments", "---\n# a\n---\n# b\nkind: Pod\n...\n--- # c\nkind: Node\n---\n", "Pod:5 Node:8"},
		{"a document on its separator's line", "%YAML 1.1\n--- {kind: Pod}\n", "Pod:2"},
		{"dashes inside a string", "kind: Pod\nx: |\n  ---\n  kind: Node\n", "Pod:1"},
		{"kubectl's list", list, "Pod:3 Node:6"},
		{"an indented list", "kind: List\nitems:\n  - kind: Pod\n    x:\n      - y\n  - kind: Node\n", "Pod:3 Node:6"},
		{"lists appended with >>", list + "apiVersion: v1\nitems: []\nkind: List\n" + list, "Pod:3 Node:6 Pod:13 Node:16"},
		{"PowerShell's UTF-16", utf16, "Pod:3 Node:6"},
		{"carriage returns alone", "# a\rkind: Pod\r---\rkind: Node\r", "Pod:2 Node:4"},
		{"a byte-order mark", "\ufeff{\"kind\": \"Pod\"}", "Pod:1"},
		{"a merge that overrides", "a: &a {kind: Node}\n<<: *a\nkind: Pod\n", "Pod:1"},
		{"a JSON list", "{\n\"items\": [\n{\"kind\":\n\"Pod\"},\n\n{\"kind\": \"Node\"}],\n\"kind\": \"List\"}", "Pod:3 Node:6"},
		{"a raw list", `{"kind":"PodList","apiVersion":"v1","items":[{}]}{"kind":"NodeList","items":null}`, "Pod:1"},
		{"a raw list with sorted keys", `{"apiVersion":"v1","items":[{}],"kind":"PodList"}`, "Pod:1"},
		{"a JSON list without a kind", `{"metadata":{},"items":[{"kind":"Pod"}]}`, "Pod:1"},
		{"a YAML list without a kind", "items:\n- kind: Pod\nmetadata: {}\n", "Pod:2"},
		{"the same with its keys unsorted", "metadata: {}\nitems:\n- kind: Pod\n", "Pod:3"},
		{"jq's array", "[\n{\"kind\": \"Pod\"}\n]", "Pod:2"},
		{"JSON between separators", "{\"kind\": \"Pod\"}\n---\n{\"kind\": \"Node\"}\n", "Pod:1 Node:3"},
	} {
		got, err := positions(strings.NewReader(tc.text))
		if diff := cmp.Diff(strings.Fields(tc.want), got); err != nil || diff != "" {
			t.Errorf("%s: %v (-want +got):\n%s", tc.name, err, diff)
		}
	}
}

func TestListsLargerThanAnyObjectAreStreamed(t *testing.T) {
	const items = 100
	padding := strings.Repeat("x", 2*MaxObjectBytes/items)
	for _, text := range []string{
		"apiVersion: v1\nitems:\n" + strings.Repeat("- kind: Pod\n  x: "+padding+"\n", items) + "kind: List\n",
		"{\"items\":\n[\n" + strings.Repeat("{\"kind\": \"Pod\",\n\"x\": \""+padding+"\"},\n", items) + `null], "kind": "List"}`,
	} {
		got, err := positions(strings.NewReader(text))
		if err != nil || len(got) != items || got[items-1] != fmt.Sprint("Pod:", 2*items+1) {
			t.Errorf("%.20q: got %v, %v", text, got, err)
		}
	}
}

// endless repeats a byte for ever, so only a limit can end its reading.
type endless byte

func (e endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = byte(e)
	}
	return len(p), nil
}

func TestBadDocumentsNameTheirCause(t *testing.T) {
	laughs := "a0: &a0 [lol]\n"
	for i := 1; i < 40; i++ {
		laughs += fmt.Sprintf("a%d: &a%[1]d [*a%[2]d, *a%[2]d, *a%[2]d]\n", i, i-1)
	}
	text := strings.NewReader
	for _, tc := range []struct {
		in   io.Reader
		want string
	}{
		{text("{\"items\": [\n{\"kind\": \"Pod\"},\n{\"ki"), "f:3: the input is cut short"},
		{text(`{"kind": "List", "items": [{"kind": "Pod"}`), "f:1: the input is cut short"},
		{text("apiVersion: v1\nitems:\n- kind: Pod\n"), "f:1: this list does not end with its kind"},
		{text("kind: Pod\n---\nkind: Pod\nspec:\n\tx: y\n"), "f:5: not valid YAML"},
		{text("kind: Pod\nkind: Node\n"), `f:2: not valid YAML: key "kind" already set`},
		{text("NAME  READY\nweb   1/1\n"), "f:1: this is not a Kubernetes object"},
		{text(laughs), "aliases read so far expand"},
		{text("a: &a " + strings.Repeat("x", 1<<20) + "\nb: [" + strings.Repeat("*a,", 2000) + "]"), "aliases read so far expand"},
		{text(strings.Repeat("a: &a "+strings.Repeat("x", 1000)+"\nb: ["+strings.Repeat("*a,", 1000)+"]\n---\n", 20)), "aliases read so far expand"},
		{text(`{"a": [` + strings.Repeat("{},", maxItems) + "{}]}"), "f:1: the lists of one object have over"},
		{text("a: [" + strings.Repeat("{},", maxYAMLValues) + "]"), "f:1: one object has over"},
		{text(strings.Repeat(`{"a": [`+strings.Repeat("{},", 1000)+"{}]}", 200)), "nearly empty"},
		{text(`{"items": [` + strings.Repeat("{},", 2*maxItems) + "{}]}"), "nearly empty"},
		{text("a: " + strings.Repeat("[", 20000)), "depth"},
		{text(`{"a": ` + strings.Repeat("[", 20000)), "depth"},
		{endless('x'), "over 8 MiB"},
		{endless('\n'), "over 8 MiB"},
		{io.MultiReader(text(`{"kind": "`), endless('x')), "over 8 MiB"},
	} {
		if _, err := positions(tc.in); err == nil || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("got %v, want %q", err, tc.want)
		}
	}
}
