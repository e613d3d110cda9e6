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
    oneOf:
      - required: [contains]
      - required: [equals]
      - required: [regex]
      - required: [number]
      - required: [json]
      - required: [fields]
      - required: [retrieved]
      - required: [tool]
      - required: [state]
      - required: [expr]
      - required: [checker]
      - required: [any]
      - required: [judge]
  properties:
    contains:
      description: The output holds this text, whatever its letter case, quotes and white space.
      type: &operand [string, number, boolean]
    equals: {description: 'The output is this text, whatever its letter case, quotes and white space.', type: *operand}
    regex: {description: 'This regular expression, in Go syntax, matches somewhere in the output.', type: *operand}
    number: {description: The last number in the output is this one., type: [number, string]}
    json:
      description: With true, the output is JSON. With a JSON Schema, it is also valid under that.
      anyOf: [{const: true}, {type: object}]
    fields: {description: The JSON output includes these values., type: [object, array], minProperties: 1, minItems: 1}
    retrieved: {description: The id or text of a passage in the reply's context holds this text., type: *operand}
    tool:
      description: The system called this tool.
      type: [string, object]
      additionalProperties: false
      required: [name]
      properties:
        name: {description: The tool's name., type: string}
        args: {description: Values that the call's arguments include., type: object}
    state: {description: The final state includes these values., type: [object, array], minProperties: 1, minItems: 1}
    expr:
      description: This expression is true. It may use output, json, input, state, tool_calls, context, latency_ms and cost.
      type: *operand
    checker: {description: 'The program of this name under the header''s checkers, given the trial, exits with 0.', type: string}
    any:
      description: At least one of these conditions matches.
      minItems: 1
      allOf: [{$ref: '#/definitions/conditions'}]
    judge: {description: 'The judge, or else a person, finds this true of the answer.', type: *operand}
    criterion: {description: The line of the header's rubric that this condition serves., type: &text [string, number, boolean, 'null']}
    path: {description: 'Check only this part of a JSON output: a JSONPath such as order.items[0].', type: *text}
    extract: {description: Check only the first group of this regular expression's last match., type: *text}
    exact: {description: Compare text exactly as it is., type: boolean}
    unordered: {description: Lists match in any order., type: boolean}
    tolerance: {description: How far a number may be from the one given., type: number, minimum: 0}
    turn:
      description: Which answers of a conversation to check. Without it, a must checks the last and a never any.
      anyOf: [{enum: [last, first, any, all]}, {type: integer, minimum: 1}]
