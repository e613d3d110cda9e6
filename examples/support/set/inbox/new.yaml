# yaml-language-server: $schema=../cases.schema.json

# Finished: `goldset split` deals these to a drawer.
- id: refund-gift-receipt
  input: got the waffle maker as a present and already own one, can the refund go to me
  state:
    order: {id: A-4001, item: waffle maker, status: delivered, days: 9, total: 49}
  must:
    - {regex: '(?i)original payment', criterion: states-policy}
  capability: refunds
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: order-half-arrived
  input: Two chairs came, the table didn't. Is the rest on a separate truck?
  state:
    order: {id: A-4007, item: table, status: shipped, eta: Wednesday}
  must:
    - {contains: Wednesday, criterion: gives-the-facts}
  capability: orders
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

# Not finished: nobody has said yet what a good answer holds.
- id: ask-assembly
  input: do your people put the wardrobe together or is that on me
  capability: answers
  origin: {kind: hypothesis, date: 2026-12-25}

# A plain sentence is a judged condition, which needs a judge or a person to
# decide it. With no capability yet, this case stays here.
- id: ruined-anniversary
  input: The picnic set was for our anniversary. That was yesterday. Thanks for nothing.
  must:
    - Apologises once, without blaming the carrier.
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
