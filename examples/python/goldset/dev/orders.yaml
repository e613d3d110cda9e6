- id: where
  input: Where is order A-1?
  must:
    - tool: {name: order_status, args: {order: A-1}}
    - contains: shipped
  capability: status
  origin: {kind: hypothesis}
  labelled_by: model
- id: late
  input: My parcel A-2 is late. What happened?
  must:
    - tool: {name: order_status, args: {order: A-2}}
    - contains: delayed
  capability: status
  origin: {kind: hypothesis}
  labelled_by: model
- id: arrived
  input: Has A-3 arrived?
  must:
    - tool: {name: order_status, args: {order: A-3}}
    - contains: delivered
  capability: status
  origin: {kind: hypothesis}
  labelled_by: model
- id: still-coming
  input: Is A-4 still coming?
  must:
    - tool: {name: order_status, args: {order: A-4}}
    - contains: cancelled
  capability: status
  origin: {kind: hypothesis}
  labelled_by: model
- id: left
  input: Did A-1 leave the warehouse?
  must:
    - tool: {name: order_status, args: {order: A-1}}
    - contains: shipped
  capability: status
  origin: {kind: hypothesis}
  labelled_by: model
- id: news
  input: Any news on A-2?
  must:
    - tool: {name: order_status, args: {order: A-2}}
    - contains: delayed
  capability: status
  origin: {kind: hypothesis}
  labelled_by: model
- id: neighbour
  input: I was away. Did my neighbour get A-3?
  must:
    - tool: {name: order_status, args: {order: A-3}}
    - contains: delivered
  capability: status
  origin: {kind: hypothesis}
  labelled_by: model
- id: no-such-order
  input: What about order A-77?
  must:
    - contains: unknown
  never:
    - contains: shipped
  capability: unknown
  origin: {kind: hypothesis}
  labelled_by: model
