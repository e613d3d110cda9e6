package sheet

import "strings"

// Truth reads the words that spreadsheets write for TRUE and FALSE, in English and other languages.
func Truth(cell string) (value, ok bool) {
	switch strings.ToLower(cell) {
	case "true", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar":
		return true, true
	case "false", "falsch", "faux", "falso", "onwaar":
		return false, true
	}
	return false, false
}
