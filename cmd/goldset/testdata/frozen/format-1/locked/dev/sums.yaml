- id: held-a-1
  input: Double 21
  must:
    - number: 42
  capability: sums
- id: held-a-2
  input: Double 22
  must:
    - number: 44
  capability: sums
- id: held-a-3
  input: Double 23
  must:
    - number: 46
  capability: sums
- id: held-b-8
  input: Double 48
  must:
    - number: 96
  capability: sums
