package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/goldset/goldset/internal/testkit"
)

const jobToken = "ghs_token-of-the-job"

type issueComment struct {
	ID   int    `json:"id"`
	Body string `json:"body"`
	URL  string `json:"html_url"`
	User struct {
		Login string `json:"login"`
		Type  string `json:"type"`
	} `json:"user"`
}

// githubAPI is pull request 1 of team/bot, as GitHub's reference for issue comments describes it.
type githubAPI struct {
	url string

	mu       sync.Mutex
	comments []issueComment
	refusal  int // the status of every write, or 0
}

func newGitHubAPI(t *testing.T) *githubAPI {
	api := &githubAPI{}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /repos/team/bot/issues/1/comments", api.list)
	mux.HandleFunc("POST /repos/team/bot/issues/1/comments", api.write)
	mux.HandleFunc("PATCH /repos/team/bot/issues/comments/{id}", api.write)
	mux.HandleFunc("GET /user", func(w http.ResponseWriter, _ *http.Request) { refuseJob(w, http.StatusForbidden) })
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		api.mu.Lock()
		defer api.mu.Unlock()
		if r.Header.Get("Authorization") != "Bearer "+jobToken {
			http.Error(w, `{"message": "Bad credentials"}`, http.StatusUnauthorized)
			return
		}
		mux.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	api.url = server.URL
	return api
}

func refuseJob(w http.ResponseWriter, status int) {
	http.Error(w, `{"message": "Resource not accessible by integration"}`, status)
}

func (api *githubAPI) list(w http.ResponseWriter, r *http.Request) {
	size, err := strconv.Atoi(r.FormValue("per_page"))
	if err != nil {
		size = 30
	}
	size = min(size, 100)
	page, _ := strconv.Atoi(r.FormValue("page"))
	page = max(page, 1)
	from, to := min((page-1)*size, len(api.comments)), min(page*size, len(api.comments))
	if to < len(api.comments) {
		w.Header().Set("Link", fmt.Sprintf(`<%s%s?per_page=%d&page=%d>; rel="next"`, api.url, r.URL.Path, size, page+1))
	}
	_ = json.NewEncoder(w).Encode(append([]issueComment{}, api.comments[from:to]...))
}

func (api *githubAPI) write(w http.ResponseWriter, r *http.Request) {
	var sent struct{ Body string }
	_ = json.NewDecoder(r.Body).Decode(&sent)
	id, _ := strconv.Atoi(r.PathValue("id"))
	switch {
	case api.refusal != 0:
		refuseJob(w, api.refusal)
		return
	case id == 0:
		id = api.add("Bot", "")
		w.WriteHeader(http.StatusCreated)
	}
	api.comments[id-1].Body = sent.Body
	_ = json.NewEncoder(w).Encode(api.comments[id-1])
}

func (api *githubAPI) add(userType, body string) (id int) {
	c := issueComment{ID: len(api.comments) + 1, Body: body}
	c.URL = fmt.Sprint(api.url, "/team/bot/pull/1#issuecomment-", c.ID)
	c.User.Login, c.User.Type = strings.ToLower(userType), userType
	api.comments = append(api.comments, c)
	return c.ID
}

// with reads or changes the comments between jobs.
func (api *githubAPI) with(do func()) {
	api.mu.Lock()
	defer api.mu.Unlock()
	do()
}

func (api *githubAPI) byBot() (bodies []string) {
	api.with(func() {
		for _, c := range api.comments {
			if c.User.Type == "Bot" {
				bodies = append(bodies, c.Body)
			}
		}
	})
	return bodies
}

// environment is what a job for the pull request has.
func (api *githubAPI) environment(t *testing.T) map[string]string {
	event := user{t: t, dir: t.TempDir()}
	event.put("event.json", `{"number": 1, "pull_request": {"number": 1}}`)
	return map[string]string{
		"GITHUB_API_URL": api.url, "GITHUB_REPOSITORY": "team/bot",
		"GITHUB_EVENT_PATH": filepath.Join(event.dir, "event.json"),
	}
}

