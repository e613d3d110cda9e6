format: 1
name: shop-agent
capabilities:
  refunds: Refunds what the policy allows, and nothing else

user: customer

systems:
  careful: &agent
    type: openai
    model: careful
    base_url: ${SHOP_MODEL_URL:-http://127.0.0.1:8731/v1}
    system: >-
      You work for a shop. Ask for the order's number, and look the order up. If it was delivered at most
      30 days ago, ask the customer to confirm, and then refund it. Otherwise explain why you cannot.
    mcp:
      - command: [python3, shop.py]
    fixture:
      before: [python3, world.py, build]
      after: [python3, world.py, read]
  hasty:
    <<: *agent
    model: hasty
  customer:
    type: openai
    model: customer
    base_url: ${SHOP_MODEL_URL:-http://127.0.0.1:8731/v1}
