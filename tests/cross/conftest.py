from functools import cache

import pytest

from harness import ROOT, succeed


@cache
def set_up(cpu):
    succeed(ROOT / "tests" / "cross" / "setup", cpu, timeout=None)


@pytest.fixture(autouse=True)
def ready_target(request, monkeypatch):
    """Each test here has a `target`."""
    set_up(request.node.callspec.params["target"].cpu)
    monkeypatch.setenv("LIVEGRIND_CROSS_IS_READY", "yes")
