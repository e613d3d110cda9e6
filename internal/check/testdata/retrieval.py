"""Writes retrieval.jsonl: random rankings, with the scores that trec_eval gives them.

It needs pytrec-eval-terrier. Run it in this folder.
"""

import json
import random
from pathlib import Path

import pytrec_eval

MEASURES = {"recall": "recall_3", "precision": "P_3", "ndcg": "ndcg_cut_3", "mrr": "recip_rank"}


def main() -> None:
    rng = random.Random(1)
    passages = [f"p{i}" for i in range(8)]
    lines = []
    for i in range(80):
        # Few grades, so that many passages tie. Every tenth system retrieves nothing.
        relevant = {p: rng.choice([0, 1, 1, 2, 3]) for p in rng.sample(passages, rng.randint(1, 5))}
        relevant[rng.choice(passages)] = rng.choice([1, 2])
        retrieved = rng.sample(passages, 0 if i % 10 == 0 else rng.randint(1, 6))
        ranking = {p: float(-place) for place, p in enumerate(retrieved)}
        evaluator = pytrec_eval.RelevanceEvaluator({"q": relevant}, set(MEASURES.values()))
        found = evaluator.evaluate({"q": ranking})["q"]
        scores = {name: round(found[measure], 12) for name, measure in MEASURES.items()}
        lines.append(json.dumps({"relevant": relevant, "retrieved": retrieved, "scores": scores}) + "\n")
    Path("retrieval.jsonl").write_text("".join(lines))


main()
