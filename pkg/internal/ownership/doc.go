// Package ownership answers `who-owns`: who controls an object, whose selectors match it, and where
// the two conflict. A selector only proposes; the controller's ownerReference, by UID, decides.
//
// The cost of an audit grows in proportion to the pods: go test -run '^$' -bench Audit shows that.
package ownership
