"""A test set and a set of conversations, in each form that Ragas saves."""

from ragas.dataset_schema import EvaluationDataset, MultiTurnSample, SingleTurnSample
from ragas.messages import AIMessage, HumanMessage, ToolCall, ToolMessage
from ragas.testset import Testset, TestsetSample

import shop

samples = [
    SingleTurnSample(
        user_input="When does the café open?",
        reference=shop.PROSE,
        reference_contexts=["Doors open at nine.", 'It\'s "ten"\non Saturdays.'],
        reference_context_ids=["hours-1", 7],
        response="RECORDED",
        retrieved_contexts=["RECORDED"],
        rubrics={"score1_description": "Wrong hours", "score5_description": "Both times are right"},
    ),
    SingleTurnSample(user_input="How many days do I have?", reference="30", reference_contexts=["Within 30 days."]),
]
testset = Testset([TestsetSample(eval_sample=sample, synthesizer_name="single_hop") for sample in samples])
testset.to_csv("ragas-testset.csv")
testset.to_jsonl("ragas-testset.jsonl")
testset.to_pandas().to_csv("ragas-testset.frame.csv")
testset.to_pandas().to_json("ragas-testset.frame.json")

calls = [ToolCall(name="find_order", args={"order": "A-1"}), ToolCall(name="refund", args={"all": True})]
conversation = MultiTurnSample(
    user_input=[
        HumanMessage(content="Refund A-1."),
        AIMessage(content="RECORDED", tool_calls=calls[:1]),
        ToolMessage(content="RECORDED"),
        AIMessage(content="RECORDED"),
        HumanMessage(content="Yes, all of it."),
        AIMessage(content="RECORDED"),
    ],
    reference="The order is refunded in full.",
    reference_tool_calls=calls,
    reference_topics=["orders", "refunds"],
)
EvaluationDataset([conversation]).to_csv("ragas-conversations.csv")
EvaluationDataset([conversation]).to_jsonl("ragas-conversations.jsonl")
