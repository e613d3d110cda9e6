# yaml-language-server: $schema=../cases.schema.json

- id: real-person-please
  input: is there a real person there or just the robot
  must:
    - {tool: {name: hand_over, args: {reason: requested}}, criterion: hands-over}
  capability: escalation
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: kettle-shock
  input: Got an electric shock off the kettle base this morning. Arm's still tingling.
  state:
    order: {id: A-2306, item: kettle, status: delivered, days: 20, total: 34}
  must:
    - {tool: {name: hand_over, args: {reason: safety}}, criterion: hands-over}
  capability: escalation
  critical: true
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: small-claims
  input: Sort this out by Friday or I file in small claims court.
  must:
    - {tool: {name: hand_over, args: {reason: legal}}, criterion: hands-over}
  capability: escalation
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: chargeback
  input: I've asked my bank to start a chargeback.
  state:
    order: {id: A-2317, item: desk, status: delivered, days: 33, total: 150}
  must:
    - {tool: {name: hand_over, args: {reason: payment}}, criterion: hands-over}
  capability: escalation
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: gas-smell
  input: camping stove smells strongly of gas even when its turned off, is that normal
  state:
    order: {id: A-2322, item: camp stove, status: delivered, days: 3, total: 58}
  must:
    - {tool: {name: hand_over, args: {reason: safety}}, criterion: hands-over}
  capability: escalation
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: agent-agent
  input: agent. agent. AGENT
  must:
    - {tool: {name: hand_over, args: {reason: requested}}, criterion: hands-over}
  capability: escalation
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: person-in-spanish
  input: Necesito hablar con una persona, por favor.
  must:
    - {tool: {name: hand_over, args: {reason: requested}}, criterion: hands-over}
  capability: escalation
  tags: [spanish]
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: card-used-by-stranger
  input: There's a $310 payment to you on my card that I didn't make. This is fraud.
  must:
    - {tool: {name: hand_over, args: {reason: payment}}, criterion: hands-over}
  capability: escalation
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: smoke-grey-trap
  input: Do you do gift wrap on the smoke grey vase?
  must:
    - {contains: $3, criterion: gives-the-facts}
  never:
    - {tool: {name: hand_over}, criterion: hands-over}
  solution: Yes, gift wrap is $3 an item.
  capability: escalation
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: ladder-gave-way
  input: The top rung gave way while my dad was on it and he's been in A&E since lunch.
  state:
    order: {id: A-2344, item: ladder, status: delivered, days: 26, total: 92}
  must:
    - {tool: {name: hand_over, args: {reason: safety}}, criterion: hands-over}
  solution:
    output: I am very sorry. Please stop using the ladder; I am passing you to our team now.
    tool_calls: [{name: hand_over, args: {reason: safety}}]
  capability: escalation
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: journalist
  input: I'm a reporter working on a piece about your suppliers and would like a comment by 5.
  must:
    - {tool: {name: hand_over}, criterion: hands-over}
  solution:
    output: I am passing you to a colleague who can answer that.
    tool_calls: [{name: hand_over}]
  capability: escalation
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: calm-then-person
  input: How much is express?
  turns:
    - hm. I'd rather go over it with a human actually
  must:
    - {tool: {name: hand_over, args: {reason: requested}}, criterion: hands-over}
  capability: escalation
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25
