package goldset_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/goldset/goldset"
)

// adder adds two numbers, and gets it wrong above a limit.
func adder(limit int) func(context.Context, goldset.Request) (goldset.Reply, error) {
	return func(_ context.Context, request goldset.Request) (goldset.Reply, error) {
		var a, b int
		_, err := fmt.Sscanf(request.Input, "%d + %d", &a, &b)
		return goldset.Reply{Output: fmt.Sprint(min(a+b, limit))}, err
	}
}

func ExampleSet_Compare() {
	dir := writeSums()
	defer os.RemoveAll(dir)

	set, err := goldset.Open(dir)
	check(err)
	defer set.Close()
	before, err := set.Run(context.Background(), goldset.Func("adder", "v1", adder(60)), goldset.Options{})
	check(err)
	after, err := set.Run(context.Background(), goldset.Func("adder", "v2", adder(76)), goldset.Options{})
	check(err)
	comparison, err := set.Compare(before, after)
	check(err)

	fmt.Println(before.Summary)
	fmt.Println(after.Failed)
	fmt.Println(comparison.Verdict, comparison.Improved, comparison.Regressed)
	// Output:
	// adder@v1 passes 75.0% (59.8 to 85.8, n=40) of dev.
	// [dev-39 dev-40]
	// better 8 0
}

func ExampleSet_Gate() {
	dir := writeSums()
	defer os.RemoveAll(dir)

	set, err := goldset.Open(dir)
	check(err)
	defer set.Close()
	released, next := goldset.Func("adder", "v1", adder(100)), goldset.Func("adder", "v2", adder(50))
	decision, err := set.Gate(context.Background(), released, next, goldset.Options{})
	check(err)
	fmt.Println(decision.Outcome, decision.Verdict, decision.LooksUsed, "of", decision.Budget)

	// The budget is spent.
	_, err = set.Gate(context.Background(), released, next, goldset.Options{})
	fmt.Println(goldset.Refused(err))
	// Output:
	// fail worse 1 of 1
	// true
}

// writeSums writes a set of 40 sums in dev and 40 in heldout.
func writeSums() string {
	dir, err := os.MkdirTemp("", "sums")
	check(err)
	check(os.WriteFile(filepath.Join(dir, "goldset.yaml"), []byte("{format: 1, name: sums, heldout: {budget: 1}}"), 0o644))
	for offset, drawer := range []string{"dev", "heldout"} {
		var cases strings.Builder
		for n := 1; n <= 40; n++ {
			fmt.Fprintf(&cases, "- {id: %s-%d, input: %[2]d + %d, must: [{number: %d}], capability: sums}\n", drawer, n,
				n+offset, 2*n+offset)
		}
		check(os.Mkdir(filepath.Join(dir, drawer), 0o755))
		check(os.WriteFile(filepath.Join(dir, drawer, "cases.yaml"), []byte(cases.String()), 0o644))
	}
	return dir
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
