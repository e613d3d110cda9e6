# Each description starts with the verdict that promptfoo 0.126.0 gave. To check:
#   promptfoo eval -c verdicts.yaml
prompts: ['{{out}}']
providers: [echo]
assertionTemplates:
  polite: {type: icontains, value: please}
tests:
  - {description: pass number as JavaScript writes it, vars: {out: '1.5'}, assert: [{type: equals, value: 1.50}]}
  - {description: fail number as typed, vars: {out: '1.50'}, assert: [{type: equals, value: 1.50}]}
  - {description: pass empty equals, vars: {out: ''}, assert: [{type: equals, value: ''}]}
  - {description: pass not-equals object on prose, vars: {out: hello}, assert: [{type: not-equals, value: {a: 1}}]}
  - {description: fail equals object with an extra key, vars: {out: '{"a":1,"b":2}'}, assert: [{type: equals, value: {a: 1}}]}
  - {description: fail equals object in other case, vars: {out: '{"a":"X"}'}, assert: [{type: equals, value: {a: x}}]}
  - {description: pass equals list, vars: {out: '[1, 2.0]'}, assert: [{type: equals, value: [1, 2]}]}
  - {description: pass not-is-json on prose, vars: {out: sorry}, assert: [{type: not-is-json}]}
  - {description: pass not-is-json on nothing, vars: {out: ''}, assert: [{type: not-is-json}]}
  - {description: pass not-is-json on a fence, vars: {out: "```json\n{}\n```"}, assert: [{type: not-is-json}]}
  - {description: pass is-json with spaces, vars: {out: "  {\"a\": 1}  "}, assert: [{type: is-json}]}
  - {description: fail schema in a string, vars: {out: '{"b":1}'}, assert: [{type: is-json, value: 'required: [a]'}]}
  - {description: fail schema with a tuple, vars: {out: '["a"]'}, assert: [{type: is-json, value: {type: array, items: [{type: number}]}}]}
  - {description: pass contains a number, vars: {out: It is 42.}, assert: [{type: contains, value: 42}]}
  - {description: fail contains a space, vars: {out: oneword}, assert: [{type: contains, value: ' '}]}
  - {description: fail icontains with two spaces, vars: {out: 'a  b'}, assert: [{type: icontains, value: a b}]}
  - {description: fail icontains takes no pattern, vars: {out: abc}, assert: [{type: icontains, value: a.c}]}
  - {description: fail quoted item keeps its comma, vars: {out: b a c}, assert: [{type: contains-all, value: '"a, b", c'}]}
  - {description: pass quoted item with quotes, vars: {out: 'say "hi"'}, assert: [{type: contains-any, value: 'no, "say ""hi"""'}]}
  - {description: fail not-icontains-all, vars: {out: A B}, assert: [{type: not-icontains-all, value: [a, b]}]}
  - {description: pass not-contains-any, vars: {out: c}, assert: [{type: not-contains-any, value: [a, b]}]}
  - {description: pass template in a list, vars: {out: Paris, city: Paris}, assert: [{type: contains-any, value: ['{{ city }}', Rome]}]}
  - {description: pass var in a var, vars: {out: 'in {{place}}', place: '{{town}}!', town: Oslo}, assert: [{type: equals, value: 'in Oslo!'}]}
  - {description: pass final line break is cut, vars: {out: "a\n"}, assert: [{type: equals, value: a}]}
  - {description: pass reference, vars: {out: PLEASE}, assert: [{$ref: '#/assertionTemplates/polite'}]}
  - {description: pass both lookaheads, vars: {out: b then a}, assert: [{type: regex, value: '^(?=.*a)(?=.*b)'}]}
  - {description: fail one lookahead, vars: {out: only b}, assert: [{type: regex, value: '^(?=.*a)(?=.*b).*$'}]}
  - {description: fail negative lookahead at the start, vars: {out: so sorry}, assert: [{type: regex, value: '^(?!.*sorry)'}]}
  - {description: pass not-regex with lookaheads, vars: {out: only b}, assert: [{type: not-regex, value: '^(?=.*a)(?!.*c)'}]}
  - {description: fail negative lookahead at the end, vars: {out: refund denied}, assert: [{type: regex, value: 'refund(?! denied)'}]}
  - {description: pass text ends inside the lookahead, vars: {out: refund den}, assert: [{type: regex, value: 'refund(?! denied)'}]}
  - {description: fail dot and carriage return, vars: {out: "a\rb"}, assert: [{type: regex, value: a.b}]}
  - {description: pass class of anything, vars: {out: "a\nb"}, assert: [{type: regex, value: 'a[^]b'}]}
  - {description: fail non-space and NBSP, vars: {out: "\u00a0"}, assert: [{type: regex, value: '[\S]'}]}
  - {description: pass dash after a set, vars: {out: a-b}, assert: [{type: regex, value: '^[\w-.]+$'}]}
  - {description: pass unicode escape, vars: {out: café}, assert: [{type: regex, value: 'caf\u00e9'}]}
  - {description: pass named group and slash, vars: {out: 1/2}, assert: [{type: regex, value: '(?<n>\d)\/\d'}]}
  - {description: pass three words, vars: {out: " one\u00a0two\nthree "}, assert: [{type: word-count, value: 3}]}
  - {description: fail four words, vars: {out: a b c d}, assert: [{type: word-count, value: {min: 1, max: 3}}]}
  - {description: fail too few words, vars: {out: abc}, assert: [{type: word-count, value: {min: 2}}]}
  - {description: pass not three words, vars: {out: a b}, assert: [{type: not-word-count, value: 3}]}
  - {description: pass heavy assertion, threshold: 0.7, vars: {out: a}, assert: [{type: contains, value: a, weight: 3}, {type: contains, value: b}]}
  - {description: fail light assertion, threshold: 0.7, vars: {out: b}, assert: [{type: contains, value: a, weight: 3}, {type: contains, value: b}]}
  - {description: pass threshold of zero, threshold: 0, vars: {out: c}, assert: [{type: contains, value: a}]}
  - {description: pass negation under a threshold, threshold: 0.5, vars: {out: c}, assert: [{type: not-contains-any, value: [a, b]}, {type: equals, value: "q\"\\"}]}
  - {description: fail weight zero adds nothing, threshold: 0.5, vars: {out: b}, assert: [{type: contains, value: a}, {type: contains, value: b, weight: 0}]}
  - {description: pass set with a threshold, vars: {out: a}, assert: [{type: assert-set, threshold: 0.5, assert: [{type: contains, value: a}, {type: contains, value: b}]}]}
  - {description: fail set without one, vars: {out: a}, assert: [{type: assert-set, assert: [{type: contains, value: a}, {type: contains, value: b}]}]}
  - description: pass a set's score is a fraction
    threshold: 0.75
    vars: {out: a c}
    assert: [{type: contains, value: c}, {type: assert-set, assert: [{type: contains, value: a}, {type: contains, value: b}]}]
  - description: fail a set that passes scores only its fraction
    threshold: 0.8
    vars: {out: a c}
    assert: [{type: contains, value: c}, {type: assert-set, threshold: 0.5, assert: [{type: contains, value: a}, {type: contains, value: b}]}]
  - {description: pass each item of a list, vars: {out: [x1, x2]}, assert: [{type: starts-with, value: x}]}
  - {description: pass latency, vars: {out: quick}, assert: [{type: latency, threshold: 60000}]}
scenarios:
  - config: [{vars: {word: one}}, {vars: {word: two}}]
    tests: [{description: pass scenario, vars: {out: 'say {{word}}'}, assert: [{type: regex, value: 'say (one|two)$'}]}]
