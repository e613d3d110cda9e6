package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/disk"
)

// habits are how a team keeps its set. Those of goodHabits give no symptom.
type habits struct {
	capabilities int
	perDrawer    int     // cases of each capability in dev and in heldout
	devRate      float64 // of the system
	heldoutRate  float64
	budget       int
	owner        string
	origin       func(n int) string
	author       string
	variants     int // of each case in dev
	rotations    int // one every six months
	stocks       bool
	verifies     bool
	reviews      bool
	labellers    []string
	usesGit      bool
	ships        bool
}

func goodHabits() habits {
	return habits{
		capabilities: 5, perDrawer: 15, devRate: 0.8, heldoutRate: 0.8, budget: 20, owner: "support-lead",
		author: "support-lead",
		origin: func(int) string { return "traffic" }, rotations: 2, stocks: true, verifies: true, reviews: true,
		labellers: []string{"support-lead", "bot-dev"}, usesGit: true, ships: true,
	}
}

// keeper is a team that keeps a set through the year from 2026-01-05.
type keeper struct {
	habits
	user
	today calendar.Date
	made  int // cases
}

const keeperHeader = `format: 1
name: kept
owner: '%s'
reviewed: 2026-01-05
people: {support-lead: domain, bot-dev: builder}
heldout: {budget: %d, rotate_on: 2026-07-05}
judge: grader
systems:
  bot: {type: replay, file: bot.jsonl}
  grader: {type: worker, command: [word-judge], concurrency: 1, version: '1'}
`

// liveYear returns a team a year and a few days after it began.
func liveYear(t *testing.T, h habits) *keeper {
	k := &keeper{habits: h, user: user{t: t, dir: t.TempDir()}}
	k.goTo("2026-01-05")
	k.write("goldset.yaml", fmt.Sprintf(keeperHeader, h.owner, h.budget))
	k.write(".gitignore", "judge.log\n")
	k.addCases("dev")
	k.addCases("heldout")
	k.git("init", "-q")
	for month := 0; month <= 12; month += 3 {
		k.goTo(calendar.Date("2026-01-05").Add(month, 0))
		k.liveQuarter(month)
		k.git("add", "-A")
		k.git("commit", "-q", "--allow-empty", "-m", "Work of a quarter")
	}
	k.goTo("2027-01-08")
	return k
}

func (k *keeper) liveQuarter(month int) {
	if month%6 == 3 && k.stocks {
		k.addCases("inbox")
	}
	if month%6 == 0 && month > 0 && month/6 <= k.rotations {
		k.exits(0, "rotate")
	}
	if month == 0 || k.ships {
		k.ship(month)
	}
	k.exits(0, "run", "bot")
	if month <= 6*(k.rotations+1) {
		k.exits(0, "run", "bot", "--drawer", "heldout")
	}
	if month == 0 && len(k.labellers) > 0 {
		k.label()
	}
	if month == 9 && k.verifies {
		k.exits(0, append([]string{"verify"}, k.ids("dev,heldout")...)...)
	}
	if month == 9 && k.reviews {
		k.write("goldset.yaml", strings.Replace(k.read("goldset.yaml"), "2026-01-05", string(k.today), 1))
	}
}

func (k *keeper) goTo(day calendar.Date) {
	k.today, k.env = day, []string{"GOLDSET_NOW=" + string(day), "GIT_COMMITTER_DATE=" + string(day) + "T12:00:00Z"}
}

func (k *keeper) write(name, text string) {
	if err := disk.Write(filepath.Join(k.dir, name), []byte(text)); err != nil {
		k.t.Fatal(err)
	}
}

func (k *keeper) read(name string) string {
	data, err := os.ReadFile(filepath.Join(k.dir, name))
	if err != nil {
		k.t.Fatal(err)
	}
	return string(data)
}

func (k *keeper) git(args ...string) {
	if !k.usesGit {
		return
	}
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Env = k.dir, k.command().Env
	if out, err := cmd.CombinedOutput(); err != nil {
		k.t.Fatalf("git %q: %v\n%s", args, err, out)
	}
}

// addCases writes a drawer's worth. Only dev's first cases are judged, which keeps the year quick.
func (k *keeper) addCases(drawer string) {
	var lines strings.Builder
	must := `{"contains": "right"}`
	if drawer == "dev" {
		must = `"Says right."`
	}
	for i := range k.capabilities * k.perDrawer {
		k.made++
		fmt.Fprintf(&lines, `{"id": "c%d", "input": "Question %[1]d", "must": [%s], "capability": "skill-%d", "origin": `+
			`{"kind": %q}, "labelled_by": %q, "verified": %q}`+"\n",
			k.made, must, i%k.capabilities, k.origin(k.made), k.author, k.today)
		for v := 0; v < k.variants && drawer == "dev"; v++ {
			fmt.Fprintf(&lines, `{"id": "c%d-%d", "input": "Question %[1]d, put way %[2]d", "variant_of": "c%[1]d", `+
				`"variation": "rephrase", "reviewed_by": "support-lead"}`+"\n", k.made, v)
		}
	}
	k.write(fmt.Sprintf("%s/from-%s.jsonl", drawer, k.today), lines.String())
}

func (k *keeper) ids(drawers string) (ids []string) {
	var list struct{ Cases []struct{ ID string } }
	k.exits(0, "list", "--drawer", drawers, "--json").decode(&list)
	for _, c := range list.Cases {
		ids = append(ids, c.ID)
	}
	return ids
}

// answer is right for that share of the cases, spread evenly.
func answer(i int, rate float64) string {
	if int(float64(i+1)*rate) > int(float64(i)*rate) {
		return "right"
	}
	return "wrong"
}

// ship makes a new version of the system.
func (k *keeper) ship(month int) {
	lines := fmt.Sprintf(`{"id": "version", "output": "%d"}`+"\n", month)
	for drawer, rate := range map[string]float64{"dev": k.devRate, "heldout": k.heldoutRate} {
		for i, id := range k.ids(drawer) {
			line, _ := json.Marshal(map[string]string{"id": id, "output": answer(i, rate)})
			lines += string(line) + "\n"
		}
	}
	k.write("bot.jsonl", lines)
}

// label has people grade dev's outputs as the judge did, but for the first, which they fail.
func (k *keeper) label() {
	sheet := "case,output,labeller,verdict\n"
	for i, id := range k.ids("dev") {
		for _, who := range k.labellers {
			output := answer(i, k.devRate)
			sheet += fmt.Sprintf("%s,%s,%s,%t\n", id, output, who, output == "right" && i > 0)
		}
	}
	k.write(".goldset/labels.csv", sheet)
	k.exits(0, "labels", "import", ".goldset/labels.csv")
}
