package system

import (
	"cmp"

	"github.com/goldset/goldset/internal/set"
)

// costOf returns nil without a price or a count of tokens. The cache's tokens cost as other
// input does, unless they have a price of their own.
func costOf(usage Usage, price *set.Price) *float64 {
	if price == nil || usage == (Usage{}) {
		return nil
	}
	cost := float64(max(usage.Input-usage.Cached-usage.CacheWritten, 0)) * price.Input
	cost += float64(usage.Cached) * *cmp.Or(price.CachedInput, &price.Input)
	cost += float64(usage.CacheWritten) * *cmp.Or(price.CacheWrite, &price.Input)
	cost += float64(usage.Output) * price.Output
	return new(cost / 1e6)
}

// addSpent adds what one request took, whether or not it gave an answer. Each is priced by itself,
// since a server may report the cost of only some.
func (r *Reply) addSpent(usage Usage, reported *float64, price *set.Price) {
	r.add(Reply{Output: r.Output, Usage: usage, Cost: cmp.Or(reported, costOf(usage, price))})
}
