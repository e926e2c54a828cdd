package manifests

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"unicode"

	apiresource "k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime/schema"
	kjson "sigs.k8s.io/json"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/source/wire"
)

// checkFields refuses unknown and wrongly typed fields, as the API server does, and says what was meant.
// It returns the fields that JSON repeats.
func checkFields(gvk schema.GroupVersionKind, data []byte, written map[string]any) (repeats []string, err error) {
	obj, err := wire.NewObject(gvk)
	if err != nil {
		return nil, err
	}
	if err := wire.CheckQuantities(gvk, data); err != nil {
		return nil, err
	}
	unknown, err := kjson.UnmarshalStrict(data, obj)
	if mistyped, is := errors.AsType[*json.UnmarshalTypeError](err); is {
		return nil, explainType(mistyped)
	}
	if err != nil {
		if named := badQuantity(written, ""); named != nil {
			return nil, named
		}
		return nil, err
	}
	var problems []string
	for _, err := range unknown {
		problem := err.Error()
		if field, is := errors.AsType[kjson.FieldError](err); is && strings.HasPrefix(problem, "duplicate") {
			repeats = append(repeats, field.FieldPath())
			continue
		} else if is {
			problem += fieldMeant(reflect.TypeOf(obj),
				strings.Split(listIndex.ReplaceAllString(field.FieldPath(), ""), "."))
		}
		problems = append(problems, problem)
	}
	if len(problems) > 0 {
		return nil, errors.New(strings.Join(problems, "\n  "))
	}
	return repeats, nil
}

var listIndex = regexp.MustCompile(`\[\d+\]`)

func explainType(err *json.UnmarshalTypeError) error {
	wanted := map[reflect.Kind]string{
		reflect.String: "text", reflect.Bool: "true or false", reflect.Slice: "a list",
		reflect.Map: "keys with values", reflect.Struct: "keys with values",
	}[err.Type.Kind()]
	found := cmp.Or(map[string]string{"string": "text", "bool": "true or false",
		"number": "a number", "array": "a list", "object": "keys with values"}[err.Value], err.Value)
	if err.Type.Kind() == reflect.String && (err.Value == "bool" || err.Value == "number") {
		found += "; put the value in quotes"
	}
	// The path has the Go names of embedded structs, which no manifest does.
	path := slices.DeleteFunc(strings.Split(err.Field, "."), func(name string) bool {
		return name == "" || unicode.IsUpper(rune(name[0]))
	})
	return fmt.Errorf("%s needs %s, but has %s", strings.Join(path, "."), cmp.Or(wanted, "a whole number"), found)
}

var amountLists = []string{"requests", "limits", "hard", "capacity",
	"overhead", "podFixed", "default", "defaultRequest", "min", "max"}

// badQuantity finds the amount that does not parse, which the decoder's error does not name.
func badQuantity(value any, path string) error {
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			if err := badQuantity(item, fmt.Sprintf("%s[%d]", path, i)); err != nil {
				return err
			}
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			text, isText := value[key].(string)
			if isText && slices.Contains(amountLists, path[strings.LastIndex(path, ".")+1:]) {
				if _, err := apiresource.ParseQuantity(strings.TrimSpace(text)); err != nil {
					return fmt.Errorf("%s.%s: %q is not a quantity; write it like 2, 500m, 512Mi or 4Gi",
						path[1:], key, text)
				}
			}
			if err := badQuantity(value[key], path+"."+key); err != nil {
				return err
			}
		}
	}
	return nil
}

// fieldMeant suggests the right spelling of the unknown field at the end of path, or its right place.
func fieldMeant(root reflect.Type, path []string) string {
	parent := path[:len(path)-1]
	name := path[len(path)-1]
	if strings.HasSuffix(name, "SchedulingRequiredDuringExecution") {
		return "; it was proposed but never shipped: use " +
			strings.Replace(name, "RequiredDuringExecution", "IgnoredDuringExecution", 1)
	}
	within := root
	for _, step := range parent {
		within = wire.JSONFields(within)[step]
	}
	siblings := slices.Sorted(maps.Keys(wire.JSONFields(within)))
	if nearest, found := phrase.Nearest(name, siblings); found {
		return "; did you mean " + nearest + "?"
	}
	if place := placeOf(root, parent, name); place != "" {
		return "; it belongs under " + place
	}
	const few = 8
	if len(siblings) == 0 || len(siblings) > few {
		return ""
	}
	return "; choose from " + strings.Join(siblings, ", ")
}

// placeOf finds a field that is indented wrongly: up to two levels below its parent, or below any level above.
func placeOf(root reflect.Type, parent []string, name string) string {
	var below func(t reflect.Type, path []string, depth int) string
	below = func(t reflect.Type, path []string, depth int) string {
		fields := wire.JSONFields(t)
		if depth == 0 && fields[name] != nil {
			return cmp.Or(strings.Join(path, "."), "the top level")
		}
		for _, key := range slices.Sorted(maps.Keys(fields)) {
			if depth > 0 && key != "status" {
				if place := below(fields[key], append(slices.Clip(path), key), depth-1); place != "" {
					return place
				}
			}
		}
		return ""
	}
	for depth := range 3 {
		for up := len(parent); up >= 0; up-- {
			t := root
			for _, step := range parent[:up] {
				t = wire.JSONFields(t)[step]
			}
			if place := below(t, parent[:up], depth); place != "" {
				return place
			}
		}
	}
	return ""
}
