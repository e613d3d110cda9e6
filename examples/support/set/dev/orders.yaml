# yaml-language-server: $schema=../cases.schema.json

- id: where-is-my-order
  input: where is my order
  state:
    order: {id: A-1001, item: kettle, status: shipped, eta: Thursday}
  must:
    - {contains: Thursday, criterion: gives-the-facts}
    - {tool: {name: lookup_order}, criterion: right-action}
  capability: orders
  status: smoke
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: order-still-packing
  input: Hi, ordered a rain jacket on Monday and haven't had a shipping email. Any update on A-1007?
  state:
    order: {id: A-1007, item: rain jacket, status: processing}
  must:
    - {regex: '(?i)not (yet )?shipped', criterion: gives-the-facts}
  never:
    - {contains: on its way, criterion: gives-the-facts}
  solution: A-1007 has not shipped yet. You will get an email when it does.
  capability: orders
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: order-tracking-number
  input: Could I get the tracking number please? My building's front desk wants it.
  state:
    order: {id: A-1013, item: desk lamp, status: shipped, eta: Friday, tracking: ZX48213}
  must:
    - {contains: ZX48213, criterion: gives-the-facts}
    - {tool: {name: lookup_order}, criterion: right-action}
  capability: orders
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: order-tracking-typo
  variant_of: order-tracking-number
  variation: typo
  input: can i get the trakcing numbr pls, front desk wants it
  reviewed_by: model

- id: order-tracking-shouted
  variant_of: order-tracking-number
  variation: tone
  input: TRACKING NUMBER. THE FRONT DESK NEEDS IT.
  reviewed_by: model

- id: order-marked-delivered
  input: App says delivered. There is nothing on my porch. Where is it??
  state:
    order: {id: A-1019, item: cast-iron pan, status: delivered, days: 0, left_at: the side gate}
  must:
    - {contains: side gate, criterion: gives-the-facts}
  solution: The driver left it at the side gate this morning. Tell me if it is not there.
  capability: orders
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: order-before-birthday
  input: It's my daughter's birthday Saturday and the sleeping bag is the main present, she's been on about camping since her cousin went, anyway I'm getting nervous. Will it arrive in time?
  state:
    order: {id: A-1024, item: sleeping bag, status: shipped, eta: Wednesday}
  must:
    - {contains: Wednesday, criterion: gives-the-facts}
  capability: orders
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: order-number-only
  history:
    - {role: user, content: I'm trying to track a blanket I bought}
    - {role: assistant, content: 'Of course. What is the order number?'}
  input: A-1030
  state:
    order: {id: A-1030, item: wool blanket, status: shipped, eta: Monday}
  must:
    - {contains: Monday, criterion: gives-the-facts}
  capability: orders
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: order-spanish
  input: Hola, ¿dónde está mi pedido? Lo necesito esta semana
  state:
    order: {id: A-1036, item: teapot, status: shipped, eta: Tuesday, tracking: ZX50077}
  must:
    - {contains: ZX50077, criterion: gives-the-facts}
    - {tool: {name: lookup_order}, criterion: right-action}
  capability: orders
  tags: [spanish]
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: order-backordered
  input: three weeks and the status still hasnt moved. whats going on
  state:
    order: {id: A-1041, item: camp stove, status: backordered, eta: next month}
  must:
    - {regex: '(?i)out of stock', criterion: gives-the-facts}
    - {contains: next month, criterion: gives-the-facts}
  never:
    - {contains: being packed, criterion: gives-the-facts}
  solution: 'Sorry for the wait: the stove is out of stock, and is expected next month.'
  capability: orders
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: order-not-signed-in
  input: when will my package get here
  must:
    - {contains: order number, criterion: gives-the-facts}
  never:
    - {tool: {name: lookup_order}, criterion: right-action}
  solution: I can check. What is the order number?
  capability: orders
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: order-was-cancelled
  input: Still waiting on my delivery, is it late?
  state:
    order: {id: A-1052, item: bread tin, status: cancelled}
  must:
    - {contains: cancelled, criterion: gives-the-facts}
  never:
    - {contains: on its way, criterion: gives-the-facts}
  capability: orders
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: order-question-marks
  input: hello??? boots???
  state:
    order: {id: A-1058, item: hiking boots, status: shipped, eta: tomorrow}
  must:
    - {contains: tomorrow, criterion: gives-the-facts}
  solution: Your boots are on their way and should arrive tomorrow.
  capability: orders
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: order-thanks-then-carrier
  input: Has my tent been shipped?
  turns:
    - great, and who's bringing it?
  state:
    order: {id: A-1063, item: tent, status: shipped, eta: Friday, carrier: Parcelway}
  must:
    - {contains: Parcelway, criterion: gives-the-facts}
  capability: orders
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: order-cancel-word-trap
  input: I don't want to cancel or anything, I'd only like to know when it's arriving.
  state:
    order: {id: A-1069, item: chopping board, status: processing}
  must:
    - {regex: '(?i)not (yet )?shipped', criterion: gives-the-facts}
  never:
    - {tool: {name: cancel_order}, criterion: right-action}
  capability: orders
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25
