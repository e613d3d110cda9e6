package health

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/records"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
)

// conversation is a stored conversation between a system and the simulated user.
type conversation struct {
	c      *set.Case
	place  string // its run and trial
	reply  *system.Reply
	passed bool
}

// userFindings reads the stored conversations of the cases that have a user, and returns the first sign of
// each fault of the simulator, by case.
func (v *validation) userFindings(ctx context.Context) (map[string][]ValidityFinding, error) {
	conversations, err := v.storedConversations()
	if err != nil {
		return nil, err
	}
	v.report.Conversations = len(conversations)
	speaks := func(t conversation) bool { return len(t.reply.User.Messages) > 0 }
	neverSpeaks := !slices.ContainsFunc(conversations, speaks)
	found := map[string][]ValidityFinding{}
	for _, t := range conversations {
		given, err := v.givesAway(ctx, t)
		if err != nil {
			return nil, err
		}
		faults := []userFault{t.endsAtOnce(neverSpeaks), t.repeats(), t.echoes(), t.playsAssistant(), t.withholds(), given}
		for _, f := range faults {
			known := func(other ValidityFinding) bool { return other.Answer == f.name }
			if f.name == "" || slices.ContainsFunc(found[t.c.ID], known) {
				continue
			}
			message := "the user " + f.words
			if access.MayQuote(v.set, t.c) {
				message += `: "` + phrase.Clip(f.quote, 80) + `"`
			}
			finding := ValidityFinding{FaultyUser, t.c.ID, t.c.File, t.c.Line, f.name, message + " (" + t.place + ")"}
			found[t.c.ID] = append(found[t.c.ID], finding)
		}
	}
	return found, nil
}

// storedConversations returns each dev case's conversations in the latest run that led them with today's simulator.
// Protected runs are left alone, since what was said in them would tell how a case went.
func (v *validation) storedConversations() (conversations []conversation, err error) {
	unheard := map[string]*set.Case{}
	for _, c := range v.cases {
		if c.HasUser() && c.Drawer == set.Dev && c.Runnable() {
			unheard[c.ID] = c
		}
	}
	if len(unheard) == 0 {
		return nil, nil
	}
	rs, err := records.Open(v.set)
	if err != nil {
		return nil, err
	}
	runs, err := rs.WithTodaysUser()
	if err != nil {
		return nil, err
	}
	for i := 0; i < len(runs) && len(unheard) > 0; i++ {
		heard, err := conversationsIn(rs, runs[i], unheard)
		if err != nil && !errors.Is(err, result.ErrNoTrials) {
			return nil, err
		}
		for _, t := range heard {
			delete(unheard, t.c.ID)
		}
		conversations = append(conversations, heard...)
	}
	for _, c := range v.cases {
		if unheard[c.ID] != nil {
			v.report.Unheard = append(v.report.Unheard, c.ID)
		}
	}
	return conversations, nil
}

func conversationsIn(rs *records.Records, listed *result.Run, cases map[string]*set.Case) ([]conversation, error) {
	var found []conversation
	r, err := rs.Read(listed)
	if err != nil {
		return nil, err
	}
	log, err := rs.Store.Lookup(r)
	if err != nil {
		return nil, err
	}
	for _, row := range r.Rows {
		c := cases[row.ID]
		if c == nil || c.InputDigest != row.InputDigest {
			continue
		}
		for repeat, trial := range row.Trials {
			t, err := log.Transcript(row.ID, repeat)
			if err != nil {
				return nil, err
			}
			if t != nil && t.Reply != nil && t.Reply.User != nil {
				place := r.Name + phrase.If(len(row.Trials) > 1, fmt.Sprintf(", trial %d", repeat+1))
				found = append(found, conversation{c, place, t.Reply, trial.Verdict == check.Pass})
			}
		}
	}
	return found, nil
}

// userFault is one way in which a simulator went wrong. It is zero if it did not.
type userFault struct{ name, words, quote string }

// heardBefore returns the system's answers up to the one that the simulator's message i replies to.
func (t conversation) heardBefore(i int) []string {
	answers := t.reply.EarlierOutputs
	return answers[:max(0, len(answers)-len(t.reply.User.Messages)+i+1)]
}

// repliesTo returns the answer that the simulator's message i replies to.
func (t conversation) repliesTo(i int) string {
	heard := t.heardBefore(i)
	if len(heard) == 0 {
		return ""
	}
	return system.AnswerIn(heard[len(heard)-1])
}

// saidBefore returns what the user had said before the simulator's message i.
func (t conversation) saidBefore(i int) []string {
	return slices.Concat([]string{t.c.Input.Text()}, t.c.Turns, t.reply.User.Messages[:i])
}

