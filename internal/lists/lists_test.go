package lists

import (
	"reflect"
	"slices"
	"strings"
	"testing"
)

func TestResultsAreNewSlices(t *testing.T) {
	words := []string{"b", "A", "a", "b"}
	isLower := func(word string) bool { return word == strings.ToLower(word) }
	for name, test := range map[string]struct{ got, want any }{
		"keep":             {Keep(words, isLower), []string{"b", "a", "b"}},
		"keep none":        {Keep(words[1:2], isLower), []string{}},
		"count":            {Count(words, isLower), 3},
		"map":              {Map(words, isLower), []bool{true, false, true, true}},
		"map of nil":       {Map(nil, isLower), []bool{}},
		"distinct":         {Distinct(words, []string{"c", "a"}), []string{"b", "A", "a", "c"}},
		"distinct of none": {Distinct[string](), []string{}},
		"distinct by":      {DistinctBy(words, strings.ToLower), []string{"b", "A"}},
	} {
		if !reflect.DeepEqual(test.got, test.want) {
			t.Errorf("%s: got %#v, want %#v", name, test.got, test.want)
		}
	}
	if !slices.Equal(words, []string{"b", "A", "a", "b"}) {
		t.Errorf("the given slice became %q", words)
	}
}
