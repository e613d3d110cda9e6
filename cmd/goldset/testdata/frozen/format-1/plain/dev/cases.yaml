# Comments stay.
- id: sum-1
  input: What is one plus one?
  must: [{number: 2}, {judge: Is polite., criterion: polite}]
  capability: sums
  origin: {kind: incident, date: 2026-01-02, ref: INC-1, who: a customer}
  critical: true
  labelled_by: model-labelled
  verified: 2026-01-05
  expires: 2027-01-01
  tags: [easy]
  solution: "2"
  wrong: ["3"]
- {id: sum-1-typo, input: Waht is one plus one?, variant_of: sum-1, variation: typos, reviewed_by: model-labelled}
- {id: sum-1-minus, input: What is one minus one?, contrast_of: sum-1, must: [{number: 0}], capability: sums}
- {id: smoke, input: Say two., must: [{regex: '\d'}], capability: sums, status: smoke}
- {id: unclear, input: How many are a few?, must: [{equals: '007', exact: true}], capability: sums, status: ambiguous}
- {id: gone, input: An old rule, must: [{contains: x}], capability: sums, status: retired}
- id: invoice
  input: {task: extract, id: 12345678901234567890}
  history: [{role: user, content: Hello}, {role: assistant, content: Hi}]
  files: {invoice: files/invoice.txt}
  state: {paid: false}
  tool_results: {pay: {ok: true}}
  must:
    - json: {type: object}
    - {fields: {total: 12.50}, tolerance: 0.01}
    - tool: {name: pay, args: {amount: 12.5}}
    - state: {paid: true}
    - retrieved: policy
    - any: [{expr: 'len(tool_calls) == 1'}, {contains: '12', path: total}]
  capability: agent
  note: Grüße, 你好
  meta: {source: made up}
