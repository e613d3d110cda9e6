package curate

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/sheet"
)

// NewID names a case by its capability and a hash of its input, as in
// refunds-3fa9c2. Ids stay readable when a case is locked, so they hold no words
// of the input. The hash grows until the id is not taken.
func NewID(capability, input string, taken func(string) bool) string {
	const longestPrefix = 40
	words := []rune(strings.ReplaceAll(sheet.Key(capability), "_", "-"))
	prefix := cmp.Or(strings.TrimRight(string(words[:min(len(words), longestPrefix)]), "-"), "case")
	return hashedID(prefix, input, taken)
}

func hashedID(prefix, input string, taken func(string) bool) string {
	const shortestHash = 6
	_, hash, _ := strings.Cut(string(set.Sum([]byte(input))), ":")
	for n := shortestHash; n <= 2*shortestHash; n += 2 {
		if id := prefix + "-" + hash[:n]; !taken(id) {
			return id
		}
	}
	for n := 2; ; n++ {
		if id := fmt.Sprintf("%s-%s-%d", prefix, hash[:shortestHash], n); !taken(id) {
			return id
		}
	}
}
