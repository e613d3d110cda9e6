import subprocess
import sys
from pathlib import Path


def pytest_on(source, *arguments):
    Path("test_it.py").write_text(source)
    ran = subprocess.run([sys.executable, "-m", "pytest", "-v", *arguments], capture_output=True, text=True)
    return ran.stdout + ran.stderr


BOT = """
print("import", file=open("calls", "a"), flush=True)
def answer(question):
    print(question, file=open("calls", "a"), flush=True)
    return "no idea" if "3" in question else question.upper()
"""


def test_k_pays_only_for_its_cases_and_a_failure_says_why(golden):
    Path("bot.py").write_text(BOT)
    shown = pytest_on("def test_bot(dev_case): dev_case.check('python:bot:answer')", "-k", "odd/dev3 or even/dev4")
    assert "test_bot[even/dev4] PASSED" in shown and "test_bot[odd/dev3] FAILED" in shown
    assert "^DEV QUESTION 3$" in shown and "no idea" in shown
    assert Path("calls").read_text().splitlines() == ["import", "dev question 3", "dev question 4"]
    assert not Path("results").exists()


def test_each_test_has_its_own_function_and_only_dev_cases_that_run(golden):
    Path("dev/more.yaml").write_text(
        "- {id: old, input: a, must: [{equals: b}], capability: odd, status: retired}\n"
        "- {id: unclear, input: c, must: [{equals: d}], capability: odd, status: ambiguous}\n"
    )
    shown = pytest_on("""
import pytest
@pytest.mark.goldset(capability="odd")
def test_loud(dev_case): assert dev_case.check(str.upper) == dev_case.case.input.upper()
@pytest.mark.goldset(".", capability="even")
def test_raises(dev_case): dev_case.check(lambda question: 1 / 0)
""")
    assert "6 failed, 6 passed, 1 xfailed" in shown and "ZeroDivisionError" in shown


def test_what_cannot_run_fails(golden):
    shown = pytest_on("def test_bot(dev_case): dev_case.check('python:lost:answer')", "-k", "dev1")
    assert "3 failed" in shown and "No module named 'lost'" in shown
    shown = pytest_on("import pytest\n@pytest.mark.goldset(tag='typo')\ndef test_bot(dev_case): pass")
    assert "1 error" in shown


def test_the_assertion(golden):
    shown = pytest_on("""
def test_same(golden_set): golden_set.assert_not_worse(str.upper, lambda question: question.upper())
def test_worse(golden_set): golden_set.assert_not_worse(str.upper, str.lower)
""")
    assert "test_same PASSED" in shown and "test_worse FAILED" in shown and "is worse than upper" in shown
