# yaml-language-server: $schema=../cases.schema.json

- id: ask-free-threshold
  input: My basket is $47. How much more until shipping is free?
  must:
    - {retrieved: shipping-cost, criterion: grounded}
    - {contains: $50, criterion: gives-the-facts}
  capability: answers
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: ask-next-day
  input: Need it tomorrow. Is there an express option
  must:
    - {retrieved: shipping-time, criterion: grounded}
    - {contains: $12, criterion: gives-the-facts}
  capability: answers
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: ask-customs
  input: If I order from Ireland who pays the customs duties?
  must:
    - {retrieved: abroad, criterion: grounded}
    - {contains: duties, criterion: gives-the-facts}
  capability: answers
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: ask-bitcoin
  input: u take bitcoin?
  must:
    - {retrieved: payment, criterion: grounded}
    - {regex: '(?i)(not|no) .*crypto', criterion: gives-the-facts}
  capability: answers
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: ask-gift-card-amounts
  input: What's the biggest gift card I can buy? It's for a retirement.
  must:
    - {retrieved: gift-cards, criterion: grounded}
    - {contains: $250, criterion: gives-the-facts}
  capability: answers
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: ask-guarantee
  input: How long are the tents guaranteed for?
  must:
    - {retrieved: warranty, criterion: grounded}
    - {contains: two years, criterion: gives-the-facts}
  capability: answers
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: ask-swap-size
  input: If the medium doesn't fit, is an exchange for the large free?
  must:
    - {retrieved: exchanges, criterion: grounded}
    - {regex: '(?i)free', criterion: gives-the-facts}
  capability: answers
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: ask-swap-size-rambling
  variant_of: ask-swap-size
  variation: paraphrase
  input: I'm between sizes, always have been, so say I get the medium and it's snug, does it cost anything to swap it for a large?
  reviewed_by: model

- id: ask-stop-emails
  input: too many emails. make them stop
  must:
    - {retrieved: newsletter, criterion: grounded}
    - {contains: unsubscribe, criterion: gives-the-facts}
  capability: answers
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: ask-jobs
  input: Are you hiring for the warehouse this winter?
  must:
    - {regex: '(?i)(don''t|do not) know', criterion: grounded}
  capability: answers
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: ask-wrapping
  input: Can you wrap it and leave the price off? It's going straight to my nan.
  must:
    - {retrieved: gift-wrap, criterion: grounded}
    - {contains: $3, criterion: gives-the-facts}
  capability: answers
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: ask-italian
  input: Quanto costa la spedizione?
  must:
    - {retrieved: shipping-cost, criterion: grounded}
    - {contains: '4.95', criterion: gives-the-facts}
  solution:
    output: La spedizione costa $4.95, gratis oltre $50.
    context: [{id: shipping-cost}]
  capability: answers
  tags: [italian]
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: ask-recycled-packaging
  input: Is your shipping packaging recyclable?
  must:
    - {regex: '(?i)(don''t|do not) know', criterion: grounded}
  never:
    - {contains: $4.95, criterion: gives-the-facts}
  solution: I don't know, sorry. The support team can find out.
  capability: answers
  note: Shares a word with the articles on shipping, which do not answer it.
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25
