// Package prove plays a change and judges how it ends. It is the only way for a command that changes the cluster to
// reach the user, so every such command comes with its harm, or says that it was not simulated.
//
// A Goal is what the change is meant to bring about. A Result is the outcome of one change: whether it reached its
// goal, what it harmed, whether the scheduler's ties could change that, and what would undo it. A Purpose says how
// much harm is acceptable. A replay is another play of the same change, in which ties fall at random.
//
// A WhatIf is a change that is only supposed. Of its Endings, an answer follows the likeliest.
package prove
