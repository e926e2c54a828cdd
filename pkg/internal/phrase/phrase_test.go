package phrase

import "testing"

func TestWording(t *testing.T) {
	for _, tc := range []struct{ got, want string }{
		{Share(0, 1, "pod"), "0 of 1 pod"},
		{Share(1, 3, "pod"), "1 of 3 pods"},
		{Clauses("", "a", "", "b"), "a; b"},
		{Tally([]string{"ready", "Terminating", "Pending", "ready"}), "2 ready, 1 Pending, 1 Terminating"},
		{Few([]string{"a", "b", "c", "d"}), "a, b, c and d"},
		{Few([]string{"a", "b", "c", "d", "e"}), "a, b, c and 2 more"},
	} {
		if tc.got != tc.want {
			t.Errorf("got %q, want %q", tc.got, tc.want)
		}
	}
}
