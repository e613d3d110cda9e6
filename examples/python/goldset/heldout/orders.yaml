- id: track
  input: Please track A-1 for me.
  must:
    - tool: {name: order_status, args: {order: A-1}}
    - contains: shipped
  capability: status
  origin: {kind: hypothesis}
  labelled_by: model
- id: waiting
  input: I have waited two weeks for A-2.
  must:
    - tool: {name: order_status, args: {order: A-2}}
    - contains: delayed
  capability: status
  origin: {kind: hypothesis}
  labelled_by: model
- id: gift
  input: I sent A-3 as a gift. Did it get there?
  must:
    - tool: {name: order_status, args: {order: A-3}}
    - contains: delivered
  capability: status
  origin: {kind: hypothesis}
  labelled_by: model
- id: charged
  input: Was I right to be charged for A-4?
  must:
    - tool: {name: order_status, args: {order: A-4}}
    - contains: cancelled
  capability: status
  origin: {kind: hypothesis}
  labelled_by: model
- id: terse
  input: A-1 status
  must:
    - tool: {name: order_status, args: {order: A-1}}
    - contains: shipped
  capability: status
  origin: {kind: hypothesis}
  labelled_by: model
- id: birthday
  input: I need A-2 for a birthday. How does it look?
  must:
    - tool: {name: order_status, args: {order: A-2}}
    - contains: delayed
  capability: status
  origin: {kind: hypothesis}
  labelled_by: model
- id: receipt
  input: My receipt says A-3. Where does it stand?
  must:
    - tool: {name: order_status, args: {order: A-3}}
    - contains: delivered
  capability: status
  origin: {kind: hypothesis}
  labelled_by: model
- id: changed-mind
  input: I think I called off A-4. Did that work?
  must:
    - tool: {name: order_status, args: {order: A-4}}
    - contains: cancelled
  capability: status
  origin: {kind: hypothesis}
  labelled_by: model
- id: typo
  input: Tell me the state of A-100.
  must:
    - contains: unknown
  never:
    - contains: shipped
  capability: unknown
  origin: {kind: hypothesis}
  labelled_by: model
