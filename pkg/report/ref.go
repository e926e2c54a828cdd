package report

import (
	"fmt"
	"strings"
)

// Ref names an object. It is written Kind/namespace/name, or Kind/name where there is no namespace.
type Ref struct {
	Kind string
	// Group is set in a printed report only where the bare kind would be ambiguous.
	Group     string
	Namespace string
	Name      string
}

func (r Ref) String() string {
	kind := r.Kind
	if r.Group != "" {
		kind += "." + r.Group
	}
	if r.Namespace == "" {
		return kind + "/" + r.Name
	}
	return kind + "/" + r.Namespace + "/" + r.Name
}

// MarshalText implements encoding.TextMarshaler.
func (r Ref) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (r *Ref) UnmarshalText(text []byte) error {
	parts := strings.Split(string(text), "/")
	if len(parts) != 2 && len(parts) != 3 {
		return fmt.Errorf("%q is neither Kind/name nor Kind/namespace/name", text)
	}
	*r = Ref{Name: parts[len(parts)-1]}
	r.Kind, r.Group, _ = strings.Cut(parts[0], ".")
	if len(parts) == 3 {
		r.Namespace = parts[1]
	}
	return nil
}
