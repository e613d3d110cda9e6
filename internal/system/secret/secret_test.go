package secret

import (
	"strings"
	"testing"

	"github.com/goldset/goldset/internal/testkit"
)

func TestScrubber(t *testing.T) {
	s := NewScrubber(Env{
		"SERVICE_TOKEN": "a/b+c&d 12", "LONGER_KEY": "a/b+c&d 12-more", "DATABASE_URL": "postgres://app:s3cret@db/x",
		"DB_PASSWORD": "postgres", "MAX_TOKENS": "100000", "GIT_AUTHOR_NAME": "support-lead", "OPENAI_API_KEY": "ollama",
		"KEY_DIR": t.TempDir(),
	})
	s.Add("anything")
	for _, spelling := range []string{
		"a/b+c&d 12", "a/b+c&d 12-more", `a\/b+c&d 12`, `a/b+c\u0026d 12`, "a%2Fb%2Bc%26d+12", "a%2Fb%2Bc%26d%2012",
		"a/b+c&amp;d 12", "s3cret", "YXBwOnMzY3JldA==",
	} {
		if got := s.Text("<" + spelling + ">"); got != "<[redacted]>" {
			t.Errorf("%s became %s", spelling, got)
		}
	}
	const ordinary = "Ask support-lead anything about postgres, ollama or 100000 tokens."
	if got := s.Text(ordinary); got != ordinary {
		t.Error(got)
	}
}

func TestBrokenDotEnvIsNotQuoted(t *testing.T) {
	_, err := Load(testkit.Tree(t, "-- .env --\nA=\"two\nlines\"\nB=\"open\nKEY=sk-12345678\n"))
	if err == nil || !strings.Contains(err.Error(), ".env:3: ") || strings.Contains(err.Error(), "sk-") {
		t.Error(err)
	}
}

func TestDotEnvAsPeopleSaveIt(t *testing.T) {
	for _, text := range []string{"\ufeffA_NAME=b\r\n", "# note\n\nexport A_NAME = 'b' # why\n"} {
		if env, err := Load(testkit.Tree(t, "-- .env --\n"+text)); err != nil || env["A_NAME"] != "b" {
			t.Errorf("%q gave %q, %v", text, env["A_NAME"], err)
		}
	}
	if _, err := Load(testkit.Tree(t, "-- .env/bin/python --\n")); err != nil {
		t.Error(err)
	}
}
