package main

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// growthPercent is how far the heap may grow between two collections. The cluster stays in memory, and Go's
	// default would reserve as much again.
	growthPercent = 40
	// Below some size of the heap no collection is worth its time: a simulation makes garbage as fast in a small cluster
	// as in a large one, and would spend half of its time collecting it. That size is a share of all that has been
	// allocated so far, within these bounds, so a short question stays small.
	shareOfAllocated = 3
	leastRoom        = 48 << 20
	mostRoom         = 320 << 20
	// goLeastHeap is Go's own least heap at 100 percent. It grows with the percentage.
	goLeastHeap = 4 << 20
)

// paceCollector sets when the next collection starts, and runs again after each.
func paceCollector() {
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/globals:bytes"}, {Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(samples)
	live := int64(samples[0].Value.Uint64())
	globals := int64(samples[1].Value.Uint64())
	allocated := int64(samples[2].Value.Uint64())
	room := min(max(allocated/shareOfAllocated, leastRoom), mostRoom)
	percent := 100 * (room - live) / max(live+globals, goLeastHeap)
	debug.SetGCPercent(int(max(percent, growthPercent)))

	// Nothing refers to the new object, so the next collection frees it.
	runtime.AddCleanup(new(*byte), func(struct{}) { paceCollector() }, struct{}{})
}
