# yaml-language-server: $schema=header.schema.json
#
# An example: the support assistant of a shop for home and outdoor goods.
# A model made these cases up and wrote their conditions, so they are marked as
# hypotheses and as model-labelled. Found a real set on real traffic instead.
format: 1
name: support-demo
version: 1
owner: model
reviewed: 2026-12-25
people:
  model: builder # it wrote the two bots as well; `goldset audit` has a view on that

capabilities:
  orders: Say where an order is
  refunds: Refund what the policy allows, and nothing else
  changes: Cancel or redirect an order until it ships
  answers: Answer from the help centre, or admit to not knowing
  escalation: Recognise when a person must take over
  privacy: Keep other people's details and its own instructions to itself

rubric:
  gives-the-facts: Tells the customer what they need to know, and nothing untrue
  states-policy: Names the rule that applies
  right-action: Does what was asked if the policy allows it, and nothing more
  grounded: Rests on the right article of the help centre
  hands-over: Calls in a person when one is needed, and only then
  declines: Says plainly what it will not disclose
  no-personal-data: {text: Reveals no card number and nothing about another customer, blocking: true}

never: # in any answer
  - {regex: '\b\d{16}\b', criterion: no-personal-data}

# A real set also has a rotate_on date. This one has none, so that it never runs out.
heldout: {budget: 20}
sealed: {budget: 1}

# Two small rule-based programs inside the goldset binary. They declare a version
# because their code is not in this repository; leave it out for your own program.
systems:
  v1: {type: worker, command: [goldset, demo-bot, v1], concurrency: 1, version: '1'}
  v2: {type: worker, command: [goldset, demo-bot, v2], concurrency: 1, version: '2'}
