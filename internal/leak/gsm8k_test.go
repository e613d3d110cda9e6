package leak

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/goldset/goldset/internal/testkit"
)

// edit changes, drops, adds or misspells one word in every few.
func edit(random *rand.Rand, text string, every int) string {
	words := strings.Fields(text)
	for _, i := range random.Perm(len(words))[:max(1, len(words)/every)] {
		words[i] = []string{"Alex", "", words[i] + " really", words[i][:len(words[i])/2] + "q"}[random.IntN(4)]
	}
	text = strings.ToValidUTF8(strings.Join(words, " "), "")
	return []string{text, strings.ToUpper(text), strings.NewReplacer(",", "", ".", " ;").Replace(text)}[random.IntN(3)]
}

func wrapped(text string, width int) (lines []string) {
	for words := range slices.Chunk(strings.Fields(text), width) {
		lines = append(lines, strings.Join(words, " "))
	}
	return lines
}

func inPrompt(text string) string {
	return "> Q: " + strings.Join(wrapped(text, 9), "\r\n> ") + "\r\n> A: Let us think it through.\r\n\r\n"
}

func inPython(text string) string {
	var source string
	for _, line := range wrapped(text, 7) {
		source += "    " + strconv.QuoteToASCII(line+"\n") + "\n"
	}
	return source + "    ,\n"
}

func inChatFile(text string) string {
	content, _ := json.Marshal(strings.Join(wrapped(text, 12), "\n"))
	return fmt.Sprintf(`{"messages":[{"role":"user","content":%s},{"role":"assistant","content":"It is 7."}]}`+"\n",
		content)
}

func TestPlantedProblemsAreFound(t *testing.T) {
	testkit.Slow(t)
	problems, filler := questions(t, "gsm8k/test.jsonl"), questions(t, "gsm8k/train.jsonl")
	x := NewIndex(casesOf(problems...))
	for _, place := range []struct {
		name  string
		write func(string) string
	}{{"prompt", inPrompt}, {"Python", inPython}, {"chat file", inChatFile}} {
		for _, every := range []int{10, 5, 3} {
			random := rand.New(rand.NewPCG(4, uint64(every)))
			var file strings.Builder
			lines := map[string][2]int{}
			for n, i := range random.Perm(len(problems))[:200] {
				file.WriteString(place.write(filler[n]))
				first := strings.Count(file.String(), "\n") + 1
				file.WriteString(place.write(edit(random, problems[i], every)))
				lines[strconv.Itoa(i)] = [2]int{first, strings.Count(file.String(), "\n")}
			}
			found := 0
			for _, leak := range search(t, x, file.String()) {
				if at := lines[leak.Case]; at[0] <= leak.Line && leak.Line <= at[1] {
					found++
				}
			}
			t.Logf("%s, one word in %d edited: %d of 200 found on their lines", place.name, every, found)
			if every == 10 && found < 196 {
				t.Error("that is under 98%")
			}
		}
	}
}

func rewordings(tb testing.TB, r *Rewordings, text string) []Candidate {
	tb.Helper()
	candidates, err := r.Search("file", strings.NewReader(text))
	if err != nil {
		tb.Fatal(err)
	}
	return candidates
}

// flagged counts the cases with a copy in text, and those with a copy or a likely rewording.
func flagged(tb testing.TB, x *Index, text string) (copies, all int) {
	tb.Helper()
	cases := map[string]bool{}
	for _, leak := range search(tb, x, text) {
		cases[leak.Case] = true
	}
	copies = len(cases)
	for _, c := range rewordings(tb, x.Rewordings(), text) {
		if c.Score >= Likely {
			cases[c.Case] = true
		}
	}
	return copies, len(cases)
}

