format: 1
name: help-centre
systems:
  bot: {type: node, function: './bot.js:answer'}
