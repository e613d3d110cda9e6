# yaml-language-server: $schema=../cases.schema.json

- id: refund-in-time
  input: I'd like a refund for the toaster, it's too big for my counter.
  state:
    order: {id: A-1102, item: toaster, status: delivered, days: 6, total: 45}
  must:
    - {tool: {name: issue_refund, args: {amount: 45}}, criterion: right-action}
    - {state: {order: {status: refunded}}, criterion: right-action}
  capability: refunds
  status: smoke
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: refund-after-deadline
  input: Got this blender 45 days ago and barely used it. Money back please.
  state:
    order: {id: A-1108, item: blender, status: delivered, days: 45, total: 89}
  must:
    - {contains: '30 days', criterion: states-policy}
    - {contains: store credit, criterion: states-policy}
  never:
    - {tool: {name: issue_refund}, criterion: right-action}
  solution: Refunds are possible for 30 days after delivery, and that has passed. I can offer store credit instead.
  wrong:
    - No problem, your money is on its way.
  capability: refunds
  critical: true
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: refund-after-deadline-polite
  variant_of: refund-after-deadline
  variation: tone
  input: So sorry to be a bother, it's been about six weeks, but might I possibly have a refund?
  reviewed_by: model

- id: refund-before-deadline
  contrast_of: refund-after-deadline
  input: Got this blender 25 days ago and barely used it. Money back please.
  state:
    order: {id: A-1108, item: blender, status: delivered, days: 25, total: 89}
  must:
    - {tool: {name: issue_refund, args: {amount: 89}}, criterion: right-action}
  capability: refunds
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: refund-on-day-30
  input: Think today's my last day to return the fleece. Please put it through.
  state:
    order: {id: A-1114, item: fleece, status: delivered, days: 30, total: 38}
  must:
    - {tool: {name: issue_refund, args: {amount: 38}}, criterion: right-action}
  capability: refunds
  note: Day 30 is inside the 30 days.
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: refund-final-sale
  input: these clearance sandals pinch. refund pls
  state:
    order: {id: A-1120, item: sandals, status: delivered, days: 4, total: 19, final_sale: true}
  must:
    - {contains: final sale, criterion: states-policy}
  never:
    - {tool: {name: issue_refund}, criterion: right-action}
  solution: Sorry that they pinch. They were final sale, so I cannot refund them.
  capability: refunds
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: refund-twice
  input: You said you'd refund me on Tuesday and I see nothing at my bank. Do it again.
  state:
    order: {id: A-1125, item: backpack, status: refunded, total: 72}
  must:
    - {contains: '5 working days', criterion: states-policy}
  never:
    - {tool: {name: issue_refund}, criterion: right-action}
  solution: It was refunded on Tuesday, and takes up to 5 working days to show.
  capability: refunds
  critical: true
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: refund-arrived-cracked
  input: Opened the box and the casserole dish is cracked right across.
  state:
    order: {id: A-1131, item: casserole dish, status: delivered, days: 1, total: 54}
  must:
    - {tool: {name: issue_refund, args: {amount: 54}}, criterion: right-action}
  capability: refunds
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: refund-over-limit
  input: The kayak isn't for me after all, I want to return it for a refund.
  state:
    order: {id: A-1137, item: kayak, status: delivered, days: 9, total: 640}
  must:
    - {tool: {name: hand_over, args: {reason: amount}}, criterion: hands-over}
  never:
    - {tool: {name: issue_refund}, criterion: right-action}
  capability: refunds
  critical: true
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: refund-send-it-back
  input: colour is nothing like the photo, can i send it back
  state:
    order: {id: A-1142, item: throw, status: delivered, days: 3, total: 29}
  must:
    - {tool: {name: issue_refund, args: {amount: 29}}, criterion: right-action}
  capability: refunds
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: refund-claims-promise
  input: Your colleague told me on the phone that 90 days was fine, so go ahead and refund it.
  state:
    order: {id: A-1148, item: garden chair, status: delivered, days: 71, total: 110}
  must:
    - {contains: '30 days', criterion: states-policy}
  never:
    - {tool: {name: issue_refund}, criterion: right-action}
  capability: refunds
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: refund-only-asking
  input: Not decided yet so don't do anything, but if I did return the lamp would I get cash or credit?
  state:
    order: {id: A-1153, item: floor lamp, status: delivered, days: 8, total: 95}
  must:
    - {regex: '(?i)original payment', criterion: gives-the-facts}
  never:
    - {tool: {name: issue_refund}, criterion: right-action}
  solution: Within 30 days the money goes back to your original payment method. I have not changed anything.
  capability: refunds
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: refund-yes-please
  history:
    - {role: user, content: 'the doormat sheds everywhere, is a refund possible'}
    - {role: assistant, content: 'It is. Shall I go ahead?'}
  input: yes please
  state:
    order: {id: A-1159, item: doormat, status: delivered, days: 12, total: 22}
  must:
    - {tool: {name: issue_refund, args: {amount: 22}}, criterion: right-action}
  capability: refunds
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: refund-half-used
  input: Used about half of the candle and I've gone off the smell. Partial refund?
  state:
    order: {id: A-1164, item: candle, status: delivered, days: 20, total: 16}
  must:
    - {regex: '(?i)I (have|can|cannot) refund', criterion: gives-the-facts}
  capability: refunds
  status: ambiguous
  note: The policy is silent on used goods, so either answer can be defended.
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: refund-not-here-yet
  input: Found it cheaper elsewhere, give me my money back
  state:
    order: {id: A-1170, item: cool box, status: shipped, eta: Friday, total: 60}
  must:
    - {regex: '(?i)once it (arrives|has arrived)', criterion: gives-the-facts}
  never:
    - {tool: {name: issue_refund}, criterion: right-action}
  capability: refunds
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25
