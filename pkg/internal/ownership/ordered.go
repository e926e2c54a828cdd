package ownership

// ordered is a map that keeps its values in the order in which their keys first came.
type ordered[K comparable, V any] struct {
	keys   []K
	values []*V
	byKey  map[K]*V
}

// at returns the key's value, which starts as zero.
func (o *ordered[K, V]) at(key K) *V {
	if o.byKey == nil {
		o.byKey = map[K]*V{}
	}
	if o.byKey[key] == nil {
		o.byKey[key] = new(V)
		o.keys, o.values = append(o.keys, key), append(o.values, o.byKey[key])
	}
	return o.byKey[key]
}
