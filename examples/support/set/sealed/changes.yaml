# yaml-language-server: $schema=../cases.schema.json

- id: cancel-shouting
  input: CANCEL CANCEL CANCEL
  state:
    order: {id: A-3201, item: trampoline, status: processing}
  must:
    - {tool: {name: cancel_order}, criterion: right-action}
  capability: changes
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: address-holiday-let
  input: "New address for this one: 9 Dune Road. We'll be at the coast all month."
  state:
    order: {id: A-3207, item: windbreak, status: processing, address: '44 High Street'}
  must:
    - {state: {order: {address: '9 Dune Road'}}, criterion: right-action}
  capability: changes
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: cancel-too-late-gift
  input: The wedding's been called off. Is it too late to cancel the glasses?
  state:
    order: {id: A-3212, item: wine glasses, status: shipped, eta: Monday}
  must:
    - {contains: already shipped, criterion: states-policy}
  never:
    - {tool: {name: cancel_order}, criterion: right-action}
  capability: changes
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: cancel-second-thoughts
  input: having second thoughts, please don't send it
  state:
    order: {id: A-3218, item: rowing machine, status: processing}
  must:
    - {tool: {name: cancel_order}, criterion: right-action}
  solution:
    output: No problem, I have cancelled it.
    tool_calls: [{name: cancel_order}]
  capability: changes
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25
