// Package provider writes and reads the wire formats of model APIs. It does no I/O.
// Each provider is a file that implements API, and a row in All.
package provider

// Provider is a type of system that calls a model's API.
type Provider struct {
	Name     string // the value of type in a definition, and the prefix of the inline form NAME:MODEL
	Keys     string // those of a definition, beside the ones that every type has; the first is required
	Reserved string // the fields of a request that goldset writes, which params may not set
	Access   func(Config) Access
	New      func(Config) API
}

// Access says where requests go and how they are signed, as in the provider's own SDKs.
type Access struct {
	BaseURL    string   // if neither base_url nor BaseURLEnv is set
	BaseURLEnv string   // the variable that replaces BaseURL
	KeyEnvs    []string // the variables that may hold the key; the first that is set counts
	KeyHeader  string
	KeyScheme  string            // goes before the key in that header
	Headers    map[string]string // sent with every request
	Cloud      Cloud             // whose credentials are used if there is no key
}

// Cloud is a cloud with credentials of its own.
type Cloud int

// The clouds.
const (
	AWS Cloud = iota + 1
	Google
)

const (
	modelKeys = "model base_url api_key_env api_key_command headers query system system_file prompt prompt_file " +
		"params tools tool_worker mcp max_steps env setup stream normal_endings"
	vertexKeys   = modelKeys + " vertex"
	promptFields = "model messages contents system systemInstruction system_instruction"
	openAIFields = promptFields + " input instructions"
)

// All returns every provider.
func All() []Provider {
	return []Provider{
		{Name: "openai", Keys: modelKeys + " api", Reserved: openAIFields, New: newOpenAI, Access: openAIAccess},
		{Name: "anthropic", Keys: vertexKeys, Reserved: promptFields, New: newAnthropic, Access: anthropicAccess},
		{Name: "gemini", Keys: vertexKeys, Reserved: promptFields, New: newGemini, Access: geminiAccess},
		{Name: "bedrock", Keys: modelKeys + " region", Reserved: promptFields, New: newBedrock, Access: bedrockAccess},
	}
}

// Bearer returns the access to a server that takes its key in the usual header.
func Bearer(baseURL, baseURLEnv string, keyEnvs ...string) Access {
	return Access{
		BaseURL: baseURL, BaseURLEnv: baseURLEnv, KeyEnvs: keyEnvs, KeyHeader: "Authorization", KeyScheme: "Bearer ",
	}
}

func openAIAccess(Config) Access {
	return Bearer("https://api.openai.com/v1", "OPENAI_BASE_URL", "OPENAI_API_KEY")
}

func anthropicAccess(c Config) Access {
	if c.Vertex != nil {
		return c.Vertex.access("ANTHROPIC_VERTEX_BASE_URL")
	}
	return Access{
		BaseURL: "https://api.anthropic.com", BaseURLEnv: "ANTHROPIC_BASE_URL",
		KeyEnvs: []string{"ANTHROPIC_API_KEY"}, KeyHeader: "X-Api-Key",
		// The next version, 2026-10-21, refuses temperature, which many definitions set.
		Headers: map[string]string{"Anthropic-Version": "2023-06-01"},
	}
}

func geminiAccess(c Config) Access {
	if c.Vertex != nil {
		return c.Vertex.access("GOOGLE_VERTEX_BASE_URL")
	}
	return Access{
		BaseURL: "https://generativelanguage.googleapis.com", BaseURLEnv: "GOOGLE_GEMINI_BASE_URL",
		KeyEnvs: []string{"GEMINI_API_KEY", "GOOGLE_API_KEY"}, KeyHeader: "X-Goog-Api-Key",
	}
}

func bedrockAccess(c Config) Access {
	address := "https://bedrock-runtime." + c.Region + ".amazonaws.com"
	access := Bearer(address, "AWS_ENDPOINT_URL_BEDROCK_RUNTIME", "AWS_BEARER_TOKEN_BEDROCK")
	access.Cloud = AWS
	return access
}
