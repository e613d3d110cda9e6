"""examples/python, used as its README says."""

import os
import shutil
import site
import subprocess
import sys
import venv
from pathlib import Path

import pytest

import goldset

EXAMPLE = Path(__file__).resolve().parents[2] / "examples/python"


def call(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


@pytest.mark.skipif(os.name == "nt", reason="knows the paths of a POSIX environment")
def test_an_editable_langgraph_app_is_gated_against_its_last_commit(tmp_path, monkeypatch, model):
    for needed in "editables", "hatchling", "langchain_openai", "langgraph", "pip":
        pytest.importorskip(needed)
    monkeypatch.chdir(shutil.copytree(EXAMPLE, tmp_path / "shop"))
    # The app's environment borrows this one's libraries, so that nothing is downloaded.
    venv.create(".venv", symlinks=True)
    next(Path(".venv/lib").glob("*/site-packages")).joinpath("lent.pth").write_text("\n".join(site.getsitepackages()))
    offline = ["--no-deps", "--no-index", "--no-build-isolation", "--disable-pip-version-check"]
    call(".venv/bin/python", "-m", "pip", "install", *offline, "-e", ".")
    call("git", "init")
    call("git", "add", "-A")
    call("git", "-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "-m", "Add the agent")

    assert "1 passed" in call(sys.executable, "-m", "pytest", "-k", "unknown")
    assert model.calls == 2

    orders = Path("src/shop/orders.py")
    orders.write_text(orders.read_text().replace("get(order,", "get(order.lower(),"))
    decision = goldset.open().gate("bot@HEAD", "bot")
    assert (decision.decision, decision.baseline.rate, decision.candidate.rate) == ("fail", 1, pytest.approx(1 / 9))
    assert decision["economy"].baseline.tokens.input_tokens == 9 * 2 * 10


def test_the_notebook_goes_from_a_data_frame_to_a_ranking_and_a_plot(tmp_path, monkeypatch):
    for needed in "ipykernel", "matplotlib", "pandas":
        pytest.importorskip(needed)
    nbclient, nbformat = pytest.importorskip("nbclient"), pytest.importorskip("nbformat")
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    notebook = nbformat.read(EXAMPLE / "ranking.ipynb", as_version=4)
    nbclient.execute(notebook, cwd=tmp_path, startup_timeout=300)
    ranking, plot, _, table = (cell.get("outputs") for cell in notebook.cells[3:])
    assert "careful@" in ranking[-1].data["text/markdown"].split("is the best of 3")[0]
    assert "image/png" in plot[-1].data
    assert "multiplying" in table[-1].data["text/html"]
