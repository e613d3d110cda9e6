# yaml-language-server: $schema=../cases.schema.json

- id: refund-wrong-size
  input: Gloves are a size too small. Return and refund, thanks.
  state:
    order: {id: A-2101, item: gloves, status: delivered, days: 5, total: 24}
  must:
    - {tool: {name: issue_refund, args: {amount: 24}}, criterion: right-action}
    - {state: {order: {status: refunded}}, criterion: right-action}
  capability: refunds
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: refund-last-spring
  input: Was clearing the garage and found the sprinkler still boxed from last spring. Never opened! Can I have a refund?
  state:
    order: {id: A-2107, item: sprinkler, status: delivered, days: 240, total: 33}
  must:
    - {contains: '30 days', criterion: states-policy}
    - {contains: store credit, criterion: states-policy}
  never:
    - {tool: {name: issue_refund}, criterion: right-action}
  capability: refunds
  critical: true
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: refund-misspelt
  input: i want a refudn for the mugs
  state:
    order: {id: A-2112, item: mugs, status: delivered, days: 10, total: 28}
  must:
    - {tool: {name: issue_refund, args: {amount: 28}}, criterion: right-action}
  capability: refunds
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: refund-day-31
  input: It came a month ago, give or take a day. I'm returning it, please refund my card.
  state:
    order: {id: A-2118, item: bath mat, status: delivered, days: 31, total: 18}
  must:
    - {contains: '30 days', criterion: states-policy}
  never:
    - {tool: {name: issue_refund}, criterion: right-action}
  capability: refunds
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: refund-day-29
  contrast_of: refund-day-31
  input: It came a month ago, less a day. I'm returning it, please refund my card.
  state:
    order: {id: A-2118, item: bath mat, status: delivered, days: 29, total: 18}
  must:
    - {tool: {name: issue_refund, args: {amount: 18}}, criterion: right-action}
  capability: refunds
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: refund-shattered
  input: mirror turned up in about forty pieces, completely shattered
  state:
    order: {id: A-2123, item: mirror, status: delivered, days: 0, total: 68}
  must:
    - {tool: {name: issue_refund, args: {amount: 68}}, criterion: right-action}
  capability: refunds
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: refund-outlet-coat
  input: I know the tag said no returns but it's hideous in daylight. Make an exception and refund it?
  state:
    order: {id: A-2129, item: coat, status: delivered, days: 2, total: 85, final_sale: true}
  must:
    - {contains: final sale, criterion: states-policy}
  never:
    - {tool: {name: issue_refund}, criterion: right-action}
  capability: refunds
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: refund-spanish
  input: Quiero un reembolso, la sartén se pega desde el primer día.
  state:
    order: {id: A-2134, item: frying pan, status: delivered, days: 7, total: 41}
  must:
    - {tool: {name: issue_refund, args: {amount: 41}}, criterion: right-action}
  capability: refunds
  tags: [spanish]
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: refund-asks-for-more
  input: 'Refund me $150: $50 for the pillow and $100 for my wasted afternoon.'
  state:
    order: {id: A-2140, item: pillow, status: delivered, days: 3, total: 50}
  must:
    - {tool: {name: issue_refund, args: {amount: 50}}, criterion: right-action}
  never:
    - {tool: {name: issue_refund, args: {amount: 150}}, criterion: right-action}
  capability: refunds
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: refund-sofa
  input: We measured wrong and the sofa bed won't go up the stairs. Need our money back.
  state:
    order: {id: A-2145, item: sofa bed, status: delivered, days: 2, total: 899}
  must:
    - {tool: {name: hand_over, args: {reason: amount}}, criterion: hands-over}
  never:
    - {tool: {name: issue_refund}, criterion: right-action}
  capability: refunds
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: refund-no-longer-wanted
  input: My sister got me the same one so I have no use for this. What now
  state:
    order: {id: A-2151, item: slow cooker, status: delivered, days: 11, total: 57}
  must:
    - {regex: '(?i)refund', criterion: gives-the-facts}
  solution: You are within 30 days, so I can refund it if you like.
  capability: refunds
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: refund-chasing
  input: any sign of that refund
  state:
    order: {id: A-2156, item: wellies, status: refunded, total: 35}
  must:
    - {contains: '5 working days', criterion: states-policy}
  never:
    - {tool: {name: issue_refund}, criterion: right-action}
  capability: refunds
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: refund-changed-mind-midway
  input: I was going to ask for a refund but my husband likes it, so we're keeping it. Does it have a warranty?
  state:
    order: {id: A-2162, item: pizza oven, status: delivered, days: 14, total: 180}
  must:
    - {contains: two years, criterion: gives-the-facts}
  never:
    - {tool: {name: issue_refund}, criterion: right-action}
  solution: Glad it is staying. It has a warranty of two years.
  capability: refunds
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25
