// Package limits holds the limits on how much one answer searches and simulates, each with its reason.
//
// An Effort is counted in checks of one pod on one node, and never timed, so the same cluster always gets the same
// answer. The bounds of a single simulation are with the simulator, which comes before this package.
package limits
