package promptfoo

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

func TestSystemsSendWhatPromptfooSent(t *testing.T) {
	requests, err := os.ReadFile(filepath.Join("..", "testdata", "promptfoo-requests.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	_, extras := readFile(t, filepath.Join("..", "testdata", "generate", "providers.yaml"))
	if len(extras.Systems) != strings.Count(string(requests), "\n") || len(extras.Warnings) > 0 {
		t.Errorf("%d systems, and the warnings %q", len(extras.Systems), extras.Warnings)
	}
	for line := range strings.Lines(string(requests)) {
		sent, params := map[string]any{}, map[string]any{}
		if err := json.Unmarshal([]byte(line), &sent); err != nil {
			t.Fatal(err)
		}
		prompt := "plain"
		if strings.Contains(line, "Warm question") {
			prompt = "warm"
		}
		system, found := extras.Systems.Get(slug(sent["model"].(string)) + "-" + prompt)
		isResponses := sent["input"] != nil
		for _, key := range []string{"model", "messages", "input", "stream", "text"} { // the last two are the APIs' defaults
			delete(sent, key)
		}
		_ = json.Unmarshal([]byte(system.Params), &params) // it may be empty
		if !found || !reflect.DeepEqual(params, sent) || isResponses != (system.API == "responses") {
			t.Errorf("%+v, and promptfoo sent %s", system, line)
		}
	}
}
