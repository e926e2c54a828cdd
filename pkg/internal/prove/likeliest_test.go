package prove

import "testing"

func TestTheLikeliestEndingIsChosen(t *testing.T) {
	waits := func(pods int, harm string) Ending { return Ending{Outcome{Waiting: pods}, harm} }
	const keep = -1
	for _, tc := range []struct {
		name    string
		replays []Ending
		want    int
	}{
		{"no replay was afforded", nil, keep},
		{"most agree with the first play", []Ending{waits(1, ""), waits(0, ""), waits(0, "")}, keep},
		{"as many agree as do not", []Ending{waits(1, ""), waits(0, "")}, keep},
		{"most end otherwise", []Ending{waits(0, ""), waits(2, ""), waits(2, "")}, 1},
		{"the outcome counts before the harm", []Ending{waits(0, ""), waits(0, ""), waits(1, "a"), waits(1, "b"), waits(1, "b")}, 3},
		{"most do other harm", []Ending{waits(0, ""), waits(0, "a"), waits(0, "a")}, 1},
	} {
		endings := map[int]Ending{}
		for seed, end := range tc.replays {
			endings[seed] = end
		}
		got, found := Replays{foreseen: waits(0, ""), endings: endings}.Likelier()
		if !found {
			got = keep
		}
		if got != tc.want {
			t.Errorf("%s: chose %d, want %d", tc.name, got, tc.want)
		}
	}
}
