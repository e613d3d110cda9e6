package temporal

import (
	"bytes"
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/converter"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/runner"
	"github.com/goldset/goldset/internal/set"
)

// Temporal warns of a payload over 256 KB, and refuses one over 2 MB.
const (
	inlineBytes = 64 << 10
	partBytes   = 1 << 20
	padBytes    = 1 << 10 // lengths are a multiple of this, so a verdict does not show in them
)

// payload is an encrypted value. A large one lies in parts, each the input of a workflow of its own.
type payload struct {
	Data  []byte   `json:"data,omitempty"`
	Parts []string `json:"parts,omitempty"` // workflow ids
}

// codec encrypts what goes through Temporal. The key is worked out from the text
// of the drawer's cases, which both ends have and Temporal never gets. So there is no
// key to hand out or to lose, and in a locked set only those who can unlock it have one.
type codec struct {
	connection client.Client
	endpoint   runner.Endpoint
	cipher     cipher.AEAD
	namingKey  []byte
}

func newCodec(connection client.Client, endpoint runner.Endpoint, cases []*set.Case) (*codec, error) {
	// The secret takes in only what the cases' digests cover, and cannot be worked out from those.
	secret := hmac.New(sha256.New, []byte("goldset temporal"))
	byID := func(a, b *set.Case) int { return strings.Compare(a.ID, b.ID) }
	for _, c := range slices.SortedFunc(slices.Values(cases), byID) {
		fmt.Fprintln(secret, c.ID, c.Input.Canonical(), set.SortedConditions(c.Must), set.SortedConditions(c.Never))
	}
	block, err := aes.NewCipher(sign(secret.Sum(nil), "encrypting"))
	if err != nil {
		return nil, err
	}
	gcm, err := cipher.NewGCMWithRandomNonce(block)
	return &codec{connection, endpoint, gcm, sign(secret.Sum(nil), "naming")}, err
}

func sign(key []byte, text string) []byte {
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(text))
	return mac.Sum(nil)
}

// trialID returns the id of a trial's workflow, which does not tell its case.
func (c *codec) trialID(log, caseID string, repeat int) string {
	return fmt.Sprintf("goldset/%s/%x", log, sign(c.namingKey, fmt.Sprintln(log, caseID, repeat))[:16])
}

func (c *codec) workflowOptions(id string) client.StartWorkflowOptions {
	return client.StartWorkflowOptions{ID: id, TaskQueue: runQueue(c.endpoint), WorkflowExecutionTimeout: lifetime}
}

// encode encrypts a value for the workflow with that id, and no other.
func (c *codec) encode(ctx context.Context, id string, value any) (payload, error) {
	plain, err := json.Marshal(value, doc.Records)
	if err != nil {
		return payload{}, err
	}
	plain = append(plain, bytes.Repeat([]byte(" "), padBytes-len(plain)%padBytes)...)
	ciphertext := c.cipher.Seal(nil, nil, plain, []byte(id))
	if len(ciphertext) <= inlineBytes {
		return payload{Data: ciphertext}, nil
	}
	var p payload
	for part := range slices.Chunk(ciphertext, partBytes) {
		options := c.workflowOptions(id + "/" + rand.Text())
		if _, err := c.connection.ExecuteWorkflow(ctx, options, partWorkflow, part); err != nil {
			return payload{}, err
		}
		p.Parts = append(p.Parts, options.ID)
	}
	return p, nil
}

// decode undoes encode.
func (c *codec) decode(ctx context.Context, id string, p payload, value any) error {
	ciphertext := p.Data
	for _, partID := range p.Parts {
		part, err := c.fetchPart(ctx, partID)
		if err != nil {
			return err
		}
		ciphertext = append(ciphertext, part...)
	}
	plain, err := c.cipher.Open(nil, nil, ciphertext, []byte(id))
	if err != nil {
		return errors.New("a message was not encrypted for this trial of these cases")
	}
	return json.Unmarshal(plain, value, doc.Records)
}

func (c *codec) fetchPart(ctx context.Context, id string) (part []byte, err error) {
	history := c.connection.GetWorkflowHistory(ctx, id, "", false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT)
	if !history.HasNext() {
		return nil, errors.New("a part of a message is gone")
	}
	first, err := history.Next()
	if err == nil {
		input := first.GetWorkflowExecutionStartedEventAttributes().GetInput()
		err = converter.GetDefaultDataConverter().FromPayloads(input, &part)
	}
	return part, err
}
