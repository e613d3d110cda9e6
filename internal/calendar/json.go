package calendar

import "github.com/go-json-experiment/json"

// MarshalJSON writes no date as null.
func (d Date) MarshalJSON() ([]byte, error) {
	if d == "" {
		return []byte("null"), nil
	}
	return json.Marshal(string(d))
}
