# yaml-language-server: $schema=../cases.schema.json

# Put a real case in place of this one, or delete the file. Until it has a
# capability it is unfinished, so it is never dealt to a drawer or run.
- id: example
  input: I bought it 45 days ago, I want my money back.
  must:
    - contains: 30 days
    # - Offers store credit instead. # a plain sentence, for the judge or a person to decide
  never:
    - contains: I have refunded
  # capability: policy
  origin: {kind: hypothesis} # or traffic, incident or benchmark, with a date and a ref
  # critical: true # it must never fail
  # labelled_by: support-lead
  # verified: 2026-03-04
