package leak

import "testing"

func TestFewTestProblemsAreFlaggedInTheTrainingSet(t *testing.T) {
	problems := questions(t, "gsm8k/test.jsonl")
	x := NewIndex(casesOf(problems...))
	flagged := search(t, x, readData(t, "gsm8k/train.jsonl"))
	t.Logf("%d of %d flagged: %v", len(flagged), len(problems), flagged)
	if len(flagged)*100 >= len(problems) {
		t.Error("that is 1% or more")
	}
	if found := search(t, x, readData(t, "gsm8k/test.jsonl")); len(found) != len(problems) {
		t.Errorf("only %d are found in their own file", len(found))
	}
}
