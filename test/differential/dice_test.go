package differential

import (
	"math/rand/v2"
	"slices"
)

// dice makes the random choices of one seed.
type dice struct {
	*rand.Rand

	// minor is the cluster's version, since a server refuses fields that are newer than it is.
	minor uint
}

// often is true in percent of 100 throws.
func (d dice) often(percent int) bool { return d.IntN(100) < percent }

// between includes both ends.
func (d dice) between(least, most int) int { return least + d.IntN(most-least+1) }

func oneOf[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

// someOf returns one or two of choices.
func someOf[T any](d dice, choices ...T) []T {
	shuffled := slices.Clone(choices)
	d.Shuffle(len(shuffled), func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
	return shuffled[:d.between(1, min(2, len(shuffled)))]
}

// maybe returns one or two things in percent of 100 throws, and otherwise none.
func maybe[T any](d dice, percent int, thing func() T) []T {
	if !d.often(percent) {
		return nil
	}
	things := []T{thing()}
	if d.often(30) {
		things = append(things, thing())
	}
	return things
}
