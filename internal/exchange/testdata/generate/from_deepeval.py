"""Goldens of one turn and of several, in each form that DeepEval saves."""

from deepeval.dataset import ConversationalGolden, EvaluationDataset, Expectations, Golden, Persona
from deepeval.test_case import ToolCall, Turn

import shop

goldens = [
    Golden(
        input="When does the café open?", expected_output=shop.PROSE, context=["Doors open at nine.", "Closed: Sun"]
    ),
    Golden(
        input="Refund A-1 and A-2.",
        actual_output="RECORDED",
        expected_tools=[ToolCall(name="refund", input_parameters={"order": order}) for order in ("A-1", "A-2")],
    ),
    Golden(input="Look twice.", expected_tools=[ToolCall(name="search"), ToolCall(name="search")]),
    Golden(input="I am furious.", expectations=Expectations(must=["Apologises"], must_not=["Blames the customer"])),
]
conversations = [
    ConversationalGolden(
        scenario="Wants a refund for a broken heater.",
        expected_outcome="The customer is told how to return it.",
        persona=Persona(characteristics="Brief and impatient."),
        turns=[Turn(role="user", content="My heater is broken.")],
    ),
    ConversationalGolden(scenario="Wants to know the opening hours.", expected_outcome="The hours are given."),
]
for name, items in {"deepeval-goldens": goldens, "deepeval-conversations": conversations}.items():
    for file_type in ("json", "jsonl", "csv"):
        EvaluationDataset(goldens=items).save_as(file_type, ".", name)
