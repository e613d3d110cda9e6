package label

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
	"github.com/goldset/goldset/internal/testkit"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// judgedSet has n cases in dev, one in five of the capability "rare". The lead wrote the even ones.
func judgedSet(tb testing.TB, n int) *set.Set {
	var cases strings.Builder
	for i := range n {
		capability := map[bool]string{true: "rare", false: "common"}[i%5 == 0]
		fmt.Fprintf(&cases, `{"id": "%d", "input": "q", "capability": %q, "labelled_by": %q, "must": ["Is right."]}`+"\n", i,
			capability, []string{"lead", "qa"}[i%2])
	}
	return must(set.Open(testkit.Tree(tb, "-- goldset.yaml --\nformat: 1\nname: t\n-- dev/c.jsonl --\n"+cases.String())))
}

// storeRun stores a run whose outputs are the system's name and the case's id.
func storeRun(tb testing.TB, s *set.Set, name string, verdict func(i int) check.Verdict) *result.Run {
	tb.Helper()
	r := result.New(result.System{Name: name, Fingerprint: set.Sum([]byte(name))}, set.Dev)
	r.Judge = result.System{Name: "judge", Fingerprint: "one"}
	log, sheet := must(result.NewStore(s).OpenLog(r)), result.NewCollector(&s.Header, s.Cases, r.TrialsOf)
	defer log.Close()
	for i, c := range s.Cases {
		t := &result.Transcript{Case: c.ID, Reply: &system.Reply{Output: name + " " + c.ID, LatencyMS: 7, Reasoning: name},
			Grade: check.Grade{Verdict: verdict(i)}}
		sheet.Add(i, t)
		must(0, log.Append(t))
	}
	sheet.Fill(r)
	must(0, log.Finish())
	return r
}

func waiting(int) check.Verdict { return check.Pending }

func queueOf(s *set.Set) *Queue { return must(OpenQueue(s, QueueOptions{})) }

func give(q *Queue, who string, t Task, v Verdict) *Label {
	return must(q.Record(NewPerson(who), t.Case, must(q.Item(t)).Key, Judgement{Verdict: v}))
}

func undo(q *Queue, who, id string) error {
	_, err := q.Undo(who, id)
	return err
}

func TestPeopleSavingAtOnceLoseNothing(t *testing.T) {
	s := judgedSet(t, 20)
	storeRun(t, s, "bot", waiting)
	tasks := queueOf(s).Work(NewPerson("lead")).Tasks
	var all sync.WaitGroup
	for _, who := range []string{"a b", "A-B", "a.b", "a/b"} { // three people, one file
		q := queueOf(s)
		all.Go(func() {
			for _, task := range tasks {
				give(q, who, task, Pass)
			}
		})
	}
	all.Wait()
	if b := must(Open(s)); len(b.Labels) != 60 || len(b.files) != 1 || len(b.files["labels/a-b.jsonl"].records) != 60 {
		t.Errorf("%d labels in %d files, want 60 lines in one", len(b.Labels), len(b.files))
	}
}

func TestQueueIsBlind(t *testing.T) {
	s := judgedSet(t, 100)
	storeRun(t, s, "old", waiting)
	storeRun(t, s, "new", waiting)
	q := queueOf(s)
	mine, theirs := q.Work(NewPerson("lead")).Tasks, q.Work(NewPerson("qa")).Tasks
	old := 0
	for _, task := range mine[:100] {
		reply := must(q.Item(task)).Reply
		if reply.Reasoning != "" || reply.LatencyMS != 0 {
			t.Fatalf("the item shows %+v", reply)
		}
		if strings.HasPrefix(reply.Output, "old") {
			old++
		}
	}
	if len(mine) != 200 || old < 35 || old > 65 || slices.Equal(mine[:5], theirs[:5]) {
		t.Errorf("%d tasks, %d of the first 100 from one system; two people start with %v and %v", len(mine), old, mine[:5],
			theirs[:5])
	}
}

func TestSecondPersonGetsAFifthOfEachCapability(t *testing.T) {
	s := judgedSet(t, 50)
	storeRun(t, s, "bot", waiting)
	q := queueOf(s)
	for _, task := range q.Work(NewPerson("lead")).Tasks {
		give(q, "lead", task, Pass)
	}
	if work := q.Work(NewPerson("lead")); len(work.Tasks) != 0 || work.Done != 50 {
		t.Errorf("the first person has %+v", work)
	}
	counts := map[string]int{}
	for work := q.Work(NewPerson("qa")); len(work.Tasks) > 0; work = q.Work(NewPerson("qa")) {
		counts[s.Case(give(q, "qa", work.Tasks[0], Fail).Case).Capability]++
	}
	third := q.Work(NewPerson("third"))
	if counts["rare"] != 2 || counts["common"] != 8 || len(third.Tasks) != 0 || len(q.Disagreements()) != 10 {
		t.Errorf("second labels %v, want 2 and 8, all disputed, and none for a third person", counts)
	}
}

