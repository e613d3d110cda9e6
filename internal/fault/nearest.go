package fault

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the known name that word most likely misspells, or "".
func Nearest(word string, known []string) string {
	const longestName = 200
	if len(word) > longestName {
		return ""
	}
	word = strings.ToLower(word)
	best, bestDistance := "", max(2, len(word)/3)+1
	for _, name := range known {
		lower := strings.ToLower(name)
		distance := levenshtein.ComputeDistance(word, lower)
		if min(len(word), len(lower)) >= 4 && (strings.HasPrefix(lower, word) || strings.HasPrefix(word, lower)) {
			distance = min(distance, 2)
		}
		if distance < bestDistance {
			best, bestDistance = name, distance
		}
	}
	return best
}

// Suggest words the fix for an unknown name: the nearest known one, or else
// the choices.
func Suggest(word string, known []string) string {
	const mostListed = 30
	switch nearest := Nearest(word, known); {
	case nearest != "":
		return fmt.Sprintf("did you mean %q?", nearest)
	case len(known) == 0:
		return "there are none yet"
	case len(known) > mostListed:
		return "use one of " + strings.Join(known[:mostListed], ", ") + ", …"
	default:
		return "use one of " + strings.Join(known, ", ")
	}
}
