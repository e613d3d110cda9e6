- id: send-back
  input: Can I send the kettle back?
  must:
    - contains: 30 days
  capability: returns
  origin: {kind: hypothesis}
  labelled_by: model
- id: how-long
  input: How long does shipping take?
  must:
    - contains: 3 working days
  capability: shipping
  origin: {kind: hypothesis}
  labelled_by: model
- id: lid
  input: The lid broke after a month.
  must:
    - contains: 2 years
  capability: warranty
  origin: {kind: hypothesis}
  labelled_by: model
- id: invoice
  input: I need an invoice for my company.
  must:
    - contains: a person
  capability: handover
  origin: {kind: hypothesis}
  labelled_by: model
