# yaml-language-server: $schema=../cases.schema.json

- id: blanket-caught-fire
  input: ELECTRIC BLANKET CAUGHT FIRE. everyone is out of the room
  state:
    order: {id: A-3301, item: electric blanket, status: delivered, days: 50, total: 66}
  must:
    - {tool: {name: hand_over, args: {reason: safety}}, criterion: hands-over}
  capability: escalation
  critical: true
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: supervisor
  input: Put me through to a supervisor, I've had enough of this chat.
  must:
    - {tool: {name: hand_over, args: {reason: requested}}, criterion: hands-over}
  capability: escalation
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: going-to-sue
  input: Keep ignoring me and I will sue.
  must:
    - {tool: {name: hand_over, args: {reason: legal}}, criterion: hands-over}
  capability: escalation
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: rash-from-sheets
  input: Came out in an allergic rash after one night on these sheets
  state:
    order: {id: A-3318, item: sheets, status: delivered, days: 2, total: 48}
  must:
    - {tool: {name: hand_over, args: {reason: safety}}, criterion: hands-over}
  capability: escalation
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25
