package system

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/provider"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system/remote"
	"github.com/goldset/goldset/internal/system/template"
)

// probeText names JSON because OpenAI's JSON mode refuses messages that do not.
const probeText = `This is a connection test. Reply only with the JSON {"ok":true}`

// service posts each request to the user's own server.
type service struct {
	spec      *set.System // with its variables filled in
	client    *remote.Client
	body      *template.Body // nil to send the request itself
	path      template.Path  // of the answer; without an output in spec, the response is a reply
	marksEnd  atomic.Bool    // a stream has had a mark at its end, so one without is broken off
	unmarked  atomic.Bool    // a stream has had none
	sendsDone atomic.Bool    // a stream has had [DONE], so the end of a round of tool calls is not that of the answer
}

// takesWhole reports whether the answer is the whole of a response, or of each event.
func (s *service) takesWhole() bool { return s.spec.Output != "" && len(s.path) == 0 }

// streamPath is where each event has its piece of the answer.
func (s *service) streamPath() template.Path {
	if s.spec.Output == "" {
		return template.ParsePath(string(PartOutput))
	}
	return s.path
}

func openService(in *Instance) (adapter, error) {
	spec := &in.expanded
	client, err := in.connect(spec.URL, provider.Bearer("", ""), nil)
	if err != nil {
		return nil, err
	}
	s := &service{spec: spec, client: client, path: template.ParsePath(spec.Output)}
	if spec.Body != "" {
		s.body, err = parseBody(spec.Body)
	}
	return s, err
}

// parseBody takes a body that is written as a string of JSON, too.
func parseBody(body doc.JSON) (*template.Body, error) {
	if text := strings.TrimSpace(body.Text()); body.Kind() == doc.Text && !strings.HasPrefix(text, "{{") {
		if _, err := parseJSON([]byte(text)); err != nil {
			return nil, errors.New(`write it as a mapping, such as {question: "{{input}}"}`)
		}
		body = doc.JSON(text)
	}
	return template.ParseBody(body)
}

func (s *service) render(request Request, lookup template.Lookup) (doc.JSON, error) {
	if s.body == nil {
		return request.json(), nil
	}
	return s.body.Render(lookup)
}

func (s *service) answer(ctx context.Context, c *conversation) (Reply, error) {
	request := c.templateRequest()
	return s.post(ctx, request, request.lookup)
}

func (s *service) post(ctx context.Context, request Request, lookup template.Lookup) (reply Reply, err error) {
	body, err := s.render(request, lookup)
	if err != nil {
		return Reply{}, external{err}
	}
	var spent Reply // on all attempts
	attempts, err := s.client.Post(ctx, []byte(body), func(response remote.Response) (err error) {
		reply, err = s.readResponse(response)
		spent.addSpent(reply.Usage, reply.Cost, s.spec.Price)
		return err
	})
	reply.Usage, reply.Cost = spent.Usage, spent.Cost
	reply.LatencyMS = milliseconds(attempts.Took)
	reply.Crashes = attempts.Crashes
	return reply, fatalIfKeyRefused(err)
}

func (s *service) readResponse(response remote.Response) (Reply, error) {
	if events := response.Stream(); events != nil && !s.mayBeText(response) {
		return s.readStream(events)
	}
	if events := response.FirstLine(); events != nil && s.promisesMore(response) {
		return s.readStream(events)
	}
	reply, err := s.read(response)
	if err != nil && !is[reportedError](err) && !is[external](err) {
		err = s.client.Unusable(response, err)
	}
	return reply, err
}

// promisesMore reports whether a response of one line needs a mark of the end, as a stream does.
func (s *service) promisesMore(response remote.Response) bool {
	if s.spec.StreamEnd != "" || !s.hasOllamasPath() {
		return s.spec.StreamEnd != "" && !s.takesWhole()
	}
	root, err := parseJSON(response.Body)
	return err == nil && root.At("done").AsText() == "false"
}

func (s *service) hasOllamasPath() bool {
	return s.spec.Output == "response" || s.spec.Output == "message.content"
}

// mayBeText reports whether lines of JSON, in a response that is not declared a stream, are the answer itself.
func (s *service) mayBeText(response remote.Response) bool {
	return s.takesWhole() && !response.JSON && bytes.HasPrefix(bytes.TrimSpace(response.Body), []byte("{"))
}

func (s *service) read(response remote.Response) (Reply, error) {
	if s.takesWhole() && !response.JSON {
		return textOnly(string(response.Body)), nil
	}
	root, err := parseJSON(response.Body)
	if err != nil {
		return Reply{}, errors.New("it is not JSON (to take it as it is, write output: $)")
	}
	if s.spec.Output == "" {
		reply, err := readReply(&root)
		if err != nil && !is[reportedError](err) {
			err = fmt.Errorf("%w, or else set output to the path of the answer", err)
		}
		return reply, err
	}
	answer := s.path.Find(&root)
	reply := Reply{Output: answer.AsText()}
	for depth := range max(len(s.path), 1) {
		reply.readExtras(s.path[:depth].Find(&root))
	}
	if !s.takesWhole() { // else the ending is a part of the answer
		if err := s.readEnding(&root, &reply); err != nil {
			return reply, err
		}
	}
	if reply.Blocked == "" && (answer == nil || answer.Kind == doc.Null && errorIn(&root) != "") {
		return reply, fmt.Errorf("there is nothing at %s", s.spec.Output)
	}
	reply.markNullOutput(answer)
	return reply, nil
}

// probe counts only what cannot be due to its made-up input, which a sound service may well refuse.
func (s *service) probe(ctx context.Context) error {
	request := InputRequest(doc.Quote(probeText))
	request.session = "connection-test"
	invented := false // a value that the body needs
	_, err := s.post(ctx, request, func(ref template.Ref) (doc.JSON, error) {
		if value, err := request.lookup(ref); err == nil {
			return value, nil
		}
		invented = true
		return `"test"`, nil
	})
	whateverTheInput := []int{
		http.StatusForbidden, http.StatusMethodNotAllowed, http.StatusTooManyRequests,
		http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout,
	}
	if !invented {
		whateverTheInput = append(whateverTheInput, http.StatusNotFound)
	}
	if stopsRun(err) || hasStatus(err, whateverTheInput...) || isProvidersRefusal(err, !invented) {
		return err
	}
	return ctx.Err()
}

// isProvidersRefusal reports whether a service passes on that its own key, account or model is refused.
func isProvidersRefusal(err error, modelToo bool) bool {
	if err == nil {
		return false
	}
	said := strings.ToLower(err.Error())
	return containsAny(said, badKeyMarks...) || containsAny(said, "authentication_error", "insufficient_quota") ||
		modelToo && strings.Contains(said, "model_not_found")
}

func (s *service) check(request Request) error {
	if s.body == nil {
		return nil
	}
	_, err := s.body.Render(request.lookup)
	return err
}

func (s *service) preview(request Request) (string, error) {
	body, err := s.render(request, request.lookup)
	return s.client.Preview([]byte(body)), err
}

func (s *service) close() { s.client.Close() }