func TestFewProblemsAreFlaggedInTheTrainingSet(t *testing.T) {
	testkit.Slow(t)
	problems := questions(t, "gsm8k/test.jsonl")
	x := NewIndex(casesOf(problems...))
	copies, all := flagged(t, x, readData(t, "gsm8k/train.jsonl"))
	t.Logf("of %d problems, %d are flagged as copies, and %d with rewordings", len(problems), copies, all)
	if all*100 >= len(problems) {
		t.Error("that is 1% or more")
	}
	found := search(t, x, readData(t, "gsm8k/test.jsonl"))
	if len(found) != len(problems) {
		t.Fatalf("only %d are found in their own file", len(found))
	}
	for i, leak := range found {
		if leak.Case != strconv.Itoa(i) || leak.Line != i+1 || leak.Kind != Exact {
			t.Errorf("line %d of their own file gives %+v", i+1, leak)
		}
	}
}

func TestRewordings(t *testing.T) {
	testkit.Slow(t)
	x := NewIndex(casesOf(questions(t, "gsm8k/test.jsonl")...))
	rows, text := readRows(t, "contamination/reworded.jsonl"), readData(t, "contamination/reworded.jsonl")
	right := func(leak Leak) bool { return leak.Case == strconv.Itoa(rows[leak.Line-1].TestLine-1) }
	copies, likely, asked := 0, map[string]bool{}, map[string]bool{}
	for _, leak := range search(t, x, text) {
		if right(leak) {
			copies++
		}
	}
	for _, c := range rewordings(t, x.Rewordings(), text) {
		if right(c.Leak) {
			asked[c.Case] = true
			if c.Score >= Likely {
				likely[c.Case] = true
			}
		}
	}
	t.Logf("of %d rewordings, %d are found as copies, %d as likely, and %d are candidates", len(rows), copies,
		len(likely), len(asked))
	if len(likely)*100 < 40*len(rows) || len(asked)*100 < 99*len(rows) {
		t.Error("that is under 40% or under 99%")
	}
}

func TestShortQuestionsAreNotFlaggedInUnrelatedText(t *testing.T) {
	testkit.Slow(t)
	records, err := csv.NewReader(strings.NewReader(readData(t, "banking77/test.csv"))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	var texts []string
	for _, record := range records[1:] {
		texts = append(texts, record[0])
	}
	x := NewIndex(casesOf(texts...))
	t.Logf("%d of %d questions are too short to search for", len(x.TooShort()), len(texts))
	copies, all := flagged(t, x, readData(t, "banking77/train.csv"))
	t.Logf("in their training set, %d are flagged as copies, and %d with rewordings", copies, all)
	copies, all = flagged(t, x, readData(t, "gsm8k/train.jsonl")+readData(t, "tau-bench/gpt-4o-airline.json"))
	t.Logf("in unrelated text, %d and %d", copies, all)
	if copies > 0 || all*200 > len(texts) {
		t.Error("that is too many")
	}
}

// BenchmarkSearch builds the index of 10,000 cases and searches text of their own
// kind, in which most of them stand many times, whole or edited.
func BenchmarkSearch(b *testing.B) {
	texts := slices.Concat(questions(b, "gsm8k/test.jsonl"), questions(b, "gsm8k/train.jsonl"))
	for _, r := range readRows(b, "contamination/reworded.jsonl") {
		texts = append(texts, r.Text)
	}
	cases, random := casesOf(texts[:10_000]...), rand.New(rand.NewPCG(1, 1))
	var corpus strings.Builder
	corpus.WriteString(readData(b, "gsm8k/train.jsonl") + readData(b, "gsm8k/example_model_solutions.jsonl"))
	for corpus.Len() < 10e6 {
		corpus.WriteString(inChatFile(edit(random, texts[random.IntN(len(texts))], 10)))
	}
	for _, megabytes := range []int{10, 100} {
		b.Run(fmt.Sprint(megabytes, "MB"), func(b *testing.B) {
			b.SetBytes(int64(megabytes) * 1e6)
			b.ReportAllocs()
			for b.Loop() {
				var parts []io.Reader
				for range megabytes / 10 {
					parts = append(parts, strings.NewReader(corpus.String()[:10e6]))
				}
				if leaks, err := NewIndex(cases).Search("file", io.MultiReader(parts...)); err != nil || len(leaks) < 7473 {
					b.Fatal(len(leaks), err)
				}
			}
		})
	}
}
