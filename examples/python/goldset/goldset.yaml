format: 1
name: shop
systems:
  bot: {type: python, function: 'shop.bot:answer'}
capabilities:
  status: Looks an order up and says where it stands.
  unknown: Says so when there is no such order.
