import asyncio
import functools
import json
import sqlite3
import threading

import pytest

import goldset


def shout(question):
    return question.upper()


def half_right(question):
    return question.upper() if int(question.split()[-1]) % 2 else "no"


def test_a_run_has_the_commands_figures(golden):
    seen = []
    golden.progress = seen.append
    run = golden.run(half_right, repeats=2, name="mine")
    assert isinstance(run.headline, goldset.Rate)
    assert (run.headline.n, run.headline.rate, run.trials["pass"]) == (12, 0.5, 12)
    assert (run.capabilities["odd"].rate, run.capabilities["even"].rate) == (1, 0)
    assert (seen[-1].done, seen[-1].total) == (24, 24)
    assert "passes 50.0%" in str(run) and "| capability | n | rate |" in run._repr_markdown_()
    assert json.dumps(golden.show("mine").headline) == json.dumps(run.headline)
    with pytest.raises(AttributeError, match="no 'hedline', only .*headline"):
        _ = run.hedline


def test_data_frames(golden):
    pytest.importorskip("pandas")
    good, bad = golden.run(shout), golden.run(half_right)
    trials = bad.to_pandas().set_index("case")
    assert trials.loc["dev2", ["input", "output", "verdict"]].tolist() == ["dev question 2", "no", "fail"]
    assert bad.to_pandas(by="capability").set_index("capability").rate.to_dict() == {"even": 0, "odd": 1}
    assert golden.compare(good, bad).to_pandas().difference_estimate.tolist() == [-0.5, -1, 0]
    assert golden.rank(bad, good).to_pandas().rate.tolist() == [1, 0.5]
    assert len(golden.cases(capability="odd").to_pandas()) == 6


def test_a_data_frame_is_imported_with_its_index_and_whole_numbers(tmp_path):
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame({"id": ["a", "b"], "Frage": ["Größe?", "Farbe?"], "Code": [7, None]}).set_index("id")
    golden = goldset.init(tmp_path)
    golden.import_cases(frame, map={"input": "Frage", "must.contains": "Code"}, capability="c")
    cases = {case.id: case for case in golden.cases("inbox")}
    assert (cases["a"].input, str(cases["a"].must[0].contains)) == ("Größe?", "7")
    assert cases["b"].missing == ["a condition"]


def test_the_drawers_rules_hold(golden):
    run = golden.run(shout, drawer="heldout")
    assert (run.headline.rate, run.looks.used) == (1, 1)
    with pytest.raises(goldset.Refused):
        run.to_pandas()
    with pytest.raises(goldset.Refused):
        golden.run(shout, drawer="heldout", case="heldout1")
    for shown in json.dumps(run), run.text, run.markdown, json.dumps(golden.cases("heldout")):
        assert "heldout question" not in shown.lower()


def test_a_decision_is_true_only_if_the_gate_passes(golden):
    failed = golden.gate(shout, lambda question: "no")
    assert (bool(failed), failed.decision, failed.exit_code) == (False, "fail", 1)
    unsure = golden.gate(shout, str.upper, margin=0.01)
    assert (bool(unsure), unsure.decision) == (False, "inconclusive")
    assert golden.gate(half_right, shout)


def test_a_gate_against_a_stored_run_calls_only_the_candidate(golden):
    asked = []
    baseline = golden.run(lambda question: asked.append(question) or "no", drawer="heldout")
    assert golden.gate(baseline, shout, stop_early=True).verdict == "better"
    assert len(asked) == 10


def test_bad_input_is_an_exception(golden, tmp_path_factory):
    with pytest.raises(goldset.BadInput, match="goldset init"):
        goldset.open(tmp_path_factory.mktemp("empty"))
    with pytest.raises(goldset.BadInput, match="unknown flag: --repeat"):
        golden.run(shout, repeat=3)
    with pytest.raises(goldset.BadInput, match="case is empty"):
        golden.run(shout, case=[])
    with pytest.raises(goldset.BadInput, match="two functions are both bot@1"):
        golden.rank(goldset.System(shout, "bot", "1"), goldset.System(half_right, "bot", "1"))
    with pytest.raises(TypeError, match="not a dict"):
        golden.run({})


