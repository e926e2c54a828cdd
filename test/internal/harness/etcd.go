package harness

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
)

// etcdBatch stays within etcd's limits on the operations and bytes of one transaction.
const etcdBatch = 64

// Stored is an object as etcd holds it, under a key such as /registry/pods/default/web.
type Stored struct {
	Key   []byte `json:"key"`
	Value []byte `json:"value"`
}

// Store writes straight to etcd, which fills a large cluster far sooner than the API server would.
func (c *Cluster) Store(objects []Stored) error {
	for batch := range slices.Chunk(objects, etcdBatch) {
		var puts []map[string]Stored
		for _, object := range batch {
			puts = append(puts, map[string]Stored{"requestPut": object})
		}
		body, err := json.Marshal(map[string][]map[string]Stored{"success": puts})
		if err != nil {
			return err
		}
		if err := c.transact(body); err != nil {
			return err
		}
	}
	return nil
}

func (c *Cluster) transact(body []byte) error {
	request, err := http.NewRequestWithContext(c.t.Context(), http.MethodPost, c.plane.etcdURL+"/v3/kv/txn", bytes.NewReader(body))
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	text, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("etcd: %s: %s", response.Status, text)
	}
	return err
}
