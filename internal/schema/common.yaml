# Draft 7 ignores whatever stands beside a $ref, so a described reference is wrapped in allOf.
conditions:
  if: {type: array}
  then: {items: {$ref: '#/definitions/condition'}}
  else: {$ref: '#/definitions/condition'}

condition:
  description: Something that holds of an answer, or does not. Plain text is a judged condition.
  type: [object, string, number, boolean, 'null']
  additionalProperties: false
  if: {type: object}
  then:
    oneOf: [] # each kind of condition, from its table; they also come first under properties
  properties:
    criterion: {description: The line of the header's rubric that this condition serves., type: &text [string, number, boolean, 'null']}
    path: {description: 'Check only this part of a JSON output: a JSONPath such as order.items[0].', type: *text}
    extract: {description: Check only the first group of this regular expression's last match., type: *text}
    exact: {description: Compare text exactly as it is., type: boolean}
    unordered: {description: Lists match in any order., type: boolean}
    tolerance: {description: How far a number may be from the one given., type: number, minimum: 0}
    turn:
      description: Which answers of a conversation to check. Without it, a must checks the last and a never any.
      anyOf: [{enum: [last, first, any, all]}, {type: integer, minimum: 1}]
