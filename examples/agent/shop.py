"""An MCP server over the trial's database. It enforces no policy: that is the agent's job."""

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from world import connect

server = MCPServer("shop")


@server.tool()
def find_order(order: str) -> dict[str, str | int]:
    """Look up an order by its number."""
    row = connect().execute("SELECT * FROM orders WHERE id = ?", [order]).fetchone()
    if row is None:
        raise ToolError(f"there is no order {order}")
    return dict(row)


@server.tool()
def refund_order(order: str) -> str:
    """Refund an order in full."""
    with connect() as db:
        if db.execute("UPDATE orders SET status = 'refunded' WHERE id = ?", [order]).rowcount == 0:
            raise ToolError(f"there is no order {order}")
    return "refunded"


server.run()
