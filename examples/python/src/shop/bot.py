"""A LangGraph agent that answers questions about orders."""

import os

from langchain_core.messages import HumanMessage, SystemMessage
from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition

from shop.orders import order_status

PROMPT = "You help a shop's customers. Look an order up before you answer, and give its status in the tool's own word."
model = ChatOpenAI(model=os.environ["MODEL"]).bind_tools([order_status])


async def assistant(state: MessagesState) -> MessagesState:
    return {"messages": [await model.ainvoke([SystemMessage(PROMPT), *state["messages"]])]}


builder = StateGraph(MessagesState)
builder.add_node(assistant)
builder.add_node("tools", ToolNode([order_status]))
builder.add_edge(START, "assistant")
builder.add_conditional_edges("assistant", tools_condition)
builder.add_edge("tools", "assistant")
graph = builder.compile()


async def answer(question: str) -> object:
    """All that goldset needs. It finds the answer, the tool calls and the usage in the graph's state."""
    return await graph.ainvoke({"messages": [HumanMessage(question)]})
