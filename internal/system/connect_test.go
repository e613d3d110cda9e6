package system

import (
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/goldset/goldset/internal/testkit"
)

// These tests name their credentials, so that no library looks for a machine's own.

func TestBedrockTakesAProfile(t *testing.T) {
	dir := testkit.Tree(t, "-- config --\n[profile team]\nregion = eu-west-3\n"+
		"aws_access_key_id = AKIDTEAM\naws_secret_access_key = 0f1e2d3c4b5a69788796\n")
	t.Setenv("AWS_CONFIG_FILE", filepath.Join(dir, "config"))
	srv := serve(t, `{"output":{"message":{"content":[{"text":"0f1e2d3c4b5a69788796"}]}}}`)
	in := bot(t, "{type: bedrock, model: m, base_url: '%s', env: {AWS_PROFILE: team}}", srv.URL)
	equal(t, "an echoed secret", answer(t, in, say("hi")).Output, Mask)
	signature := srv.requests[0].Header.Get("Authorization")
	for _, part := range []string{"AKIDTEAM/", "/eu-west-3/bedrock/"} {
		equal(t, part+" in "+signature, strings.Contains(signature, part), true)
	}
}

func TestCloudAddresses(t *testing.T) {
	const vertex = "env: {GOOGLE_APPLICATION_CREDENTIALS: none.json}, vertex: {project: p, location: "
	for keys, want := range map[string]string{
		"bedrock, region: eu-west-1, " + awsKeys: "bedrock-runtime.eu-west-1.amazonaws.com/model/m/converse",
		"gemini, " + vertex + "global}": "aiplatform.googleapis.com/v1beta1/projects/p/locations/global/" +
			"publishers/google/models/m:generateContent",
		"anthropic, " + vertex + "us-east5}": "us-east5-aiplatform.googleapis.com/v1/projects/p/locations/us-east5/" +
			"publishers/anthropic/models/m:rawPredict",
	} {
		preview, _ := bot(t, "{model: m, type: %s}", keys).Preview(say("hi")) // which sends nothing
		first, _, _ := strings.Cut(preview, "\n")
		equal(t, keys, first, "POST https://"+want)
	}
}

func TestABadCloudSettingIsFoundBeforeAnyCaseIsSent(t *testing.T) {
	refuse := listen(t, func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, `{"error":"invalid_grant","error_description":"Invalid JWT Signature."}`, http.StatusBadRequest)
	})
	for keys, want := range map[string]string{
		"bedrock, " + awsKeys:                                  "no region is set",
		"bedrock, region: US East, " + awsKeys:                 `"US East" is no region`,
		"bedrock, region: us-east-1":                           "no credentials for AWS",
		"bedrock, region: us-east-1, env: {AWS_PROFILE: typo}": "typo",
		"gemini, vertex: {project: p}":                         "a project and a location",
		"gemini, " + onVertex(t, refuse):                       "Invalid JWT Signature",

		"gemini, vertex: {project: p, location: global}, env: {GOOGLE_APPLICATION_CREDENTIALS: none.json}": "be read",
	} {
		srv := serve(t, "{}")
		in, err := Open(t.Context(), load(t, "{model: m, base_url: '"+srv.URL+"', type: "+keys+"}", ""), "bot", Options{})
		if err == nil {
			err = in.Probe(t.Context())
			in.Close()
		}
		wantError(t, err, want)
		equal(t, "requests", len(srv.requests), 0)
	}
}

func TestTwoKeysOfGoogle(t *testing.T) {
	srv := serve(t, "{}")
	s := load(t, "{type: gemini, model: m, base_url: '"+srv.URL+"', env: {GEMINI_API_KEY: a, GOOGLE_API_KEY: b}}", "")
	var warning string
	in, err := Open(t.Context(), s, "bot", Options{Warn: func(text string) { warning = text }})
	if err != nil {
		t.Fatal(err)
	}
	defer in.Close()
	_ = in.Probe(t.Context())
	equal(t, "key", srv.requests[0].Header.Get("X-Goog-Api-Key"), "a")
	equal(t, warning, strings.Contains(warning, "GEMINI_API_KEY is used"), true)
}
