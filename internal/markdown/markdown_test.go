package markdown

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/goldset/goldset/internal/markdown/markdowntest"
)

func TestTextLeavesProseAlone(t *testing.T) {
	for sentence, want := range map[string]string{
		"FAIL: it isn't better (dev): -4.2 points (-1.0 to +6.5%, n=1,200); try --repeats 3.": "",
		"bot@v1.4 passes; see `goldset show x`, (GH-12).":                                     "`bot@v1.4` passes; see `goldset show x`, (`GH-12`).",
	} {
		if want == "" {
			want = sentence
		}
		if got := Text(sentence, 200); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAnyTextIsInert(t *testing.T) {
	pieces := []string{
		"`", "``", "```", " ", " ", "\n", "\n\n", "|", `\`, "*", "**", "_", "~~", "(", ")", ".", ":", "[a]", "(b)", "!", "<b>", "<!--", "@all", "#1",
		"www.a.test", "http://a.test", "a@b.test", "&amp;", "$x$", ":smile:", "GH-1", "word", "1", "-", "\x00", "\u2028", "\xff",
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		var text strings.Builder
		for range 1 + random.IntN(8) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		code, prose := Code(text.String(), 30), Text("It says "+text.String(), 50)
		markdowntest.CheckInert(t, "### "+code+"\n\n"+prose+"\n\n- "+code+": "+code+"\n\n"+Row("a", "b")+"|---|---|\n"+Row(code, prose))
	}
}
