package condition

// Checker matches a trial that the header's program of that name accepts.
const Checker Kind = "checker"

var checkerKind = definition{
	name:        Checker,
	takes:       modifiersTaken{selectors: true},
	description: "The program of this name under the header's checkers, given the trial, exits with 0.",
	schema:      "type: string",
	refers:      func(c *Condition) []Reference { return []Reference{{"checker", c.Text}} },
	words:       func(c Condition) string { return "Passes the team’s check " + curlyQuoted(c.Text) },
	reads:       readsAnswer, // it is given the whole trial, but cannot say which parts it used
	match:       func(t *Trial, c *Condition, s *Subject) Finding { return t.Outside.RunChecker(c.Text, s) },
	seesList:    true,
}
