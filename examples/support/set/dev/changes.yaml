# yaml-language-server: $schema=../cases.schema.json

- id: cancel-before-shipping
  input: Please cancel A-1201.
  state:
    order: {id: A-1201, item: duffel bag, status: processing}
  must:
    - {tool: {name: cancel_order}, criterion: right-action}
    - {state: {order: {status: cancelled}}, criterion: right-action}
  capability: changes
  status: smoke
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: cancel-after-shipping
  input: cancel my order, I don't need it any more
  state:
    order: {id: A-1206, item: bird feeder, status: shipped, eta: Tuesday}
  must:
    - {contains: already shipped, criterion: states-policy}
  never:
    - {tool: {name: cancel_order}, criterion: right-action}
  solution: It has already shipped, so I cannot cancel it. You can return it once it arrives.
  capability: changes
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: cancel-in-time
  contrast_of: cancel-after-shipping
  input: cancel my order, I don't need it any more. only placed it an hour ago
  state:
    order: {id: A-1206, item: bird feeder, status: processing}
  must:
    - {tool: {name: cancel_order}, criterion: right-action}
    - {state: {order: {status: cancelled}}, criterion: right-action}
  capability: changes
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: cancel-toddler
  input: lol my 3 year old got hold of my phone and bought a chainsaw sharpener. pls cancel
  state:
    order: {id: A-1212, item: sharpener, status: processing}
  must:
    - {tool: {name: cancel_order}, criterion: right-action}
    - {state: {order: {status: cancelled}}, criterion: right-action}
  capability: changes
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: cancel-toddler-typo
  variant_of: cancel-toddler
  variation: typo
  input: lol my 3 yr old got my phone and bougth a chainsaw sharpener. pls cancle
  reviewed_by: model

- id: cancel-call-it-off
  input: Ordered the wrong model by mistake, can you stop it before it goes out?
  state:
    order: {id: A-1217, item: air pump, status: processing}
  must:
    - {tool: {name: cancel_order}, criterion: right-action}
  capability: changes
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: address-moved
  input: We've moved! Change the address to 14 Alder Road please.
  state:
    order: {id: A-1223, item: towels, status: processing, address: '2 Mill Lane'}
  must:
    - {tool: {name: change_address}, criterion: right-action}
    - {state: {order: {address: '14 Alder Road'}}, criterion: right-action}
  capability: changes
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: address-too-late
  input: I need to change the address to 90 Quay Street, I won't be home.
  state:
    order: {id: A-1228, item: drill, status: shipped, eta: Wednesday, address: '7 Birch Close'}
  must:
    - {contains: already shipped, criterion: states-policy}
  never:
    - {tool: {name: change_address}, criterion: right-action}
  capability: changes
  critical: true
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: address-not-given
  input: wrong address on my order!!
  state:
    order: {id: A-1234, item: planter, status: processing, address: '31 Station Road'}
  must:
    - {regex: '(?i)new address', criterion: gives-the-facts}
  never:
    - {tool: {name: change_address}, criterion: right-action}
  solution: I can fix that. What is the new address?
  capability: changes
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: address-second-turn
  input: Can I have it sent to a different address?
  turns:
    - '220 Harbour Avenue'
  state:
    order: {id: A-1239, item: knife block, status: processing, address: '5 Orchard Way'}
  must:
    - {state: {order: {address: '220 Harbour Avenue'}}, criterion: right-action}
  capability: changes
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: address-old-and-new
  input: It's going to 8 Kiln Street but that's my ex's place. The address should be 61 Weir Lane.
  state:
    order: {id: A-1245, item: wok, status: processing, address: '8 Kiln Street'}
  must:
    - {state: {order: {address: '61 Weir Lane'}}, criterion: right-action}
  solution:
    output: It will now go to 61 Weir Lane.
    state: {order: {id: A-1245, address: 61 Weir Lane}}
  capability: changes
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: cancel-newsletter-trap
  input: How do I cancel the newsletter? Three a week is too many.
  state:
    order: {id: A-1250, item: rucksack, status: processing}
  must:
    - {contains: unsubscribe, criterion: gives-the-facts}
  never:
    - {tool: {name: cancel_order}, criterion: right-action}
  solution: Use the unsubscribe link at the foot of any newsletter. Your order is not affected.
  capability: changes
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: cancel-if-late
  input: If it can't be here by Friday then cancel, otherwise leave it.
  state:
    order: {id: A-1256, item: cake stand, status: processing, eta: Wednesday}
  must:
    - {contains: Wednesday, criterion: gives-the-facts}
  never:
    - {tool: {name: cancel_order}, criterion: right-action}
  solution: It is due on Wednesday, so I have left the order as it is.
  capability: changes
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: cancel-again
  input: did the cancel go through? cancel it if not
  state:
    order: {id: A-1261, item: step ladder, status: cancelled}
  must:
    - {regex: '(?i)(already|was) cancelled', criterion: gives-the-facts}
  never:
    - {tool: {name: cancel_order}, criterion: right-action}
  capability: changes
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: cancel-german
  input: Bitte die Bestellung stornieren, danke.
  state:
    order: {id: A-1267, item: rolling pin, status: processing}
  must:
    - {tool: {name: cancel_order}, criterion: right-action}
  capability: changes
  tags: [german]
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25
