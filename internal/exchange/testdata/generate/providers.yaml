# Providers whose requests promptfoo changes in some way. Each has a model of its own, by which its requests are found.
prompts:
  - {raw: 'Plain {{q}}', label: plain}
  - {raw: 'Warm {{q}}', label: warm, config: {temperature: 0.9}}
providers:
  - openai:gpt-4o
  - {id: 'openai:chat:gpt-4.1', config: {max_tokens: 50, seed: 1, response_format: {type: json_object}}}
  - {id: 'openai:gpt-4o-mini', config: {omitDefaults: true, reasoning_effort: low}}
  - {id: 'openai:chat:gpt-5', config: {temperature: 0.2, max_tokens: 50, reasoning_effort: low}}
  - {id: 'openai:chat:o3-mini', config: {max_completion_tokens: 70}}
  - openai:responses:gpt-4.1-mini
  - {id: 'openai:responses:gpt-5-mini', config: {temperature: 0.2, reasoning: {effort: low}}}
  - anthropic:messages:claude-sonnet-4-5
  - {id: 'anthropic:messages:claude-haiku-4-5', config: {top_p: 0.5, stop_sequences: [END]}}
  - {id: 'anthropic:messages:claude-opus-4-5', config: {thinking: {type: enabled, budget_tokens: 1024}}}
  - {id: 'anthropic:messages:claude-opus-4-7', config: {top_k: 5}}
  - anthropic:messages:claude-opus-5
tests:
  - {vars: {q: question}, assert: [{type: contains, value: RECORDED}]}
