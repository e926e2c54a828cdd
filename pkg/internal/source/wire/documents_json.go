package wire

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
)

// CutShort is for a read that must not meet the end of its input.
func CutShort(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return ErrCutShort
	}
	return err
}

// jsonStream decodes JSON piece by piece, and knows the line that it has reached.
type jsonStream struct {
	*json.Decoder
	in io.Reader
	// ahead holds what was read from in past offset, which is on the line numbered line.
	ahead  []byte
	offset int64
	line   int
}

func newJSONStream(in io.Reader) *jsonStream {
	j := &jsonStream{in: in, line: 1}
	j.Decoder = json.NewDecoder(j)
	return j
}

// Read feeds the Decoder.
func (j *jsonStream) Read(p []byte) (int, error) {
	if len(j.ahead) > MaxObjectBytes {
		return 0, errTooLarge
	}
	n, err := j.in.Read(p)
	j.ahead = append(j.ahead, p[:n]...)
	return n, err
}

// next skips to the next value, and returns its first byte, or 0 if there is none.
func (j *jsonStream) next() byte {
	j.More()
	passed := j.ahead[:j.InputOffset()-j.offset]
	j.line += bytes.Count(passed, []byte("\n"))
	j.ahead = j.ahead[len(passed):]
	j.offset = j.InputOffset()
	if rest := bytes.TrimLeft(j.ahead, " \t\r\n"); len(rest) > 0 {
		return rest[0]
	}
	return 0
}

// lineOfValue is the line on which the next value starts.
func (j *jsonStream) lineOfValue() int {
	j.next()
	gap := len(j.ahead) - len(bytes.TrimLeft(j.ahead, ", \t\r\n"))
	return j.line + bytes.Count(j.ahead[:gap], []byte("\n"))
}

// splitJSON reads values that follow one another. A `---` between them makes the rest YAML.
func (s *splitter) splitJSON(in io.Reader) error {
	j := newJSONStream(in)
	for first := j.next(); first == '{' || first == '['; first = j.next() {
		if err := s.value(j, j.lineOfValue(), j.lineOfValue); err != nil {
			return err
		}
	}
	return s.splitYAML(bufio.NewReader(io.MultiReader(j.Buffered(), in)), j.line)
}

// value reads an object, a list or a bare array of objects.
func (s *splitter) value(j *jsonStream, line int, lineOfItem func() int) error {
	if j.next() == '[' {
		if err := s.items(j, lineOfItem); err != nil {
			return err
		}
		return s.end(line, []byte(`{"kind":"List"}`), ending{isList: true})
	}
	rest, isList, err := s.object(j, lineOfItem)
	if err != nil {
		return err
	}
	return s.end(line, rest, ending{isList: isList})
}

// object passes on an object's items, if it has any, and returns its other fields.
func (s *splitter) object(j *jsonStream, lineOfItem func() int) (rest []byte, isList bool, err error) {
	if _, err := j.Token(); err != nil {
		return nil, false, s.syntaxError(j, err)
	}
	fields := map[string]json.RawMessage{}
	for j.More() {
		token, err := j.Token()
		if err != nil {
			return nil, false, s.syntaxError(j, err)
		}
		key, _ := token.(string)
		if key == "items" {
			// Both stay empty until they have been read.
			_ = json.Unmarshal(fields["kind"], &s.list.Kind)
			_ = json.Unmarshal(fields["apiVersion"], &s.list.APIVersion)
			isList = true
			err = s.items(j, lineOfItem)
			if err != nil {
				return nil, false, err
			}
			continue
		}
		var value json.RawMessage
		if err := j.Decode(&value); err != nil {
			return nil, false, s.syntaxError(j, err)
		}
		fields[key] = value
	}
	if _, err := j.Token(); err != nil {
		return nil, false, s.syntaxError(j, err)
	}
	rest, err = json.Marshal(fields)
	return rest, isList, err
}

func (s *splitter) items(j *jsonStream, lineOfItem func() int) error {
	switch token, err := j.Token(); {
	case err != nil:
		return s.syntaxError(j, err)
	case token == nil:
		return nil
	case token != json.Delim('['):
		return s.errorAt(lineOfItem(), errors.New("items is not a list"))
	}
	for j.More() {
		j.next()
		line := lineOfItem()
		var item json.RawMessage
		if err := j.Decode(&item); err != nil {
			return s.syntaxError(j, err)
		}
		if err := s.item(line, item); err != nil {
			return err
		}
	}
	_, err := j.Token()
	return s.syntaxError(j, err)
}

func (s *splitter) syntaxError(j *jsonStream, err error) error {
	if err == nil {
		return nil
	}
	if err = CutShort(err); errors.Is(err, ErrCutShort) {
		return s.errorAt(j.line+bytes.Count(j.ahead, []byte("\n")), err)
	}
	return s.errorAt(j.lineOfValue(), err)
}
