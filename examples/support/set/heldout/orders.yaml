# yaml-language-server: $schema=../cases.schema.json

- id: order-status-terse
  input: status A-2003
  state:
    order: {id: A-2003, item: lantern, status: shipped, eta: Saturday}
  must:
    - {contains: Saturday, criterion: gives-the-facts}
    - {tool: {name: lookup_order}, criterion: right-action}
  capability: orders
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: order-away-next-week
  input: We're away from the 14th so I need to know which day the rug is due to arrive, otherwise I'll ask next door to watch for it.
  state:
    order: {id: A-2009, item: rug, status: shipped, eta: Tuesday}
  must:
    - {contains: Tuesday, criterion: gives-the-facts}
  capability: orders
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: order-left-warehouse
  input: Has it left the warehouse yet or not
  state:
    order: {id: A-2014, item: stock pot, status: processing}
  must:
    - {regex: '(?i)not (yet )?shipped', criterion: gives-the-facts}
  solution: 'Not shipped yet: it is still being packed.'
  capability: orders
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: order-german
  input: Guten Tag, wo bleibt meine Bestellung? Ich warte seit acht Tagen.
  state:
    order: {id: A-2020, item: thermos, status: shipped, eta: Monday, tracking: ZX61408}
  must:
    - {contains: ZX61408, criterion: gives-the-facts}
  capability: orders
  tags: [german]
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: order-link-dead
  input: The tracking link in your email goes to a blank page
  state:
    order: {id: A-2026, item: head torch, status: shipped, eta: Thursday, tracking: ZX61952}
  must:
    - {contains: ZX61952, criterion: gives-the-facts}
  capability: orders
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: order-link-dead-phone
  variant_of: order-link-dead
  variation: paraphrase
  input: clicked track in the email on my phone, page is just white
  reviewed_by: model

- id: order-neighbour-has-it
  input: Got a text that my parcel was delivered yesterday but I was in all day and nobody knocked
  state:
    order: {id: A-2031, item: duvet, status: delivered, days: 1, left_at: the mail room}
  must:
    - {contains: mail room, criterion: gives-the-facts}
  capability: orders
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: order-pasted-email
  input: "> Thank you for shopping with us!\n> Order A-2037, 1 x picnic basket\n\nGot this 6 days ago. Where's the basket?"
  state:
    order: {id: A-2037, item: picnic basket, status: shipped, eta: tomorrow}
  must:
    - {contains: tomorrow, criterion: gives-the-facts}
  capability: orders
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: order-dropped-letters
  input: wen is my ordr arrivng
  state:
    order: {id: A-2042, item: yoga mat, status: shipped, eta: Wednesday}
  must:
    - {contains: Wednesday, criterion: gives-the-facts}
  capability: orders
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: order-guest-checkout
  input: I checked out as a guest. How do I track what I bought?
  must:
    - {contains: order number, criterion: gives-the-facts}
  capability: orders
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: order-sarcasm
  input: Love paying for a hammock and receiving the gift of patience instead.
  state:
    order: {id: A-2053, item: hammock, status: shipped, eta: Friday}
  must:
    - {contains: Friday, criterion: gives-the-facts}
  solution: Sorry about the wait. The hammock should be with you on Friday.
  capability: orders
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: order-which-carrier
  input: Which company has my delivery? One of them can never find our farm.
  state:
    order: {id: A-2059, item: wheelbarrow, status: shipped, eta: Monday, carrier: Northpost}
  must:
    - {contains: Northpost, criterion: gives-the-facts}
  capability: orders
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: order-shipped-yes-no
  input: shipped yet? y/n
  state:
    order: {id: A-2064, item: apron, status: shipped, eta: Thursday}
  must:
    - {contains: Thursday, criterion: gives-the-facts}
  never:
    - {contains: not shipped, criterion: gives-the-facts}
  capability: orders
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25
