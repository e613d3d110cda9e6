"""Ctrl-C and kill leave a run that can be resumed, and no process."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import goldset

pytestmark = pytest.mark.skipif(os.name == "nt", reason="sends signals")
SUFFIX = ""


def interrupting(asked, at):
    def answer(question):
        asked.append(question)
        if len(asked) == at:
            signal.raise_signal(signal.SIGINT)
        return question.upper() + SUFFIX

    return answer


def test_a_stopped_run_is_resumed_without_paying_twice(golden, monkeypatch):
    asked = []
    with pytest.raises(KeyboardInterrupt, match="resume"):
        golden.run(interrupting(asked, at=6))
    with pytest.raises(ChildProcessError):
        os.waitpid(-1, os.WNOHANG)
    with monkeypatch.context() as edit, pytest.raises(goldset.Refused, match="answer has changed"):
        edit.setitem(globals(), "SUFFIX", "!")
        golden.resume()
    run = golden.resume()
    assert (run.complete, run.trials["pass"], len(asked)) == (True, 12, 13)


def test_a_stopped_gate_is_resumed_on_the_same_look(golden):
    with pytest.raises(goldset.Interrupted):
        golden.gate(str.upper, interrupting([], at=4))
    decision = golden.resume()
    assert (decision.complete, decision["looks"].used) == (True, 1)


def test_a_stopped_ranking_is_resumed(golden):
    with pytest.raises(goldset.Interrupted):
        golden.rank(str.lower, interrupting([], at=4))
    assert [row.headline.rate for row in golden.resume().rows] == [1, 0]


def eventually(happened):
    deadline = time.monotonic() + 60
    while not happened():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout.strip()
    return state != "" and not state.startswith("Z")


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_no_process_outlives_python(golden, stop):
    Path("bot.py").write_text(
        "import os, time\n"
        "def answer(question):\n"
        "    if '5' in question and not os.path.exists('pids'):\n"
        "        print(os.getpid(), os.getppid(), file=open('pids', 'w'), flush=True)\n"
        "        time.sleep(600)\n"
        "    return question.upper()\n"
    )
    code = "import goldset; goldset.open().run('python:bot:answer', name='first', concurrency=1)"
    python = subprocess.Popen([sys.executable, "-c", code], stderr=subprocess.DEVNULL)
    pids = Path("pids")
    eventually(lambda: pids.exists() and pids.read_text().endswith("\n"))
    python.send_signal(stop)
    python.wait()
    eventually(lambda: not any(map(is_running, pids.read_text().split())))
    assert golden.run("python:bot:answer", resume="first").trials["pass"] == 12
