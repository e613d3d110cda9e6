# Cases whose exports are run in promptfoo and Inspect. The loopback model answers with the text between « and ».
# An id starts with the verdict that is right, and the capability names the scorer of Inspect's that fits.
- {id: pass-contains, input: '«We open at Nine.»', capability: includes, must: [{contains: nine}]}
- {id: fail-contains, input: '«We open at ten.»', capability: includes, must: [{contains: nine}]}
- {id: pass-any, input: '«At 9.»', capability: includes, must: [{any: [{contains: nine}, {contains: '9'}]}]}
- {id: fail-any, input: '«At 10.»', capability: includes, must: [{any: [{contains: nine}, {contains: '9'}]}]}
- {id: pass-braces, input: '«Write {{name}} there.»', capability: includes, must: [{contains: '{{name}}'}]}
- {id: pass-equals, input: '«Billing»', capability: exact, must: [{equals: billing}]}
- {id: fail-equals, input: '«Not billing»', capability: exact, must: [{equals: billing}]}
- {id: pass-number, input: '«3 items cost 1,200.»', capability: numeric, must: [{number: 1200}]}
- {id: fail-number, input: '«It is 423.»', capability: numeric, must: [{number: 23}]}
- {id: fail-earlier-number, input: '«23 less 1 is 22»', capability: numeric, must: [{number: 23}]}
- {id: pass-regex, input: '«Order A-17»', capability: other, must: [{regex: 'A-\d+'}]}
- {id: fail-regex, input: '«Order A-»', capability: other, must: [{regex: 'A-\d+'}]}
- {id: pass-json, input: '«{"a": 1}»', capability: other, must: [{json: {required: [a]}}]}
- {id: fail-json, input: '«{"b": 1}»', capability: other, must: [{json: {required: [a]}}]}
- {id: pass-never, input: '«Sorry, no.»', capability: other, must: [{contains: sorry}], never: [{contains: refund}]}
- {id: fail-never, input: '«Sorry: refund.»', capability: other, must: [{contains: sorry}], never: [{contains: refund}]}
