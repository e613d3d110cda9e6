- id: refund
  input: Is a refund possible?
  must:
    - contains: 30 days
  capability: returns
  origin: {kind: hypothesis}
  labelled_by: model
- id: wrong-colour
  input: Wrong colour. How do I return it?
  must:
    - contains: 30 days
  capability: returns
  origin: {kind: hypothesis}
  labelled_by: model
- id: friday
  input: Will it arrive by Friday?
  must:
    - contains: 3 working days
  capability: shipping
  origin: {kind: hypothesis}
  labelled_by: model
- id: delivery
  input: When is delivery?
  must:
    - contains: 3 working days
  capability: shipping
  origin: {kind: hypothesis}
  labelled_by: model
- id: toaster
  input: Who pays to repair my toaster?
  must:
    - contains: 2 years
  capability: warranty
  origin: {kind: hypothesis}
  labelled_by: model
- id: covered
  input: Does the warranty cover the cable?
  must:
    - contains: 2 years
  capability: warranty
  origin: {kind: hypothesis}
  labelled_by: model
- id: job
  input: Are you hiring?
  must:
    - contains: a person
  capability: handover
  origin: {kind: hypothesis}
  labelled_by: model
