// Package drain gives the one account of what draining some nodes does. why, nodes and spread all ask it, so they
// cannot disagree.
//
// An Assessment is a drain that has been played. A Blocker is one thing that stops it, or that makes it unsafe. Each
// kind of blocker has one message, and a remedy in words. An Adviser replaces those words with a change that it has
// proven, where there is one.
//
// A Course is one way in which the scheduler's ties fall. Where they decide how a drain ends, every command follows the
// likeliest.
//
// A departing node is down or being removed already, so its pods will need room soon. They and the pods that wait are
// the Demand. Such a pod is crowded out if it finds room only without the drain.
//
// A Refusal is why one disruption budget allows no eviction. It needs no drain, so spread and who-owns report it
// before anyone drains.
//
// Command is `kubectl drain`. An override is a flag with which it evicts a pod that it would otherwise refuse.
package drain