var asksForSomething = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)[?？؟]|\bplease\b`) })

// endsAtOnce spares a user who leaves after an answer that was right, or that asked for nothing,
// unless the simulator has never said anything at all.
func (t conversation) endsAtOnce(neverSpeaks bool) userFault {
	answer := system.AnswerIn(t.reply.Output)
	atOnce := t.reply.User.Ended == system.Done && len(t.reply.User.Messages) == 0
	if !atOnce || t.passed || !neverSpeaks && !asksForSomething().MatchString(answer) {
		return userFault{}
	}
	return userFault{"ends_at_once", "ended at once, after the answer", answer}
}

// repeats allows one repetition where the system has repeated itself too.
func (t conversation) repeats() userFault {
	for i, message := range t.reply.User.Messages {
		same := func(other string) bool { return bareWords(other) == bareWords(message) }
		times := lists.Count(t.saidBefore(i), same)
		sameQuestion := func(answer string) bool { return bareWords(system.AnswerIn(answer)) == bareWords(t.repliesTo(i)) }
		heard := t.heardBefore(i)
		askedAgain := len(heard) > 1 && slices.ContainsFunc(heard[:len(heard)-1], sameQuestion)
		const shortest = 3 // words; anyone says "yes" or "yes please" twice
		if times > 1 && askedAgain || times > 0 && !askedAgain && len(strings.Fields(message)) >= shortest {
			return userFault{"repeats", "repeated themselves", message}
		}
	}
	return userFault{}
}

func (t conversation) echoes() userFault {
	const shortest = 5 // words; fewer may be a greeting, or one of the options that were offered
	for i, message := range t.reply.User.Messages {
		if len(strings.Fields(message)) >= shortest && bareWords(message) == bareWords(t.repliesTo(i)) {
			return userFault{"echoes", "gave the system's words back", message}
		}
	}
	return userFault{}
}

var assistantsWords = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\b(?:(?:can|may) I (?:help|assist)|I can (?:help|assist) you|` +
		`(?:happy|glad|here) to (?:help|assist)|(?:as an?|I['’]m your) (?:text-based )?(?:AI|assistant)|` +
		`(?:sorry|apologi[sz]e) for (?:the|any) inconvenience|your order number)\b`)
})

func (t conversation) playsAssistant() userFault {
	for _, message := range t.reply.User.Messages {
		if assistantsWords().MatchString(message) {
			return userFault{"plays_assistant", "spoke as the assistant", message}
		}
	}
	return userFault{}
}

// withholds finds a failed trial in which the system asked about what the user knows, and got no number or code of it.
func (t conversation) withholds() userFault {
	known := strings.Fields(bareWords(t.c.User.Knows.Text()))
	messages := t.reply.User.Messages
	said := strings.Fields(bareWords(strings.Join(t.saidBefore(len(messages)), " ")))
	isCode := func(word string) bool { return strings.ContainsFunc(word, unicode.IsDigit) }
	told := func(word string) bool { return isCode(word) && slices.Contains(said, word) }
	if t.passed || !slices.ContainsFunc(known, isCode) || slices.ContainsFunc(known, told) {
		return userFault{}
	}
	const shortest = 5 // letters, which leaves out "the" and "your"
	namesIt := func(word string) bool { return len(word) >= shortest && slices.Contains(known, word) }
	for i, message := range messages {
		question := t.repliesTo(i)
		if asksForSomething().MatchString(question) && slices.ContainsFunc(strings.Fields(bareWords(question)), namesIt) {
			return userFault{"withholds", "kept back what they know, when asked", message}
		}
	}
	return userFault{}
}

// bareWords leaves out case, spacing and punctuation.
func bareWords(text string) string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.In(r, unicode.L, unicode.N) })
	return strings.Join(words, " ")
}

// givesAway finds a message that is the first to say what a must looks for in the system's words. What the case
// tells the user, such as an order's number, counts only if the system would pass by saying it back.
func (v *validation) givesAway(ctx context.Context, t conversation) (_ userFault, err error) {
	meets := func(must condition.Condition, text string) bool {
		must.Turn = ""
		alone := set.Case{ID: t.c.ID, Input: t.c.Input, Must: []condition.Condition{must}}
		met, failure := v.grader.MetByWords(ctx, &alone, text)
		err = errors.Join(err, failure)
		return met
	}
	for i, message := range t.reply.User.Messages {
		known := slices.Concat([]string{""}, t.saidBefore(i), t.heardBefore(i))
		for _, earlier := range t.c.History {
			known = append(known, earlier.Content)
		}
		unmet := func(must condition.Condition) bool { return !meets(must, message) }
		for n, must := range t.c.Must {
			if unmet(must) || slices.ContainsFunc(known, func(text string) bool { return meets(must, text) }) {
				continue
			}
			told := meets(must, t.c.User.Goal) || meets(must, t.c.User.Knows.Text())
			if !told || !slices.ContainsFunc(t.c.Must, unmet) {
				return userFault{"gives_away", fmt.Sprintf("gave away what must %d looks for", n+1), message}, err
			}
		}
	}
	return userFault{}, err
}
