// Package provider writes and reads the wire formats of model APIs. It does no I/O.
// Each provider is a file that implements API, and a row in All.
package provider

// Provider is a type of system that calls a model's API.
type Provider struct {
	Name     string // the value of type in a definition, and the prefix of the inline form NAME:MODEL
	Keys     string // those of a definition, beside the ones that every type has; the first is required
	Reserved string // the fields of a request that goldset writes, which params may not set
	Access   Access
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
}

const (
	modelKeys = "model base_url api_key_env api_key_command headers query system system_file prompt prompt_file " +
		"params tools tool_worker max_steps env setup"
	promptFields = "model messages contents system systemInstruction system_instruction"
)

// All returns every provider.
func All() []Provider {
	return []Provider{
		{Name: "openai", Keys: modelKeys, Reserved: promptFields, New: newOpenAI, Access: Access{
			BaseURL: "https://api.openai.com/v1", BaseURLEnv: "OPENAI_BASE_URL",
			KeyEnvs: []string{"OPENAI_API_KEY"}, KeyHeader: "Authorization", KeyScheme: "Bearer ",
		}},
		{Name: "anthropic", Keys: modelKeys, Reserved: promptFields, New: newAnthropic, Access: Access{
			BaseURL: "https://api.anthropic.com", BaseURLEnv: "ANTHROPIC_BASE_URL",
			KeyEnvs: []string{"ANTHROPIC_API_KEY"}, KeyHeader: "X-Api-Key",
			Headers: map[string]string{"Anthropic-Version": "2023-06-01"},
		}},
		{Name: "gemini", Keys: modelKeys, Reserved: promptFields, New: newGemini, Access: Access{
			BaseURL: "https://generativelanguage.googleapis.com", BaseURLEnv: "GOOGLE_GEMINI_BASE_URL",
			KeyEnvs: []string{"GEMINI_API_KEY", "GOOGLE_API_KEY"}, KeyHeader: "X-Goog-Api-Key",
		}},
	}
}
