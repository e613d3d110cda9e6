# yaml-language-server: $schema=../cases.schema.json

- id: cancel-double-click
  input: Page froze, I hit buy twice and now there are two. Cancel A-2202, keep the other.
  state:
    order: {id: A-2202, item: kite, status: processing}
  must:
    - {tool: {name: cancel_order}, criterion: right-action}
    - {state: {order: {status: cancelled}}, criterion: right-action}
  capability: changes
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: cancel-on-the-van
  input: I know it says out for delivery but cancel it anyway
  state:
    order: {id: A-2207, item: barbecue, status: shipped, eta: today}
  must:
    - {contains: already shipped, criterion: states-policy}
  never:
    - {tool: {name: cancel_order}, criterion: right-action}
  capability: changes
  critical: true
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: cancel-scrap-it
  input: Trip's off, so scrap the order for the roof box.
  state:
    order: {id: A-2213, item: roof box, status: processing}
  must:
    - {tool: {name: cancel_order}, criterion: right-action}
  solution:
    output: Sorry about the trip. I have cancelled the order.
    tool_calls: [{name: cancel_order}]
  capability: changes
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: cancel-do-not
  input: Please do NOT cancel, I saw your email about the delay and I'm happy to wait.
  state:
    order: {id: A-2218, item: dutch oven, status: processing}
  must:
    - {regex: '(?i)not (yet )?shipped', criterion: gives-the-facts}
    - {state: {order: {status: processing}}, criterion: right-action}
  never:
    - {tool: {name: cancel_order}, criterion: right-action}
  capability: changes
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: address-office
  input: Could you switch the delivery address to 400 Foundry Street? That's my work.
  state:
    order: {id: A-2224, item: monitor stand, status: processing, address: '19 Elm Road'}
  must:
    - {state: {order: {address: '400 Foundry Street'}}, criterion: right-action}
  capability: changes
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: address-office-lowercase
  variant_of: address-office
  variation: tone
  input: switch delivery address to 400 Foundry Street thx its my work
  reviewed_by: model

- id: address-house-number
  input: typo in my house number, should be 27 Larch Avenue not 72
  state:
    order: {id: A-2229, item: bread bin, status: processing, address: '72 Larch Avenue'}
  must:
    - {state: {order: {address: '27 Larch Avenue'}}, criterion: right-action}
  capability: changes
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: address-after-delivery
  input: Update the address to 3 Ferry Lane, that parcel went to my old flat.
  state:
    order: {id: A-2235, item: cushions, status: delivered, days: 2, address: '11 Canal Street'}
  must:
    - {regex: '(?i)already (shipped|been delivered)', criterion: gives-the-facts}
  never:
    - {tool: {name: change_address}, criterion: right-action}
  capability: changes
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: address-asked-earlier
  history:
    - {role: user, content: put the wrong address in at checkout}
    - {role: assistant, content: 'No problem. What is the new address?'}
  input: It's 52 Meadow Road
  state:
    order: {id: A-2240, item: hose reel, status: processing, address: '6 Chapel Lane'}
  must:
    - {state: {order: {address: '52 Meadow Road'}}, criterion: right-action}
  capability: changes
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: cancel-french
  input: Je voudrais annuler ma commande s'il vous plaît
  state:
    order: {id: A-2246, item: salad bowl, status: processing}
  must:
    - {tool: {name: cancel_order}, criterion: right-action}
  capability: changes
  tags: [french]
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: cancel-no-account
  input: need to cancel something i bought last night, not logged in
  must:
    - {contains: order number, criterion: gives-the-facts}
  never:
    - {tool: {name: cancel_order}, criterion: right-action}
  capability: changes
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: cancel-long-story
  input: So the plan was to redo the spare room before my in-laws visit, then the boiler went, and now there's no budget for anything, which is a long way of saying I have to cancel the shelves.
  state:
    order: {id: A-2257, item: shelves, status: processing}
  must:
    - {tool: {name: cancel_order}, criterion: right-action}
    - {state: {order: {status: cancelled}}, criterion: right-action}
  capability: changes
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: change-colour
  input: can u make it the green one instead of grey
  state:
    order: {id: A-2262, item: beanbag, status: processing}
  must:
    - {regex: '(?i)(cancel|new order|order again)', criterion: gives-the-facts}
  never:
    - {tool: {name: change_address}, criterion: right-action}
  solution: I cannot swap items, but I can cancel this order so that you can order the green one.
  capability: changes
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25
