"""Each test runs in a directory of its own, which pytest keeps for a look after a failure."""

import os
import random
import shutil
import signal
import subprocess
import tempfile
import threading
from pathlib import Path

import pytest

from seeds import SEED

pytest.register_assert_rewrite("harness", "live", "facts", "portable")
pytest_plugins = ["pages", "sampling", "skips"]

# For a whole test. One that is asked for more rounds than usual may take any time.
IS_THOROUGH = any(name in os.environ for name in ("SEEDS", "KILLS", "COMMANDS", "ALLOCATIONS"))
TEST_DEADLINE_S = float(os.environ.get("TEST_DEADLINE_S", 0 if IS_THOROUGH else 600))
CLEANUP_DEADLINE_S = 30

# A run in the background or under nohup ignores these, and the tests' programs would inherit that.
for number in (signal.SIGINT, signal.SIGQUIT, signal.SIGHUP):
    if signal.getsignal(number) == signal.SIG_IGN:
        signal.signal(number, signal.SIG_DFL)


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """For the builds that runs keep. No test asks a server that it has not started."""
    # Other CPUs' systems and Python 3.12 stay where they were installed.
    users = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    os.environ.setdefault("INSTALLED_CACHE", f"{users}/livegrind")
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))
    for name in [name for name in os.environ if name.startswith(("DEBUGINFOD_", "LIVEGRIND_KEEP"))]:
        del os.environ[name]


@pytest.fixture(autouse=True)
def deadline():
    """A fault that leaves a test waiting, as on a pipe, fails it with the place of the wait."""

    def expire(*_):
        pytest.fail(f"the test has taken over {TEST_DEADLINE_S:g} s; TEST_DEADLINE_S sets that")

    # execnet before 2.1 now and then gives a worker's tests another thread, which gets no signals.
    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGALRM, expire)
        signal.setitimer(signal.ITIMER_REAL, TEST_DEADLINE_S, CLEANUP_DEADLINE_S)
    yield
    signal.setitimer(signal.ITIMER_REAL, 0)


@pytest.fixture(autouse=True)
def own_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))


@pytest.fixture(autouse=True)
def own_random_numbers(request):
    """They follow from SEED and the test's name, whichever other tests run."""
    random.seed(f"{SEED} {request.node.name}")


def pytest_terminal_summary(terminalreporter):
    terminalreporter.line(f"The random tests ran with SEED={SEED}")


@pytest.fixture
def spawn():
    """subprocess.Popen, for processes that end with the test."""
    children = []

    def start(command, **options):
        children.append(subprocess.Popen([str(word) for word in command], **options))
        return children[-1]

    yield start
    for child in children:
        child.kill()
        child.wait()


@pytest.fixture
def public(monkeypatch):
    """A copy of livegrind that every user can run, in a current directory that all can write."""
    with tempfile.TemporaryDirectory(dir="/tmp") as directory:
        os.chmod(directory, 0o1777)
        for part in "bin", "libexec":
            built = Path(os.environ["LIVEGRIND"]).parents[1] / part
            shutil.copytree(built, Path(directory, part), symlinks=True)
        monkeypatch.chdir(directory)
        monkeypatch.setenv("TMPDIR", directory)
        yield Path(directory, "bin", "livegrind")


@pytest.fixture(scope="session")
def browser():
    from browser import Chromium

    started = Chromium()
    yield started
    started.quit()


@pytest.fixture(scope="session")
def firefox():
    from browser import Firefox

    started = Firefox()
    yield started
    started.quit()
