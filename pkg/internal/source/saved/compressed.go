package saved

import (
	"bufio"
	"compress/gzip"
	"fmt"
	"io"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/source/wire"
)

// The limits on saved input. A cluster of 5,000 nodes has about 300,000 objects, which compress 10 to 50 times.
const (
	maxObjects   = 3_000_000
	maxExpansion = 300
)

var (
	errTooMany  = fmt.Errorf("it holds over %d objects, far more than any cluster", maxObjects)
	errExpanded = fmt.Errorf("it expands to over %d times its size, which is too much for a saved cluster", maxExpansion)
)

// decompressed returns the content of in, which may be in gzip.
func decompressed(in io.Reader) (io.Reader, error) {
	buffered := bufio.NewReader(in)
	if !hasAt(buffered, 0, "\x1f\x8b") {
		return buffered, nil
	}
	content, err := gzip.NewReader(buffered)
	return content, wire.CutShort(err)
}

type countingReader struct {
	in    io.Reader
	bytes int64
}

func (c *countingReader) Read(p []byte) (int, error) {
	n, err := c.in.Read(p)
	c.bytes += int64(n)
	return n, err
}

// expansion stops a decompression bomb early. All the members of an archive share one.
type expansion struct {
	packed *countingReader
	bytes  int64
}

func (e *expansion) exceeded() bool { return e.bytes > wire.MaxObjectBytes+maxExpansion*e.packed.bytes }

// of counts what is read from content, which comes out of packed.
func (e *expansion) of(content io.Reader) *bufio.Reader {
	return bufio.NewReaderSize(boundedReader{content, e}, 64<<10)
}

type boundedReader struct {
	content io.Reader
	*expansion
}

func (b boundedReader) Read(p []byte) (int, error) {
	if b.exceeded() {
		return 0, errExpanded
	}
	n, err := b.content.Read(p)
	b.bytes += int64(n)
	return n, err
}
