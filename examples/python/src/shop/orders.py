ORDERS = {"A-1": "shipped", "A-2": "delayed", "A-3": "delivered", "A-4": "cancelled"}


def order_status(order: str) -> str:
    """Looks up the status of an order by its number, such as A-1."""
    return ORDERS.get(order, "unknown")
