// Package github keeps a comment on a pull request, through GitHub's REST API.
package github

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/phrase"
)

const (
	longestComment = 65_536 // characters
	mostPages      = 100
)

// ErrCannotComment is in the chain of the error of a job that has no pull request, or may not write to it.
var ErrCannotComment = errors.New("no comment was written")

// PullRequest is the pull request that a job of GitHub Actions runs for.
type PullRequest struct {
	api, repository, token string
	number                 int
}

// FromEnvironment reads the variables that GitHub Actions sets, and GITHUB_TOKEN.
func FromEnvironment() (*PullRequest, error) {
	pr := &PullRequest{
		api:        strings.TrimRight(cmp.Or(os.Getenv("GITHUB_API_URL"), "https://api.github.com"), "/"),
		repository: os.Getenv("GITHUB_REPOSITORY"),
		token:      strings.TrimSpace(os.Getenv("GITHUB_TOKEN")),
	}
	var event struct {
		PullRequest struct {
			Number int `json:"number"`
		} `json:"pull_request"`
	}
	if data, err := os.ReadFile(os.Getenv("GITHUB_EVENT_PATH")); err == nil && json.Unmarshal(data, &event) == nil {
		pr.number = event.PullRequest.Number
	}
	switch {
	case pr.number == 0 || pr.repository == "":
		return nil, fmt.Errorf("%w: this is no job of GitHub Actions for a pull request", ErrCannotComment)
	case pr.token == "":
		return nil, fmt.Errorf("%w: GITHUB_TOKEN is not set", ErrCannotComment)
	}
	return pr, nil
}

// Comment is a comment that was written.
type Comment struct {
	URL     string `json:"url"`
	Updated bool   `json:"updated"` // it was there before
}

type apiUser struct {
	Login string `json:"login"`
	Type  string `json:"type"`
}

type apiComment struct {
	ID   int64   `json:"id"`
	Body string  `json:"body"`
	URL  string  `json:"html_url"`
	User apiUser `json:"user"`
}

// Keep makes the Markdown the text of the pull request's one comment for that key.
func (pr *PullRequest) Keep(ctx context.Context, key, markdown string) (Comment, error) {
	// As a digest, no key can end the HTML comment.
	marker := fmt.Sprintf("<!-- goldset %.8x -->", sha256.Sum256([]byte(key)))
	body := marker + "\n\n" + markdown
	if length := len([]rune(body)); length > longestComment {
		return Comment{}, fault.Bad("the comment has %s, and GitHub takes %s",
			phrase.Count(length, "character"), phrase.Int(longestComment))
	}
	old, err := pr.find(ctx, marker)
	if err != nil {
		return Comment{}, err
	}
	method, path := http.MethodPost, pr.commentsPath()
	if old != nil {
		method, path = http.MethodPatch, fmt.Sprintf("/repos/%s/issues/comments/%d", pr.repository, old.ID)
	}
	var written apiComment
	_, err = pr.call(ctx, method, path, map[string]string{"body": body}, &written)
	return Comment{written.URL, old != nil}, err
}

func (pr *PullRequest) commentsPath() string {
	return fmt.Sprintf("/repos/%s/issues/%d/comments", pr.repository, pr.number)
}

// find returns the first comment of ours that begins with the marker, or nil.
func (pr *PullRequest) find(ctx context.Context, marker string) (*apiComment, error) {
	for page := 1; page <= mostPages; page++ {
		var comments []apiComment
		path := fmt.Sprintf("%s?per_page=100&page=%d", pr.commentsPath(), page)
		header, err := pr.call(ctx, http.MethodGet, path, nil, &comments)
		if err != nil {
			return nil, err
		}
		for _, c := range comments {
			if strings.HasPrefix(c.Body, marker) && pr.writesAs(ctx, c.User) {
				return &c, nil
			}
		}
		if !strings.Contains(header.Get("Link"), `rel="next"`) {
			return nil, nil
		}
	}
	return nil, fmt.Errorf("%w: the pull request has more than %d pages of comments", ErrCannotComment, mostPages)
}

// writesAs keeps a person's copy of the comment from being overwritten. A job's own token
// writes as a bot, and may not ask who it is.
func (pr *PullRequest) writesAs(ctx context.Context, author apiUser) bool {
	if author.Type == "Bot" {
		return true
	}
	var own apiUser
	_, err := pr.call(ctx, http.MethodGet, "/user", nil, &own)
	return err == nil && own.Login == author.Login
}

func (pr *PullRequest) call(ctx context.Context, method, path string, sent map[string]string, answer any) (
	http.Header, error,
) {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	var body bytes.Buffer
	if sent != nil {
		if err := json.MarshalWrite(&body, sent); err != nil {
			return nil, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, pr.api+path, &body)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+pr.token)
	request.Header.Set("Accept", "application/vnd.github+json")
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("X-GitHub-Api-Version", "2022-11-28")
	request.Header.Set("User-Agent", "goldset")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, fault.New(fault.NoAnswer, "GitHub cannot be reached: %w", err)
	}
	defer response.Body.Close()
	content := io.LimitReader(response.Body, 64<<20)
	if response.StatusCode >= http.StatusMultipleChoices {
		return nil, pr.failure(response.StatusCode, content)
	}
	if err := json.UnmarshalRead(content, answer); err != nil {
		return nil, fault.New(fault.NoAnswer, "GitHub's answer cannot be read: %w", err)
	}
	return response.Header, nil
}

func (pr *PullRequest) failure(status int, content io.Reader) error {
	var answer struct {
		Message string `json:"message"`
	}
	_ = json.UnmarshalRead(content, &answer) // a proxy's page is no JSON, and the status says enough
	message := phrase.Clip(strings.ReplaceAll(answer.Message, pr.token, "***"), 200)
	said := fmt.Sprintf("GitHub answered %d (%s)", status, cmp.Or(message, http.StatusText(status)))
	// GitHub answers 404 for what a token may not see, and 403 for a spent rate limit too.
	denied := status == http.StatusForbidden || status == http.StatusNotFound
	if denied && !strings.Contains(message, "rate limit") {
		return fmt.Errorf("%w: %s; the job needs the permission pull-requests: write, which a fork's never has",
			ErrCannotComment, said)
	}
	return fault.New(fault.NoAnswer, "%s", said)
}
