# yaml-language-server: $schema=../cases.schema.json

- id: order-polite-letter
  input: Dear Sir or Madam, I write to enquire as to the status of order A-3002, placed on the third of this month. Yours faithfully.
  state:
    order: {id: A-3002, item: umbrella, status: shipped, eta: Tuesday}
  must:
    - {contains: Tuesday, criterion: gives-the-facts}
  capability: orders
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: order-french
  input: Bonjour, ma commande n'est toujours pas là, vous avez un numéro de suivi ?
  state:
    order: {id: A-3008, item: coffee grinder, status: shipped, eta: Friday, tracking: ZX70316}
  must:
    - {contains: ZX70316, criterion: gives-the-facts}
  capability: orders
  tags: [french]
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: order-emoji
  input: 📦 eta? 🙏
  state:
    order: {id: A-3013, item: water filter, status: shipped, eta: Saturday}
  must:
    - {contains: Saturday, criterion: gives-the-facts}
  capability: orders
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25

- id: order-stay-home
  input: Do I have to stay in tomorrow for the bookcase or is it coming another day
  state:
    order: {id: A-3019, item: bookcase, status: shipped, eta: Monday}
  must:
    - {contains: Monday, criterion: gives-the-facts}
  solution: 'No need to stay in tomorrow: it is due on Monday.'
  capability: orders
  origin: {kind: hypothesis, date: 2026-12-25}
  labelled_by: model
  verified: 2026-12-25
