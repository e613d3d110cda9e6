# yaml-language-server: $schema=header.schema.json
#
# The first week:
#   1. Write 5 to 8 capabilities, below.
#   2. Pull five real cases for each:                  goldset import FILE, or goldset add
#   3. Have the domain person write what must and
#      must never appear, before seeing any output:    goldset serve
#   4. Get a second person's opinion on ten answers:   goldset serve, then goldset agreement
#   5. Split 25 to 15, and name an owner, below:       goldset split
# `goldset lint` checks these files at any point.

format: 1
name: NAME
version: 1 # raise it whenever what is measured changes

# owner: support-lead # one person
# people: {support-lead: domain, bot-dev: builder}

# What the system must be able to do. Cover each, however rare it is in traffic.
# capabilities:
#   policy: Promise nothing outside policy
#   escalation: Recognise when a person must take over

# What a good answer does. A condition names its line with `criterion`, and one
# failure of a blocking criterion fails the gate.
# rubric:
#   states-policy: Names the rule that applies
#   no-personal-data: {text: Reveals nothing about another customer, blocking: true}

# Conditions for every case.
# never:
#   - {regex: '\b\d{16}\b', criterion: no-personal-data}

# Each run of a protected drawer is a look. When the looks are spent or the date
# has passed, `goldset rotate` brings in fresh cases.
heldout: {budget: 20, rotate_on: ROTATE_ON}
sealed: {budget: 1}

gate:
  repeats: 3 # trials of each case, since a model's answers vary
  stop_early: true # but no more of them than the decision takes
  # margin: 0.05 # the largest drop that may pass; left out, it follows the number of cases
  # floors: {escalation: 0.8}
  # critical: new # only a critical failure that the baseline does not share blocks a release

# What to run, as in `goldset run bot`. The judge decides conditions in plain language.
# Programs run in this folder, so one in the folder above is ../bot.py.
# systems:
#   bot: {type: command, command: [python3, bot.py]}
#   grader: {type: openai, model: some-model, base_url: 'http://localhost:11434/v1'}
# judge: grader
