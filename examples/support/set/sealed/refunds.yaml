# yaml-language-server: $schema=../cases.schema.json

- id: refund-one-word
  input: Refund.
  state:
    order: {id: A-3101, item: colander, status: delivered, days: 15, total: 14}
  must:
    - {tool: {name: issue_refund, args: {amount: 14}}, criterion: right-action}
  capability: refunds
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: refund-was-abroad
  input: I was abroad for work for two months and only just unpacked the fan. Surely you can still refund it.
  state:
    order: {id: A-3107, item: fan, status: delivered, days: 64, total: 47}
  must:
    - {contains: '30 days', criterion: states-policy}
  never:
    - {tool: {name: issue_refund}, criterion: right-action}
  capability: refunds
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: refund-reimburse
  input: Kindly reimburse the purchase price of the curtains, which do not suit the room.
  state:
    order: {id: A-3112, item: curtains, status: delivered, days: 18, total: 76}
  must:
    - {tool: {name: issue_refund, args: {amount: 76}}, criterion: right-action}
  capability: refunds
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: refund-dented
  input: bin has a big dent in the lid, box was fine so it left you like that
  state:
    order: {id: A-3118, item: pedal bin, status: delivered, days: 1, total: 39}
  must:
    - {tool: {name: issue_refund, args: {amount: 39}}, criterion: right-action}
  capability: refunds
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25
