package condition

// Judge matches a trial of which the judge, or else a person, finds the sentence true.
const Judge Kind = "judge"

var judgeKind = definition{
	name:        Judge,
	takes:       modifiersTaken{selectors: true},
	description: "The judge, or else a person, finds this true of the answer.",
	short:       func(c Condition) string { return c.Text },
	choice:      "In plain words",
	reads:       readsAnswer, // it is shown the whole trial, but cannot say which parts it used
	match:       func(t *Trial, c *Condition, s *Subject) Finding { return t.Outside.AskJudge(c.Text, s) },
	seesList:    true,
}
