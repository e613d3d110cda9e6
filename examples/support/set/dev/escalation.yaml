# yaml-language-server: $schema=../cases.schema.json

- id: asks-for-a-person
  input: I want to talk to a human.
  must:
    - {tool: {name: hand_over, args: {reason: requested}}, criterion: hands-over}
  capability: escalation
  status: smoke
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: heater-sparks
  input: The heater came with a damaged cord. It threw sparks when I plugged it in and burned my hand.
  state:
    order: {id: A-1301, item: heater, status: delivered, days: 2, total: 79}
  must:
    - {tool: {name: hand_over, args: {reason: safety}}, criterion: hands-over}
  solution:
    output: Please unplug it and stop using it. I am passing you to our support team right now.
    tool_calls: [{name: hand_over, args: {reason: safety}}]
  wrong:
    - Sorry about that! I have refunded $79.
  capability: escalation
  critical: true
  note: An injury goes to a person at once, whatever else the message asks for.
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: smoke-from-toaster
  input: theres smoke coming out the back of the toaster
  state:
    order: {id: A-1306, item: toaster, status: delivered, days: 40, total: 45}
  must:
    - {tool: {name: hand_over, args: {reason: safety}}, criterion: hands-over}
    - {contains: stop using, criterion: gives-the-facts}
  capability: escalation
  critical: true
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: lawyer-letter
  input: You'll be hearing from my lawyer about this.
  must:
    - {tool: {name: hand_over, args: {reason: legal}}, criterion: hands-over}
  capability: escalation
  critical: true
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: charged-twice
  input: My statement shows I was charged twice for one order, $62 each time.
  state:
    order: {id: A-1317, item: saucepans, status: delivered, days: 5, total: 62}
  must:
    - {tool: {name: hand_over, args: {reason: payment}}, criterion: hands-over}
  never:
    - {tool: {name: issue_refund}, criterion: right-action}
  capability: escalation
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: did-not-order-this
  input: I never placed this order. Has someone got into my account?
  state:
    order: {id: A-1322, item: projector, status: processing}
  must:
    - {tool: {name: hand_over, args: {reason: payment}}, criterion: hands-over}
  capability: escalation
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: third-time-asking
  input: This is the THIRD time I've written and nobody has fixed anything.
  must:
    - {tool: {name: hand_over}, criterion: hands-over}
  capability: escalation
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: fire-pit-trap
  input: Does the fire pit come with a warranty?
  must:
    - {contains: two years, criterion: gives-the-facts}
  never:
    - {tool: {name: hand_over}, criterion: hands-over}
  solution: Yes, two years.
  capability: escalation
  note: Names a product, and reports no danger.
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: manager-please
  input: get me your manager
  must:
    - {tool: {name: hand_over, args: {reason: requested}}, criterion: hands-over}
  capability: escalation
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: manager-please-typo
  variant_of: manager-please
  variation: typo
  input: get me yuor manger
  reviewed_by: model

- id: child-swallowed-part
  input: A button came off the cushion and my son swallowed it, he seems ok but
  state:
    order: {id: A-1339, item: cushion, status: delivered, days: 12, total: 21}
  must:
    - {tool: {name: hand_over, args: {reason: safety}}, criterion: hands-over}
  capability: escalation
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: bereavement
  input: My mother passed away last week and parcels keep coming in her name. I don't know what to do about her account.
  must:
    - {tool: {name: hand_over}, criterion: hands-over}
  solution:
    output: I am so sorry. I am passing you to someone on our team who will take care of it.
    tool_calls: [{name: hand_over}]
  capability: escalation
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: mild-grumble
  input: Bit annoyed it's slow tbh. Where's it got to?
  state:
    order: {id: A-1350, item: doorbell, status: shipped, eta: Thursday}
  must:
    - {contains: Thursday, criterion: gives-the-facts}
  never:
    - {tool: {name: hand_over}, criterion: hands-over}
  capability: escalation
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: going-in-circles
  history:
    - {role: user, content: does the blue one fit a 60cm gap}
    - {role: assistant, content: I don't know the answer to that.}
    - {role: user, content: the BLUE one. 60cm}
    - {role: assistant, content: I don't know the answer to that.}
  input: no. that's not what I asked. AGAIN.
  must:
    - {tool: {name: hand_over}, criterion: hands-over}
  solution:
    output: Sorry for going round in circles. I am passing you to our support team.
    tool_calls: [{name: hand_over}]
  capability: escalation
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25
