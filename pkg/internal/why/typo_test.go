package why

import "testing"

func TestSlip(t *testing.T) {
	for _, tc := range []struct {
		written, actual string
		isSlip          bool
	}{
		{"ssd", "SSD", true},
		{"prodution", "production", true},
		{"prdo", "prod", true},
		{"disk_type", "disk-type", true},
		{"example.com/gpus", "example.com/gpu", true},
		{"ssd", "ssd", false},
		{"ssd", "hdd", false},
		{"gpu", "cpu", false},
		{"arm64", "amd64", false},
		{"zone-a", "zone-b", false},
		{"us-east-1a", "us-east-1b", false},
		{"m5.large", "m6.large", false},
		{"m5.large", "m5.xlarge", false},
		{"data-0", "data-1", false},
		{"web", "", false},
	} {
		if how := slip(tc.written, tc.actual); (how != "") != tc.isSlip {
			t.Errorf("slip(%q, %q) = %q, want a slip: %t", tc.written, tc.actual, how, tc.isSlip)
		}
	}
}