func TestUndoIsNoVote(t *testing.T) {
	t.Setenv("GOLDSET_NOW", "2026-06-01T10:00:00Z")
	s := judgedSet(t, 2)
	storeRun(t, s, "bot", waiting)
	q := queueOf(s)
	tasks := q.Work(NewPerson("lead")).Tasks
	alone := give(q, "lead", tasks[0], Pass)
	give(q, "lead", tasks[1], Pass)
	slip := give(q, "qa", tasks[1], Unsure)
	if undo(q, "lead", slip.ID) == nil || undo(q, "qa", slip.ID) != nil || q.Work(NewPerson("qa")).Latest != nil {
		t.Error("a label is undone by its person alone")
	}
	disputed := give(q, "qa", slip.Task(), Fail)
	t.Setenv("GOLDSET_NOW", "2026-06-01T11:00:00Z")
	if err := undo(q, "qa", disputed.ID); fault.KindOf(err) != fault.Refusal {
		t.Errorf("undoing one side of a disagreement an hour later: %v", err)
	}
	if err := undo(q, "lead", alone.ID); err != nil || !slices.Equal(queueOf(s).Work(NewPerson("lead")).Tasks, tasks[:1]) {
		t.Errorf("an undone label's output is not back in the queue: %v", err)
	}
}

func TestSecondOpinions(t *testing.T) {
	s := judgedSet(t, 50)
	q := queueOf(s)
	lead := NewPerson("lead")
	work := q.OpinionWork(lead)
	rare := slices.DeleteFunc(slices.Clone(work.Cases), func(c *set.Case) bool { return c.Capability != "rare" })
	if len(work.Cases) != 10 || len(rare) != 2 ||
		slices.ContainsFunc(work.Cases, func(c *set.Case) bool { return c.LabelledBy == "lead" }) {
		t.Fatalf("drew %d cases, %d rare; want 10 and 2, none the person's own", len(work.Cases), len(rare))
	}
	_, err := q.GiveOpinion(NewPerson("QA"), work.Cases[0], OpinionText{Answer: "x"})
	if fault.KindOf(err) != fault.Refusal {
		t.Errorf("the author's own opinion: %v", err)
	}
	for i, c := range work.Cases {
		opinion := must(q.GiveOpinion(lead, c, OpinionText{Must: []string{"x", " "}}))
		left := q.OpinionWork(lead)
		if len(left.Unmarked) != 1 || left.Done != i || !slices.Equal(left.Cases, work.Cases[i+1:]) {
			t.Fatalf("after %d opinions: %+v", i+1, left)
		}
		must(0, q.MarkOpinion("lead", opinion.ID, i >= 2, ""))
	}
	_, err = q.GiveOpinion(lead, work.Cases[0], OpinionText{Answer: "y"})
	if err == nil || q.MarkOpinion("qa", q.labels.Opinions[0].ID, true, "") == nil {
		t.Error("an opinion or a mark can be overwritten")
	}

	// Labellers of outputs agree, and the worse figure counts: (1 - sqrt(1 - 2*0.2)) / 2.
	storeRun(t, s, "bot", waiting)
	q = queueOf(s)
	task := q.Work(NewPerson("lead")).Tasks[0]
	give(q, "lead", task, Pass)
	give(q, "qa", task, Pass)
	a := q.labels.Agreement("")
	if a.Source != FromOpinions || math.Abs(float64(a.LabelError.Estimate)-0.11270) > 1e-5 ||
		a.Outputs.LabelError.Estimate != 0 || len(a.Disagreements) != 2 {
		t.Errorf("%s: %v, with %d disagreements", a.Source, a.LabelError, len(a.Disagreements))
	}
}

// The judge passes four outputs in five, and people only three.
func TestOnlyARandomSampleGetsMethodA(t *testing.T) {
	testkit.Slow(t)
	for _, c := range []struct {
		name   string
		pick   func(tasks []Task) []Task
		method Method
	}{
		{"from the top", func(all []Task) []Task { return all[:60] }, SameRun},
		{"with skips", func(all []Task) []Task { return slices.Delete(slices.Delete(all, 30, 33), 0, 1)[:60] }, SameRun},
		{"here and there", func(all []Task) []Task {
			rand.New(rand.NewPCG(1, 2)).Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
			return all[:60]
		}, OtherRun},
	} {
		s := judgedSet(t, 300)
		r := storeRun(t, s, "bot", func(i int) check.Verdict { return []check.Verdict{check.Fail, check.Pass}[min(i%5, 1)] })
		q := must(OpenQueue(s, QueueOptions{Sample: new(300)}))
		for _, task := range c.pick(q.Work(NewPerson("lead")).Tasks) {
			give(q, "lead", task, []Verdict{Fail, Pass}[min(slices.Index(s.Cases, s.Case(task.Case))%5/2, 1)])
		}
		got := must(q.Calibrate(r))
		if got.Method != c.method || got.Items != 60 || got.Graded.Rate != 0.8 || got.Corrected.Low > 0.6 ||
			got.Corrected.High < 0.6 || got.Corrected.Estimate > 0.72 {
			t.Errorf("%s: method %q on %d outputs corrects %v to %v, want %s and about 0.6", c.name, got.Method, got.Items,
				got.Graded.Rate, got.Corrected, c.method)
		}
	}
}

