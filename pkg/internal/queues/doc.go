// Package queues says what Kueue or a gang scheduler holds back, and for what. It only reads their objects: whether
// the pods would then fit is for the scheduler to say.
//
// A hold is one reason why work may not start yet. A gang is a group of pods that start together or not at all.
package queues
