package decide

import (
	"cmp"
	"maps"
	"slices"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/stats"
)

// Confusion is how a run's answers fall among the classes of its cases.
type Confusion struct {
	Classes doc.Map[Class] `json:"classes"`
	// Mistakes are the pairs of a class and another answer, the most frequent first.
	Mistakes []Mistake  `json:"confusion"`
	MacroF1  stats.Mean `json:"macro_f1"`
	Changed  int        `json:"changed_cases,omitzero"` // left out, since they are not as they were in the run
}

// Class holds the figures of one class.
type Class struct {
	N         int          `json:"n"`         // its cases
	Precision stats.Number `json:"precision"` // undefined if it was never the answer
	Recall    stats.Number `json:"recall"`
	F1        float64      `json:"f1"`
	Trials    int          `json:"trials"`
	Right     int          `json:"right"` // trials
}

// Mistake counts the trials that gave one wrong answer to the cases of one class.
type Mistake struct {
	Expected  string `json:"expected"`
	Predicted string `json:"predicted"` // "" for an answer that names no class
	N         int    `json:"n"`
}

// NewConfusion counts predictions. names holds how each class is written, by the cases' key for it.
func NewConfusion(cases []stats.Classified, names map[string]string) *Confusion {
	classes := map[string]Class{}
	mistakes := map[Mistake]int{}
	for _, c := range cases {
		class := classes[c.Expected]
		class.N++
		for _, predicted := range c.Predicted {
			class.Trials++
			if predicted == c.Expected {
				class.Right++
			} else {
				mistakes[Mistake{Expected: names[c.Expected], Predicted: names[predicted]}]++
			}
		}
		classes[c.Expected] = class
	}
	confusion := &Confusion{Mistakes: []Mistake{}, MacroF1: stats.MacroF1(cases)}
	counts := stats.CountClasses(cases)
	for _, key := range slices.Sorted(maps.Keys(classes)) {
		class := classes[key]
		class.Precision, class.Recall, class.F1 = counts[key].Precision(), counts[key].Recall(), counts[key].F1()
		confusion.Classes = append(confusion.Classes, doc.Entry[Class]{Name: names[key], Value: class})
	}
	for mistake, n := range mistakes {
		mistake.N = n
		confusion.Mistakes = append(confusion.Mistakes, mistake)
	}
	slices.SortFunc(confusion.Mistakes, func(a, b Mistake) int {
		return cmp.Or(b.N-a.N, cmp.Compare(a.Expected, b.Expected), cmp.Compare(a.Predicted, b.Predicted))
	})
	return confusion
}

// MostConfused returns at most so many classes, those of the most frequent mistakes, in the order of their names.
func (c *Confusion) MostConfused(most int) []string {
	names := c.Classes.Names()
	if len(names) <= most {
		return names
	}
	chosen := map[string]bool{}
	for _, m := range c.Mistakes {
		if len(chosen) >= most-1 {
			break
		}
		chosen[m.Expected], chosen[cmp.Or(m.Predicted, m.Expected)] = true, true
	}
	return slices.DeleteFunc(names, func(name string) bool { return !chosen[name] })
}
