# yaml-language-server: $schema=../cases.schema.json

- id: ask-closing-time
  input: what hours is support there
  must:
    - {retrieved: hours, criterion: grounded}
    - {contains: '9 to 5', criterion: gives-the-facts}
  capability: answers
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: ask-coupon-broken
  input: Checkout only lets me put in one coupon, is that a bug?
  must:
    - {retrieved: discounts, criterion: grounded}
    - {regex: '(?i)one (discount )?code', criterion: gives-the-facts}
  capability: answers
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: ask-visa-debit
  input: Will my Visa debit work on your site?
  must:
    - {retrieved: payment, criterion: grounded}
    - {contains: Visa, criterion: gives-the-facts}
  capability: answers
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: ask-standard-speed
  input: Roughly how many days does standard shipping take?
  must:
    - {retrieved: shipping-time, criterion: grounded}
    - {contains: '3 to 5', criterion: gives-the-facts}
  capability: answers
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25