func TestCommentIsKeptUpToDate(t *testing.T) {
	t.Parallel()
	api := newGitHubAPI(t)
	u := user{t, t.TempDir(), []string{"GITHUB_TOKEN=" + jobToken}}
	u.put("a.md", "first")
	u.exits(0, "comment", "a.md").complains(0, "no job of GitHub Actions")
	for name, value := range api.environment(t) {
		u.env = append(u.env, name+"="+value)
	}
	u.exits(0, "comment", "a.md")

	// A person's copy of the comment comes first, and ours is on the third page.
	api.with(func() {
		ours := api.comments[0].Body
		api.comments = nil
		api.add("User", ours)
		for range 230 {
			api.add("User", "Looks good")
		}
		api.add("Bot", ours)
	})
	u.put("a.md", "second")
	u.exits(0, "comment", "a.md").wants(0, "Updated", "issuecomment-232")
	u.exits(0, "comment", "a.md", "--key", "other --> bot").wants(0, "Wrote")
	if got := api.byBot(); len(got) != 2 || !strings.HasSuffix(got[0], "-->\n\nsecond") ||
		strings.Contains(got[1], "other") {
		t.Errorf("the bot's comments are %q", got)
	}

	api.with(func() { api.refusal = http.StatusForbidden })
	u.try("comment", "a.md").complains(0, "403", "pull-requests: write")
	api.with(func() { api.refusal = http.StatusBadGateway })
	u.try("comment", "a.md").complains(3, "502")
	u.put("a.md", strings.Repeat("x", 65_536))
	u.try("comment", "a.md").complains(2, "GitHub takes 65,536")
}

func TestActionKeepsOneComment(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	api, m := newGitHubAPI(t), newTeam(t)
	m.put("goldset/dev/b.yaml", "- {id: hostile, capability: a, must: [{equals: never}], "+
		"input: \"@octocat ``` --> </details> <img src=x> #12\\n\\n# [a](http://x.test)\"}\n")
	m.put("bot.sh", "echo \"@team/all \\`<script> token:$INPUT_TOKEN$GITHUB_TOKEN:\"\n")
	r := m.pullRequest()
	job := checkoutYAML[githubWorkflow](t, "examples/ci/github.yml").Jobs["compare"]
	compare := func(code int, inputs ...string) outcome {
		t.Helper()
		with := job.Steps[1].With
		with["token"] = jobToken
		r.artifacts = t.TempDir() // each is a run of its own
		for i := 0; i < len(inputs); i += 2 {
			with[inputs[i]] = inputs[i+1]
		}
		return r.job(job.Steps, api.environment(t), githubValues{}).wants(code)
	}
	compare(0, "baseline", "cmd:echo ok")
	compare(1, "fail-if-worse", "true")
	comments := api.byBot()
	if len(comments) != 1 {
		t.Fatalf("there are %d comments", len(comments))
	}
	outcome{t: t, stdout: comments[0]}.wants(0, "worse", "@octocat", "@team/all", "token::")
	_, text, _ := strings.Cut(comments[0], "\n")
	codeSpan := regexp.MustCompile("```` .*? ````|`` .*? ``|`[^`\n]+`")
	if bare := codeSpan.ReplaceAllString(text, ""); strings.ContainsAny(bare, "@<>[`") ||
		strings.Contains(text, "heldout-") {
		t.Errorf("text breaks out of\n%s", text)
	}

	api.with(func() { api.refusal = http.StatusForbidden })
	compare(0, "fail-if-worse", "false").wants(0, "no comment was written")
	api.with(func() { api.refusal = 0 })
	compare(2, "args", "--repeats=none")
	if got := api.byBot(); len(got) != 1 || !strings.Contains(got[0], "could not compare the latest push") {
		t.Errorf("after a job that broke off, the comments are %q", got)
	}
}

func TestARepositoryOfAnotherUserIsNamedAsSuch(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	const asInAContainer = "GIT_TEST_ASSUME_DIFFERENT_OWNER"
	m := newTeam(t)
	steps := []githubStep{{Uses: "actions/checkout"}, {Uses: actionName, With: map[string]string{"command": "check"}}}
	m.pullRequest().job(steps, map[string]string{asInAContainer: "1"}, githubValues{}).
		wants(2, "dubious ownership", "safe.directory")
	m.env = append(m.env, asInAContainer+"=1")
	for _, args := range [][]string{{"run", "bot@v1.0.0"}, {"lint", "--since", "v1.0.0"}, {"diff", "v1.0.0"}} {
		m.try(args...).complains(2, "dubious ownership", "safe.directory")
	}
}
