package wire

import (
	"bytes"
	"errors"
	"fmt"
)

// The limits on what a few bytes may turn into. An item of a list takes up to a kilobyte once it is decoded, however
// short its text is. The limits on items hold for YAML and JSON, and not for the protobuf in a snapshot.
const (
	// MaxObjectBytes is well above the 3 MiB that an API server accepts.
	MaxObjectBytes = 8 << 20
	// maxItems is for all the lists in one object.
	maxItems = 100_000
	// minBytesPerItem holds on average, beyond the first maxItems. Real objects have over 50.
	minBytesPerItem = 16
	// maxAliasGrowth is how many times its own size aliases may add to the input, beyond the first MaxObjectBytes.
	maxAliasGrowth = 10
	// maxYAMLValues bounds the parser's tree, which is built before the items can be counted.
	maxYAMLValues = 500_000
)

// ErrBeyondLimits ends the whole reading, where another fault may only cost one file.
var ErrBeyondLimits = errors.New("more than any cluster would store")

var (
	errTooLarge     = fmt.Errorf("one object takes over %d MiB, more than any cluster would store", MaxObjectBytes>>20)
	errTooManyItems = fmt.Errorf("the lists of one object have over %d items, %w", maxItems, ErrBeyondLimits)
	errEmptyItems   = fmt.Errorf("the lists read so far have over %d items that are nearly empty, %w", maxItems, ErrBeyondLimits)
	errAliases      = fmt.Errorf("the YAML aliases read so far expand to %w", ErrBeyondLimits)
	errYAMLValues   = fmt.Errorf("one object has over %d lines and values, %w", maxYAMLValues, ErrBeyondLimits)
)

// Input is one or more files that are read together. They share the limits, so that cutting a file into many
// documents or files gains nothing. The zero value is ready for use.
type Input struct {
	yamlBytes, aliasBytes int
	jsonBytes, items      int
}

// countYAML takes note of a text that is about to be parsed.
func (in *Input) countYAML(text []byte) error {
	in.yamlBytes += len(text)
	if bytes.Count(text, []byte(","))+bytes.Count(text, []byte("\n")) > maxYAMLValues {
		return errYAMLValues
	}
	return nil
}

// countAliases takes note of the bytes that a document's aliases add to it.
func (in *Input) countAliases(added int) error {
	in.aliasBytes += max(added, 0)
	if added > MaxObjectBytes || in.aliasBytes > MaxObjectBytes+maxAliasGrowth*in.yamlBytes {
		return errAliases
	}
	return nil
}

// countObject takes note of an object in JSON that is about to be decoded.
func (in *Input) countObject(data []byte) error {
	items := listItemsIn(data)
	if items > maxItems {
		return errTooManyItems
	}
	in.jsonBytes += len(data)
	in.items += items + 1 // the object may be an item itself
	if in.items > maxItems+in.jsonBytes/minBytesPerItem {
		return errEmptyItems
	}
	return nil
}

// listItemsIn counts the items of all the arrays in valid JSON. An empty array counts as one.
func listItemsIn(data []byte) (items int) {
	var open []byte
	inString := false
	for i := 0; i < len(data); i++ {
		switch c := data[i]; {
		case c == '"':
			inString = !inString
		case inString:
			if c == '\\' {
				i++
			}
		case c == '{':
			open = append(open, c)
		case c == '[':
			open = append(open, c)
			items++
		case len(open) == 0:
		case c == '}' || c == ']':
			open = open[:len(open)-1]
		case c == ',' && open[len(open)-1] == '[':
			items++
		}
	}
	return items
}