// Of 100 outputs the judge passes 70, and people 72: 62 of those and 10 of the others.
func TestLabelsPickedByTheGradersVerdictCorrectNothing(t *testing.T) {
	for _, c := range []struct {
		name      string
		pick      func(i int) bool
		corrected float64 // by Rogan and Gladen's formula; 0 if there is none
		note      string
	}{
		{"every other output", func(i int) bool { return i%2 == 0 }, 0.72, ""},
		{"all failures and a few passes", func(i int) bool { return i < 30 || i%10 == 0 }, 0,
			"picked from those that the grader failed"},
		{"a rate of 87%, though people failed 24", func(i int) bool { return i < 30 || i%2 == 0 }, 0,
			"picked from those that the grader failed"},
		{"all passes and a few failures", func(i int) bool { return i >= 30 || i%10 == 0 }, 0,
			"picked from those that the grader passed"},
		{"all bad outputs and half the good", func(i int) bool { return i >= 10 && i < 38 || i%2 == 0 }, 0.72, ""},
		{"half the bad outputs and a tenth of the good",
			func(i int) bool {
				return i >= 10 && i < 38 && i%2 == 0 ||
					i%10 == 0
			}, (0.7 + 10.0/14 - 1) / (6.0/7 + 10.0/14 - 1), "lean towards"},
	} {
		s := judgedSet(t, 100)
		r := storeRun(t, s, "bot", func(i int) check.Verdict { return []check.Verdict{check.Fail, check.Pass}[min(i/30, 1)] })
		table := "case,output,labeller,verdict\n"
		for i := range 100 {
			if c.pick(i) {
				table += fmt.Sprintf("%d,bot %d,lead,%t\n", i, i, i < 10 || i >= 38)
			}
		}
		must(must(Open(s)).Import([]*File{must(ReadFile("picked.csv", strings.NewReader(table), ImportOptions{}))},
			ImportOptions{}))
		got := must(queueOf(s).Calibrate(r))
		notes, corrected := strings.Join(got.Notes, " "), got.Corrected.Estimate
		if corrected.Defined() != (c.corrected > 0) || math.Abs(float64(corrected)-c.corrected) > 1e-9 ||
			!strings.Contains(notes, c.note) || c.note == "" && notes != "" {
			t.Errorf("%s: corrected to %v by method %q, with the notes %q; want %v and %q", c.name, corrected, got.Method, notes,
				c.corrected, c.note)
		}
		if caveat := must(queueOf(s).JudgeRecord(r.Judge.Fingerprint)).Caveat(); (caveat == "") != (c.note == "") {
			t.Errorf("%s: the judge's record has the caveat %q", c.name, caveat)
		}
	}
}

func TestConditionNamed(t *testing.T) {
	h := &set.Header{}
	must(0, h.Rubric.UnmarshalJSON([]byte(`{"private": {"text": "x", "blocking": true}}`)))
	conditions := []Condition{{Text: "Is polite."}, {Text: "Gives a card.", Never: true, Criterion: "private"}}
	for cell, want := range map[string]int{
		"1": 1, "#2": 2, "1.": 1, "2.0": 2, "1, 2": 2, "1 and 2": 2, "is polite.": 1, "Never: Gives a card.": 2, "private": 2,
		"": 0, "3": 0, "not 1": 0,
	} {
		if got := conditionNamed(h, conditions, cell); got != want {
			t.Errorf("%q names condition %d, want %d", cell, got, want)
		}
	}
}

// BenchmarkLabelOne is one step of a person at work, with half of 10,000 outputs labelled.
func BenchmarkLabelOne(b *testing.B) {
	s := judgedSet(b, 10_000)
	storeRun(b, s, "bot", waiting)
	table := "case,output,labeller,verdict\n"
	for i := range 5_000 {
		table += fmt.Sprintf("%d,bot %[1]d,lead,pass\n", i)
	}
	must(must(Open(s)).Import([]*File{must(ReadFile("labels.csv", strings.NewReader(table), ImportOptions{}))},
		ImportOptions{}))
	q := queueOf(s)
	for b.Loop() {
		give(q, "lead", q.Work(NewPerson("lead")).Tasks[0], Pass)
	}
}
