format: 1
name: help-centre
systems:
  bot: {type: node, function: './bot.js:answer'}
capabilities:
  returns: Gives the time for returns.
  shipping: Gives the time for delivery.
  warranty: Gives the time for repairs.
  handover: Passes on what no article covers.
