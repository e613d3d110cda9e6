$schema: http://json-schema.org/draft-07/schema#
title: goldset cases
description: A YAML file in inbox/, dev/, heldout/ or sealed/, or one line of a JSONL file there.
if: {type: array}
then: {items: {$ref: '#/definitions/case'}}
else: {$ref: '#/definitions/case'}

definitions:
  case:
    description: A case can be run once it has an id, an input, a capability and a condition.
    type: [object, 'null']
    additionalProperties: false
    required: [id]
    not: {type: object, required: [variant_of, contrast_of]}
    properties:
      id: {description: 'A name that never changes, and that no other case of the set has.', type: [string, number], minLength: 1}
      input: {description: 'What the system is asked: text, or a mapping of named values.', type: [string, object, number, boolean, 'null']}
      history:
        description: The messages before the input.
        type: [array, 'null']
        items:
          type: object
          additionalProperties: false
          required: [role]
          properties:
            role: {description: Who sent the message., enum: [user, assistant, system]}
            content: {description: The message., type: &text [string, number, boolean, 'null']}
      turns:
        description: The user's further messages, each sent after the system's answer to the one before.
        type: &texts [array, string, number, 'null']
        items: {type: *text}
      user:
        description: The person whom the header's user plays, after the input and any turns. Plain text is their goal.
        type: [object, string, 'null']
        additionalProperties: false
        required: [goal]
        properties:
          goal: {description: What they want from the conversation., type: *text}
          knows: {description: 'What they can tell if asked: text, a list or a mapping.'}
          manner: {description: How they write and behave., type: *text}
          max_turns: {description: 'The most messages that they send, the input included.', type: integer, minimum: 1, maximum: 200, default: 10}
      files:
        description: 'Attached files by name, each a path inside the set, such as invoice: files/march.pdf.'
        type: [object, 'null']
        additionalProperties: {type: string}
      state: {description: The world before the system acts.}
      tool_results: {description: 'What each tool returns, by the tool''s name.', type: [object, 'null']}
      must:
        description: Conditions that must all match. Write them before anyone sees an output.
        allOf: [{$ref: '#/definitions/conditions'}]
      never:
        description: Conditions of which none may match.
        allOf: [{$ref: '#/definitions/conditions'}]
      relevant:
        description: 'The ids of the passages to retrieve, for scores; or a grade for each, as {faq-1: 2, faq-7: 1}.'
        type: [array, object, string, number, 'null']
        items: {type: [string, number]}
        additionalProperties: {type: number, minimum: 0}
      solution: {description: 'A correct answer, as text or as a whole reply. `goldset validate` checks that it passes.'}
      wrong: {description: Answers that must fail. `goldset validate` checks that they do.}
      capability: {description: Which of the header's capabilities the case tests., type: *text}
      classified_by: {description: The model that proposed the capability. Remove it once a person agrees., type: *text}
      origin:
        description: Where the case came from.
        type: [object, 'null']
        additionalProperties: false
        properties:
          kind:
            description: Real use, something that went wrong, somebody's guess, or a public benchmark.
            enum: [traffic, incident, hypothesis, benchmark]
          date: {description: 'When it happened, as 2026-03-23.', type: &date [string, 'null']}
          ref: {description: 'A ticket, trace or address that leads back to it.', type: *text}
          who: {description: Who suffered the incident., type: *text}
      critical: {description: The case must never fail. One failure fails the gate., type: boolean}
      status:
        description: >-
          An ambiguous case runs outside the headline and never blocks. A smoke case runs outside
          the headline, and blocks the gate if it regresses. A retired case is not run.
        enum: [active, ambiguous, smoke, retired]
      status_was:
        description: The status that the pages give back when the case counts again.
        enum: [active, ambiguous, smoke, retired]
      burned:
        description: The system or the public has seen the case. It stays in dev for good, outside the headline.
        type: object
        additionalProperties: false
        properties:
          date: {description: 'When it was burned, as 2026-03-23.', type: *date}
          reason: {description: How it came to be seen., type: *text}
      after_run: {description: The run whose output its author had seen. Such a case is never held out., type: *text}
      waived:
        description: For up to 90 days, this dev case's failure does not fail the gate. `goldset waive` writes it.
        type: object
        additionalProperties: false
        properties:
          until: {description: 'Its last day, as 2026-03-23.', type: *date}
          by: {description: Who granted it., type: *text}
          reason: {description: Why a release may go ahead., type: *text}
      variant_of: {description: The id of the case that this one puts another way. It inherits that case's conditions., type: *text}
      variation: {description: 'How a variant differs from its anchor, such as typo or paraphrase.', type: *text}
      contrast_of: {description: 'The id of a case from which this one differs a little, so that the right answer changes.', type: *text}
      reviewed_by: {description: Who confirmed that a variant has its anchor's answer. Until then it is not run., type: *text}
      labelled_by: {description: Who wrote the conditions., type: *text}
      verified: {description: 'When somebody last confirmed that the conditions are right, as 2026-03-23.', type: *date}
      verified_by: {description: Who confirmed them then., type: *text}
      added: {description: 'When the case joined the set, as 2026-03-23.', type: *date}
      expires: {description: 'When the conditions stop being true, as 2026-03-23.', type: *date}
      tags: {description: Free labels to filter and group by., type: *texts, items: {type: *text}}
      todo: {description: What a person must settle first. The case is unfinished until this is removed., type: *texts, items: {type: *text}}
      note: {description: A remark for whoever reads the case., type: *text}
      meta: {description: Anything else. It is kept and never checked.}
      locked:
        description: The encrypted part of the case. `goldset lock` writes it; do not edit it.
        type: object
        additionalProperties: false
        required: [digest, input_digest, age]
        properties:
          digest: {description: The case's digest., type: string}
          input_digest: {description: The digest of all that the system sees., type: string}
          missing: {description: What the case lacks to be finished., type: array, items: {type: string}}
          files: {description: The digest of each attached file., type: object, additionalProperties: {type: string}}
          recipients: {description: The digest of the keys that the case is encrypted to., type: string}
          age: {description: An armoured age file., type: string}
