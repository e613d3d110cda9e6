$schema: http://json-schema.org/draft-07/schema#
title: goldset header
description: The goldset.yaml of a golden set.
type: object
additionalProperties: false
required: [format, name]
properties:
  format: {description: The version of the file formats., const: 1}
  name: {description: The set's name., type: [string, number], minLength: 1}
  version: {description: The set's version. Raise it whenever what is measured changes., type: integer, default: 1}
  owner: {description: The one person who answers for the set., type: &text [string, number, boolean, 'null']}
  reviewed: {description: 'When the set was last reviewed, as 2026-03-23.', type: &date [string, 'null']}
  people:
    description: Who works on the set, by name.
    type: &mapping [object, 'null']
    additionalProperties:
      description: A domain person knows what is correct; a builder builds the system.
      enum: [domain, builder]
  capabilities:
    description: The 5 to 8 things that the system must do, each with a short name and a sentence.
    type: *mapping
    additionalProperties: {type: *text}
  rubric:
    description: The criteria that conditions refer to, by name.
    type: *mapping
    additionalProperties:
      type: [string, object]
      additionalProperties: false
      properties:
        text: {description: What a good answer does., type: *text}
        blocking: {description: Failing a condition with this criterion is a critical failure., type: boolean}
  must:
    description: Conditions that every answer must match.
    allOf: [{$ref: '#/definitions/conditions'}]
  never:
    description: Conditions that no answer may match.
    allOf: [{$ref: '#/definitions/conditions'}]
  scores:
    description: Second measures of the same trials, by name. The headline stays the pass rate.
    type: *mapping
    additionalProperties:
      type: object
      additionalProperties: false
      properties:
        judge: {description: The question on which the judge rates each answer., type: string}
        faithfulness: {description: The share of the answer's claims that its retrieved context supports., type: boolean}
        recall_at: {description: The share of a case's relevant passages among the first so many retrieved., <<: &depth {type: integer, minimum: 1}}
        precision_at: {description: The share of the first so many places that hold a relevant passage., <<: *depth}
        ndcg_at: {description: The normalised discounted gain of the first so many passages., <<: *depth}
        mrr: {description: One over the place of the first relevant passage., type: boolean}
        macro_f1: {description: 'The mean F1 of the classes, over the cases with one equals condition.', type: boolean}
        expr: {description: An expression that gives a number., type: [string, number]}
        checker: {description: The checker that prints the number., type: string}
        scale: {description: 'The lowest value and the highest; [0, 1] if left out.', type: array, minItems: 2, maxItems: 2, items: {type: number}}
        levels: {description: 'What the judge''s ratings mean, by rating.', type: *mapping, additionalProperties: {type: *text}}
        lower_is_better: {description: 'The low end of the scale is the good one, as for toxicity.', type: boolean}
        capability: {description: The only capabilities whose cases are scored., type: [array, string], items: {type: *text}}
  heldout:
    description: The rules of the heldout drawer.
    allOf: [{$ref: '#/definitions/policy'}]
  sealed:
    description: The rules of the sealed drawer.
    allOf: [{$ref: '#/definitions/policy'}]
  gate:
    description: What `goldset gate` asks of a release.
    type: *mapping
    additionalProperties: false
    properties:
      margin:
        description: The largest drop that may pass; 0.05 is 5 points. Left out, it follows the number of cases.
        <<: &fraction {type: number, minimum: 0, exclusiveMaximum: 1}
      repeats: {description: 'The trials of each case, unless --repeats is given.', type: integer, minimum: 1, maximum: 1000}
      stop_early: {description: 'Run round by round, and end once the answer is clear.', type: boolean}
      critical:
        description: Whether any critical failure fails the gate, or only one that is shown to be new.
        enum: [any, new]
      floor: {description: The lowest headline rate that may pass., <<: *fraction}
      scores: {description: 'The largest drop that may ship, by score, in its own units.', type: *mapping, additionalProperties: {type: number, minimum: 0}}
      cost: {description: The candidate may cost this many times the baseline., type: number, exclusiveMinimum: 0}
      latency: {description: 'The candidate may take this many times as long as the baseline, at the median.', type: number, exclusiveMinimum: 0}
      floors: {description: 'The lowest rate that may pass, by capability.', type: *mapping, additionalProperties: *fraction}
  judge: {description: The system that decides conditions in plain language., type: *text}
  judge_prompt: {description: The version of the prompt that the judge gets for a statement; 1 if left out., enum: [1, 2]}
  user: {description: The system that plays the user in the cases that have one., type: *text}
  checkers:
    description: The programs that checker conditions run, by name, or functions written as python:MODULE:NAME or node:FILE:NAME.
    type: *mapping
    additionalProperties: &argv {type: [array, string], minItems: 1, items: {type: *text}}
  systems:
    description: The systems that can be run, by name.
    type: *mapping
    additionalProperties: {$ref: '#/definitions/system'}
  prices:
    description: What each model costs, for the systems that have no price of their own.
    type: *mapping
    additionalProperties: {$ref: '#/definitions/price'}
  recipients:
    description: The age public keys that protected cases are encrypted to. `goldset lock` keeps this list.
    <<: &names {type: [array, string, 'null'], items: {type: *text}}
  lock_inbox: {description: The inbox is encrypted too. `goldset lock --inbox` sets this., type: boolean}

definitions:
  price:
    description: What a million tokens cost.
    type: object
    additionalProperties: false
    properties:
      input: {description: A million tokens of input., type: number, minimum: 0}
      output: {description: A million tokens of output., type: number, minimum: 0}
      cached_input: {description: 'A million tokens read from the provider''s cache. Left out, as input.', type: number, minimum: 0}
      cache_write: {description: 'A million tokens written to that cache. Left out, as input.', type: number, minimum: 0}
  policy:
    type: *mapping
    additionalProperties: false
    properties:
      budget: {description: 'How many looks the drawer allows between rotations: by default 20 for heldout and 1 for sealed.', type: integer, minimum: 0}
      rotate_on: {description: 'After this day, written as 2026-03-23, the drawer must be rotated before another look.', type: *date}
      ledger_remote: {description: The git remote on which looks are shared. Set it under heldout; it serves both drawers., type: *text}
      systems: {description: The only systems and judges that the drawer's cases may be sent to., <<: *names}

  system:
    type: object
    additionalProperties: false
    required: [type]
    properties:
      type:
        description: >-
          replay reads recorded replies, command starts a program for each trial, worker keeps one running,
          python and node call a function, http calls a service, and the others call a model's API.
        enum: [replay, command, worker, python, node, http] # and each provider
      file: {description: 'For replay: a JSONL file of replies, each with its case''s id.', type: string}
      command: {description: The program and its arguments. No shell reads them., <<: *argv}
      function: {description: 'For python, as in app.bot:answer; for node, as in ./bot.mjs:answer.', type: string}
      python: {description: 'The interpreter. Left out, that of the project''s virtual environment.', <<: *argv}
      node: {description: 'The interpreter and its options. Left out, node.', <<: *argv}
      env: {description: Environment variables for the program., <<: &values {type: *mapping, additionalProperties: {type: *text}}}
      setup: {description: A program that runs once before the first trial., <<: *argv}
      url: {description: 'For http: where requests go.', type: string}
      headers: {description: 'HTTP headers. A value may use ${NAME} from the environment.', <<: *values}
      query: {description: Parameters to add to the URL., <<: *values}
      body: {description: 'For http: the template of the body. Left out, the request is sent as it is.'}
      output: {description: 'For http: the JSONPath of the answer. Left out, the response is read as a reply.', type: string}
      stream_end: {description: 'For http: the name or the data of the event that ends a stream, if it is not a usual one.', type: *text}
      stream_text: {description: 'For http: whether each event has a piece of the answer, or the last has the whole. Left out, it is guessed.', enum: [pieces, whole]}
      model: {description: The model's name at its provider., type: *text}
      base_url: {description: 'The API''s address, for a local model or a gateway.', type: string}
      api: {description: 'For openai: chat completions, or the Responses API.', enum: [chat, responses], default: chat}
      region: {description: 'For bedrock: the region of AWS. Left out, that of the environment or the profile.', type: string}
      vertex:
        description: 'For gemini and anthropic: call the model on Google Cloud''s Vertex AI.'
        type: object
        additionalProperties: false
        required: [project, location]
        properties:
          project: {description: The project's id., type: *text}
          location: {description: 'A region such as us-east5, or global.', type: string}
      stream: {description: 'Ask the model for a stream, and record the time to its first token.', type: boolean}
      normal_endings: {description: 'The server''s own words for the end of a whole answer, such as a finish_reason.', <<: *names}
      api_key_env: {description: The environment variable that holds the key., type: string}
      api_key_command: {description: A program that prints the key., <<: *argv}
      system: {description: The system prompt., type: *text}
      system_file: {description: The file that holds the system prompt., type: string}
      prompt: {description: 'The template of the user''s message, with {{input}}, {{input.NAME}} or {{state.PATH}}.', type: *text}
      prompt_file: {description: The file that holds the template of the user's message., type: string}
      params: {description: 'Further fields of the API request, such as temperature.', type: *mapping}
      tools:
        description: The tools that the model may call.
        type: [array, 'null']
        items:
          type: object
          additionalProperties: false
          required: [name]
          properties:
            name: {description: The tool's name., type: string}
            description: {description: What the model is told of the tool., type: *text}
            parameters: {description: The JSON Schema of its arguments., type: object}
      tool_worker: {description: A program that carries out the model's tool calls., <<: *argv}
      mcp:
        description: MCP servers whose tools the model may call.
        type: [array, 'null']
        items:
          type: object
          additionalProperties: false
          properties:
            command: {description: 'A server on stdio, started anew for each trial.', <<: *argv}
            env: {description: Environment variables for that program., <<: *values}
            url: {description: The address of a server on streamable HTTP., type: string}
            headers: {description: HTTP headers for that address., <<: *values}
            prefix: {description: 'Goes before the name of each of its tools, to tell them from another server''s.', type: string}
      fixture:
        description: A world of its own for each trial, in the folder GOLDSET_TRIAL_DIR.
        type: object
        additionalProperties: false
        properties:
          before: {description: Reads the case's state on stdin and builds the world., <<: *argv}
          after: {description: Prints the final state as JSON., <<: *argv}
          cleanup: {description: 'Removes what was made outside the folder, however the trial ended.', <<: *argv}
          keep_workers: {description: 'Workers serve many trials, and find the folder in each request''s trial_dir.', type: boolean}
      max_steps: {description: How many rounds of tool calls one answer may take., type: integer, minimum: 0}
      price: {$ref: '#/definitions/price'}
      timeout: {description: 'How long one answer may take: 500ms, 30s, 2m or a number of seconds.', type: [string, number]}
      concurrency: {description: How many trials run at once., type: integer, minimum: 0}
      retries: {description: How often a call that failed in transit is tried again., type: integer, minimum: 0, default: 5}
      rpm: {description: The most requests a minute., type: number, minimum: 0}
      version: {description: 'Names the version that runs, in place of a fingerprint of its files.', type: *text}
