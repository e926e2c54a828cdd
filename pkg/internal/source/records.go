package source

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"slices"
)

// recordReader reads messages that each follow their length, as in a protobuf list or a snapshot.
type recordReader struct {
	in *bufio.Reader
	// consumed counts the bytes taken from in.
	consumed uint64
	buffer   []byte
}

// ReadByte implements io.ByteReader.
func (r *recordReader) ReadByte() (byte, error) {
	r.consumed++
	return r.in.ReadByte()
}

func (r *recordReader) number() (uint64, error) {
	n, err := binary.ReadUvarint(r)
	return n, cutShort(err)
}

// record returns bytes that are valid until the next call.
func (r *recordReader) record() ([]byte, error) {
	size, err := r.number()
	if err != nil {
		return nil, err
	}
	if size > maxObjectBytes {
		return nil, errTooLarge
	}
	r.consumed += size
	r.buffer = slices.Grow(r.buffer[:0], int(size))[:size]
	_, err = io.ReadFull(r.in, r.buffer)
	return r.buffer, cutShort(err)
}

// expect reads a field's tag.
func (r *recordReader) expect(want uint64) error {
	tag, err := r.number()
	if err == nil && tag != want {
		err = fmt.Errorf("not a Kubernetes list: found tag %d in place of %d", tag, want)
	}
	return err
}