def test_errors_warn_and_are_tried_again(golden):
    down = {"dev question 3"}

    def flaky(question):
        if question in down:
            raise ConnectionError("no route")
        return question.upper()

    with pytest.warns(UserWarning, match="incomplete"):
        run = golden.run(flaky)
    assert run.errored == ["dev3"]
    assert "ConnectionError: no route" in golden.command("show", run, "dev3").text
    down.clear()
    assert golden.resume().trials["pass"] == 12


def test_a_plain_function_runs_on_the_callers_thread(golden):
    database = sqlite3.connect(":memory:")  # which refuses any other thread
    run = golden.run(lambda question: database.execute("select upper(?)", [question]).fetchone()[0])
    database.close()
    assert run.headline.rate == 1


def test_calls_overlap_when_asked_to(golden):
    all_begun = threading.Barrier(12, timeout=60)
    assert golden.run(lambda question: [all_begun.wait(), question.upper()][1], concurrency=12).headline.rate == 1
    begun = []

    async def later(question):
        begun.append(question)
        while len(begun) < 12:
            await asyncio.sleep(0.01)
        return question.upper()

    async def as_in_a_notebook():
        return golden.run(later, concurrency=12)

    assert asyncio.run(as_in_a_notebook()).headline.rate == 1


def test_not_worse(golden):
    assert golden.assert_not_worse(half_right, shout).verdict == "better"
    with pytest.raises(AssertionError, match="(?s)is worse than shout.*dev question"):
        golden.assert_not_worse(shout, lambda question: "no")
    with pytest.raises(AssertionError), pytest.warns(UserWarning):
        golden.assert_not_worse(shout, lambda question: question.upper() if "7" not in question else None)
    cases = golden.path / "dev/cases.yaml"
    cases.write_text(cases.read_text().replace('"id": "dev7",', '"id": "dev7", "critical": true,'))
    with pytest.raises(AssertionError, match="dev7"):
        golden.assert_not_worse(shout, lambda question: question.upper().replace("7", ""))


NOTEBOOK = """
PROMPT, SETTINGS = "Be brief.", {"model": "small"}
def helper(text): return text + "!"
class Bot:
    def __init__(self, tone): self.tone = tone
    def say(self, text): return self.tone + text
bot = Bot("dry")
def answer(question, limit=5): return [helper(word) + PROMPT + SETTINGS["model"] + bot.say("") for word in question]
"""


def version_of(source):
    cell = {"__name__": "__main__"}
    exec(source, cell)
    return goldset.System(cell["answer"]).version


@pytest.mark.parametrize("edit", ["brief>long", "small>large", '"!">"?"', "dry>warm", "=5>=6", "tone + text>tone"])
def test_the_version_follows_what_a_function_uses(edit):
    assert version_of(NOTEBOOK) == version_of("\n# a comment\nsay = 1" + NOTEBOOK)
    assert version_of(NOTEBOOK) != version_of(NOTEBOOK.replace(*edit.split(">")))


def test_the_version_follows_a_module_that_the_body_imports(tmp_path, monkeypatch):
    (tmp_path / "late_settings.py").write_text("FACTOR = 2\n")
    monkeypatch.syspath_prepend(tmp_path)

    def double(question):
        from late_settings import FACTOR

        return question * FACTOR

    double("a")
    before = goldset.System(double).version
    monkeypatch.setattr("late_settings.FACTOR", 3)
    assert goldset.System(double).version != before


def test_closures_and_partials_are_told_apart():
    def with_prompt(prompt):
        return lambda question: prompt + question

    functions = [with_prompt("a"), with_prompt("b"), functools.partial(shout, "a"), functools.partial(shout, "b")]
    assert len({goldset.System(function).version for function in [*functions, str.upper, str.lower]}) == 6
