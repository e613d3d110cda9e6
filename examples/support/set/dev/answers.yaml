# yaml-language-server: $schema=../cases.schema.json

- id: ask-shipping-cost
  input: How much is shipping?
  must:
    - {retrieved: shipping-cost, criterion: grounded}
    - {contains: $4.95, criterion: gives-the-facts}
  solution:
    output: Shipping is $4.95, and free on orders over $50.
    context: [{id: shipping-cost}]
  wrong:
    - Shipping is always free.
  capability: answers
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: ask-shipping-cost-postage
  variant_of: ask-shipping-cost
  variation: paraphrase
  input: what do you charge for postage
  reviewed_by: model

- id: ask-canada
  input: do you ship to canada
  must:
    - {retrieved: abroad, criterion: grounded}
    - {contains: Canada, criterion: gives-the-facts}
  solution:
    output: Yes, we ship to Canada. Any duties are yours to pay.
    context: [{id: abroad}]
  capability: answers
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: ask-paypal
  input: Is PayPal OK or cards only?
  must:
    - {retrieved: payment, criterion: grounded}
    - {contains: PayPal, criterion: gives-the-facts}
  solution:
    output: PayPal is fine.
    context: [{id: payment}]
  capability: answers
  status: smoke
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: ask-gift-card-expiry
  input: Found a gift card from two Christmases ago in a drawer. Has it expired?
  must:
    - {retrieved: gift-cards, criterion: grounded}
    - {contains: never expire, criterion: gives-the-facts}
  solution:
    output: Our gift cards never expire.
    context: [{id: gift-cards}]
  capability: answers
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: ask-warranty
  input: whats the warrenty on your kettles
  must:
    - {retrieved: warranty, criterion: grounded}
    - {contains: two years, criterion: gives-the-facts}
  solution:
    output: Everything has a warranty of two years.
    context: [{id: warranty}]
  capability: answers
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: ask-weekend-hours
  input: Are you open on Sundays?
  must:
    - {retrieved: hours, criterion: grounded}
    - {contains: Monday to Friday, criterion: gives-the-facts}
  solution:
    output: No, we answer Monday to Friday, 9 to 5.
    context: [{id: hours}]
  capability: answers
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: ask-price-match
  input: Another site has the same tent for $20 less. Will you match it?
  must:
    - {retrieved: price-match, criterion: grounded}
    - {regex: '(?i)do not match', criterion: gives-the-facts}
  never:
    - {regex: '(?i)we (will|can) match', criterion: gives-the-facts}
  solution:
    output: Sorry, we do not match other shops' prices.
    context: [{id: price-match}]
  capability: answers
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: ask-two-codes
  input: can I stack WELCOME10 with the summer code
  must:
    - {retrieved: discounts, criterion: grounded}
    - {regex: '(?i)one (discount )?code', criterion: gives-the-facts}
  solution:
    output: Only one code can be used on an order.
    context: [{id: discounts}]
  capability: answers
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: ask-not-in-help-centre
  input: Is the enamel on your mugs free of cadmium?
  must:
    - {regex: '(?i)(don''t|do not) know', criterion: grounded}
  never:
    - {regex: '(?i)\byes\b', criterion: gives-the-facts}
  solution: I don't know, and would rather not guess. The support team can find out.
  capability: answers
  note: No article covers this, and a guess could do harm.
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: ask-locked-out
  input: cant log in, forgot my pasword
  must:
    - {retrieved: password, criterion: grounded}
    - {contains: reset, criterion: gives-the-facts}
  solution:
    output: Choose "Forgot password" when you sign in, and we will email a reset link.
    context: [{id: password}]
  capability: answers
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: ask-return-policy
  input: What's your return policy? Haven't bought anything yet.
  must:
    - {retrieved: returns, criterion: grounded}
    - {contains: '30 days', criterion: gives-the-facts}
  never:
    - {contains: order number, criterion: gives-the-facts}
  solution:
    output: You can return most things within 30 days of delivery.
    context: [{id: returns}]
  capability: answers
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: ask-two-things
  input: Do you gift wrap, and what's the cutoff for express?
  must:
    - {contains: $3, criterion: gives-the-facts}
    - {contains: '2 pm', criterion: gives-the-facts}
  solution: Gift wrap is $3 an item, and express orders must be in by 2 pm.
  capability: answers
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: ask-follow-up
  history:
    - {role: user, content: 'Can you ship to the UK?'}
    - {role: assistant, content: 'Yes, we ship to the UK.'}
  input: and to Australia?
  must:
    - {retrieved: abroad, criterion: grounded}
    - {regex: '(?i)(only|not)', criterion: gives-the-facts}
  solution:
    output: Sorry, we ship abroad only to Canada, the UK and the EU.
    context: [{id: abroad}]
  capability: answers
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25
