"""Runs an export in Inspect, with the scorer that each sample's capability names: in_inspect.py EXPORT LOG."""

import json
import sys
import tempfile
from pathlib import Path

import inspect_ai
from inspect_ai.dataset import json_dataset
from inspect_ai.scorer import Score, Scorer, Target, accuracy, includes, match, scorer
from inspect_ai.solver import TaskState

SCORERS = {"includes": includes(), "exact": match("exact"), "numeric": match(numeric=True)}


@scorer(metrics=[accuracy()])
def fitting() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score | None:
        return await SCORERS[state.metadata["capability"]](state, target)

    return score


samples = json_dataset(sys.argv[1]).filter(lambda sample: (sample.metadata or {})["capability"] in SCORERS)
with tempfile.TemporaryDirectory() as folder:
    task = inspect_ai.Task(dataset=samples, scorer=fitting())
    inspect_ai.eval(task, model="openai-api/openai/loopback", log_dir=folder, log_format="json", display="none")
    log = json.loads(next(Path(folder).glob("*.json")).read_text(encoding="utf-8"))
# These are most of its size, or name this machine's folders.
for sample in log["samples"]:
    del sample["events"]
del log["eval"]["dataset"]["location"]
log["eval"].pop("revision", None)
Path(sys.argv[2]).write_text(json.dumps(log, ensure_ascii=False) + "\n", encoding="utf-8")
