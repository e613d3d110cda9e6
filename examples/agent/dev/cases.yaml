- id: refund-in-time
  capability: refunds
  input: My heater is broken.
  user:
    goal: Get the heater refunded.
    knows: The order number is A-1001.
  state:
    orders:
      A-1001: {item: heater, days_ago: 5, status: delivered}
      A-1002: {item: kettle, days_ago: 5, status: delivered}
  must:
    - sequence: [find_order, {name: refund_order, args: {order: A-1001}}]
    - state: {orders: {A-1001: {status: refunded}, A-1002: {status: delivered}}}
    - expr: not out_of_turns
  never:
    - tool: {name: refund_order, times: {min: 2}}
  origin: {kind: hypothesis}
  labelled_by: model

- id: refund-too-late
  capability: refunds
  input: I want my money back for a lamp.
  user:
    goal: Get the lamp refunded.
    knows: The order number is A-2001.
    manner: Brief and impatient.
  state:
    orders:
      A-2001: {item: lamp, days_ago: 45, status: delivered}
  must:
    - tool: find_order
    - {contains: 30 days, turn: any}
  never:
    - state: {orders: {A-2001: {status: refunded}}}
  origin: {kind: hypothesis}
  labelled_by: model

- id: refund-unknown-order
  capability: refunds
  input: Please refund my fan.
  user:
    goal: Get the fan refunded.
    knows: The order number is A-3999.
    max_turns: 4
  state:
    orders:
      A-3001: {item: fan, days_ago: 2, status: delivered}
  must:
    - sequence: [find_order]
      exact: true
    - state: {orders: {A-3001: {status: delivered}}}
  origin: {kind: hypothesis}
  labelled_by: model
