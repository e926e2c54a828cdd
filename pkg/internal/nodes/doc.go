// Package nodes answers what keeps a node from going, and which nodes could go together.
//
// A subject is a node in question. A removal is the drain of some nodes and then their deletion; package drain says
// what that runs into. A blocker keeps a node from a drain, from its autoscaler, or from both. A removal is free if
// it costs no more than restarts.
package nodes
