format: 1
name: shop
systems:
  bot: {type: python, function: 'shop.bot:answer'}
