"""The tests use this checkout's package, and the binary in GOLDSET_BINARY."""

import json
import os
import sys
from pathlib import Path

import pytest

from loopback import Model

ROOT = Path(__file__).resolve().parents[2]
SOURCES = [str(ROOT / "python"), str(ROOT / "internal/system/host")]
sys.path[:0] = SOURCES
os.environ.update(
    PYTHONPATH=os.pathsep.join(SOURCES),
    PYTHONDONTWRITEBYTECODE="1",
    LANGSMITH_TRACING="false",
    LANGCHAIN_TRACING_V2="false",
    OPENAI_AGENTS_DISABLE_TRACING="1",
    # The tests that start pytest name the plugin, whether or not the package is installed.
    PYTEST_DISABLE_PLUGIN_AUTOLOAD="1",
    PYTEST_PLUGINS="goldset.pytest_plugin",
)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("GOLDSET_NO_SKIP"):
        report.outcome = "failed"
    return report


@pytest.fixture
def golden(tmp_path, monkeypatch):
    """A set whose right answers are its inputs in capitals: twelve dev cases, and ten held out."""
    import goldset

    monkeypatch.chdir(tmp_path)
    (tmp_path / "goldset.yaml").write_text("{format: 1, name: test}")
    for drawer, count in ("dev", 12), ("heldout", 10):
        cases = [
            {
                "id": f"{drawer}{n}",
                "input": f"{drawer} question {n}",
                "must": [{"regex": f"^{drawer.upper()} QUESTION {n}$"}],
                "capability": "odd" if n % 2 else "even",
            }
            for n in range(count)
        ]
        (tmp_path / drawer).mkdir()
        (tmp_path / drawer / "cases.yaml").write_text(json.dumps(cases, indent=1))
    return goldset.open()


@pytest.fixture
def model(monkeypatch):
    with Model() as server:
        monkeypatch.setenv("MODEL", "loopback")
        for provider, path in ("OPENAI", "/v1"), ("ANTHROPIC", ""):
            monkeypatch.setenv(f"{provider}_BASE_URL", server.url + path)
            monkeypatch.setenv(f"{provider}_API_KEY", "not-needed-here")
        yield server
