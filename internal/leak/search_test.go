package leak

import (
	"errors"
	"fmt"
	"html"
	"io"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/testkit"
)

func TestSpellingsOfOneTextAreExact(t *testing.T) {
	const text = "Zoë didn’t get the \"Café Noir\" beans 😀 & paid $1,250.\nWhy wasn't she told?"
	x := NewIndex(casesOf(text))
	for name, spelt := range map[string]string{
		"upper case":     strings.ToUpper(text),
		"escaped":        strconv.QuoteToASCII(text),
		"escaped twice":  strconv.Quote(strconv.QuoteToASCII(text)),
		"HTML":           html.EscapeString(text),
		"surrogates":     strings.ReplaceAll(text, "😀", `\ud83d\ude00`),
		"YAML":           "'Zo\\xEB didn''t get the Cafe\u0301 Noir\n  beans, paid 1250. Why wasn''t she told'",
		"shell":          "Zoe didn\\'t get the Cafe Noir \\\n beans paid 1250 why wasnt she told",
		"full width":     strings.ReplaceAll(text, "Noir", "Ｎｏｉｒ"),
		"zero width":     strings.ReplaceAll(text, "beans", "be\u200ban\u00ads"),
		"not quite text": strings.ReplaceAll(text, "😀", "\xff"),
	} {
		leaks := search(t, x, "one\r\ntwo\rthree\n"+spelt)
		want := (Leak{Case: "0", Drawer: set.Heldout, File: "file", Line: 4, Kind: Exact, Score: 1})
		if len(leaks) != 1 || leaks[0] != want {
			t.Errorf("%s: got %+v", name, leaks)
		}
	}
}

func TestWhatCountsAsACopy(t *testing.T) {
	var long []string
	for i := range 600 {
		long = append(long, fmt.Sprint("word", i))
	}
	const chinese, thai = "我上周买的蓝色水壶盖子裂了，请给我换一个新的寄到办公室",
		"ฉันสั่งกาต้มน้ำสีฟ้าเมื่อสัปดาห์ที่แล้วแต่ฝาแตกกรุณาส่งอันใหม่มาที่สำนักงานของฉัน"
	for _, test := range []struct {
		name, input, text string
		want              Kind
	}{
		{"changed words", kettle, strings.NewReplacer("blue", "red", "March", "May").Replace(kettle), Edited},
		{"added words", kettle, strings.Replace(kettle, "blue", "very nice blue", 1), Edited},
		{"the same subject", kettle, "If a kettle arrived with a cracked lid, have a replacement sent.", ""},
		{"a common phrase", "Thank you very much for your help", "Thank you very much for your help", ""},
		{"a short case in a longer sentence", "I don't know where this transaction came from",
			"I don't know where this debit transaction on my statement came from", ""},
		{"an excerpt", strings.Join(long, " "), strings.Join(long[300:360], " "), Partial},
		{"a long case", strings.Join(long, " "), strings.Join(long, "\n"), Exact},
		{"Chinese", chinese, "例如：" + strings.Replace(chinese, "蓝", "红", 1) + "。回答：好的", Edited},
		{"other Chinese", chinese, "我上周买的水壶很好，请给我办公室的地址", ""},
		{"Thai", thai, "ตัวอย่าง " + thai + " ตอบ", Exact},
		{"Thai without a space around it", thai, "ตัวอย่างเช่น" + thai + "ขอบคุณ", Exact},
		{"Russian", "Я заказал синий чайник, но крышка пришла треснувшей",
			"Я ЗАКАЗАЛ СИНИЙ ЧАЙНИК НО КРЫШКА ПРИШЛА ТРЕСНУВШЕЙ", Exact},
	} {
		var got Kind
		for _, leak := range search(t, NewIndex(casesOf(test.input)), test.text) {
			got += leak.Kind
		}
		if got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}

func TestBoilerplateIsNoLeak(t *testing.T) {
	x := NewIndex(casesOf(preamble+kettle, preamble+"my parcel is late", preamble+"cancel the subscription"))
	for text, want := range map[string]string{
		preamble + "{{input}}":         "",
		"my parcel is late":            "",
		preamble + "my parcel is late": "1",
		kettle:                         "0",
	} {
		var got string
		for _, leak := range search(t, x, text) {
			got += leak.Case
		}
		if got != want {
			t.Errorf("%q: found %q, want %q", text, got, want)
		}
	}
}

func TestEachPartOfACaseIsSearchedFor(t *testing.T) {
	const later = "Actually the courier may leave it with my neighbour at number nine"
	cases := casesOf("Hello", "Hi", "", "")
	cases[0].Turns = []string{later}
	cases[1].History = []set.Message{{Role: set.RoleUser, Content: kettle}, {Role: set.RoleAssistant, Content: preamble}}
	cases[2].Input = `{"from":"Lisbon airport","to":"Porto station","on":"Friday morning"}`
	x := NewIndex(cases)
	leaks := search(t, x, strings.Join([]string{later, kettle, string(cases[2].Input)}, "\n"))
	if len(leaks) != 3 || len(x.TooShort()) != 1 {
		t.Errorf("found %+v, with %d too short", leaks, len(x.TooShort()))
	}
	if leaks := search(t, x, preamble); len(leaks) != 0 {
		t.Errorf("the assistant's words are taken for the case: %+v", leaks)
	}
}

func TestACaseIsFoundAcrossBlocks(t *testing.T) {
	testkit.Slow(t)
	x, escaped := NewIndex(casesOf(kettle)), strings.ReplaceAll(kettle, "e", `\u0065`)
	r := x.Rewordings()
	for before := blockBytes + keptBytes - len(escaped); before < blockBytes+keptBytes; before += 7 {
		text := strings.Repeat("x\n", before/2) + escaped + strings.Repeat("\ny", 1000)
		if leaks := search(t, x, text); len(leaks) != 1 || leaks[0].Kind != Exact || leaks[0].Line != before/2+1 {
			t.Fatalf("after %d bytes: %+v", before, leaks)
		}
		found := rewordings(t, r, text)
		if len(found) == 0 || !strings.Contains(found[0].Passage, escaped) || found[0].Original != kettle {
			t.Fatalf("after %d bytes: %+v", before, found)
		}
	}
}

func TestACutOffFileIsAnError(t *testing.T) {
	text := io.MultiReader(strings.NewReader(kettle), iotest.ErrReader(io.ErrUnexpectedEOF))
	if _, err := NewIndex(casesOf(kettle)).Search("file", text); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("got %v", err)
	}
}

func TestACopyOfAnyTextIsFound(t *testing.T) {
	testkit.Slow(t)
	atoms := []string{" ", " ", " ", "a", "kettle", "March", "1", ",000", ".", "\n", `\`, `\u00`, `\ud83d`, "e9",
		"&", "amp;", "'", "水", "ก", "한", "ﬁ", "\u0301", "\xff"}
	random := rand.New(rand.NewPCG(7, 7))
	jumble := func() (text string) {
		for range random.IntN(400) {
			text += atoms[random.IntN(len(atoms))]
		}
		return text
	}
	for range 500 {
		cases := casesOf(jumble())
		x, text := NewIndex(cases), jumble()+" \n.\n"+cases[0].Input.Text()
		if leaks := search(t, x, text); len(leaks)+len(x.TooShort()) != 1 {
			t.Fatalf("a copy of %s gives %+v", cases[0].Input, leaks)
		}
		rewordings(t, x.Rewordings(), text)
	}
}
