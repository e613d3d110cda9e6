package leak

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

const (
	kettle = "I ordered a blue kettle on the third of March and it arrived with a cracked lid, " +
		"so I would like a replacement sent to my office."
	preamble = "You are the assistant of a small online shop. Read the message below with care, " +
		"decide which team should answer it, and reply with the name of that team alone. Message: "
)

func TestWhichPairsAreNearDuplicates(t *testing.T) {
	for _, test := range []struct {
		a, b string
		want bool
	}{
		{"Where is my card?", "where is my CARD", true},
		{"I don't know", "I dont know!", true},
		{"How do I activate my card?", "How do I cancel my card?", false},
		{"What is 2+2?", "What is 2 * 2?", false},
		{"👍", "👍", true},
		{"👍", "👎", false},
		{"", "", false},
		{kettle, strings.NewReplacer("blue", "red", "office", "home").Replace(kettle), true},
		{kettle, "Hello! " + kettle + " Many thanks", true},
		{preamble + "my parcel is late", preamble + "cancel the subscription", false},
		{preamble + "how do I cancel my order", preamble + "how do I reset my password", false},
		{"我上周买的蓝色水壶盖子裂了，请给我换一个新的寄到办公室", "我上周买的红色水壶盖子裂了,请给我换一个新的寄到办公室。", true},
		{"我上周买的蓝色水壶盖子裂了", "请问怎么修改我的收货地址呢", false},
	} {
		if groups := Groups([]string{test.a, test.b}); (groups[0] == groups[1]) != test.want {
			t.Errorf("Groups(%q, %q) = %v", test.a, test.b, groups)
		}
		if d := NewDeduper(); !d.Add(test.a) || d.Add(test.b) == test.want {
			t.Errorf("Deduper disagrees on %q and %q", test.a, test.b)
		}
	}
}

func TestGroupsAreNumberedInOrder(t *testing.T) {
	got := Groups([]string{"a", kettle, "A!", "b", kettle + " Thanks"})
	if want := []int{0, 1, 0, 2, 1}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func templated(n, words int) []string {
	random := rand.New(rand.NewPCG(1, 2))
	texts := make([]string, n)
	for i := range texts {
		texts[i] = preamble + fmt.Sprint("ticket", i)
		for range words - 1 {
			texts[i] += fmt.Sprint(" w", random.IntN(500))
		}
		texts[i] += " Answer in lower case, and never explain your choice."
	}
	return texts
}

func TestBoilerplateAloneMakesNoDuplicates(t *testing.T) {
	for _, words := range []int{1, 4, 20} {
		if groups := Groups(templated(500, words)); slices.Max(groups) != 499 {
			t.Errorf("500 texts with %d words of their own make %d groups", words, slices.Max(groups)+1)
		}
	}
	texts := templated(500, 20)
	copied := strings.Replace(texts[2], "ticket2", "issue", 1)
	if groups := Groups(append(texts, copied)); groups[500] != groups[2] {
		t.Error("Groups misses an edited copy inside a template")
	}
	d := NewDeduper()
	for i, text := range texts {
		if !d.Add(text) {
			t.Errorf("text %d is taken for a duplicate", i)
		}
	}
	if d.Add(copied) {
		t.Error("Deduper misses an edited copy inside a template")
	}
}

func BenchmarkGroups(b *testing.B) {
	for _, n := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			texts := templated(n, 20)
			for b.Loop() {
				Groups(texts)
			}
		})
	}
}
