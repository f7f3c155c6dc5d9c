"""A plugin for pytest: with CI=true, a test that skips has failed, unless it is listed here."""

import os
import re

import pytest

# A pattern for the test's id, and the reason that the test must give.
ALLOWED = [
    (r"\[(many_)?coroutines-.*-ppc32\]", "Valgrind lacks the system call swapcontext there"),
    (
        r"\[thread_cancels-.*-ppc32\]",
        "libgcc cannot unwind through the signal frames of Valgrind there",
    ),
    (r"test_instructions_that_vex_lacks_run\[avx512|test_wide_arg", "this CPU lacks AVX-512"),
    (r"test_(decoder|transparency)\.py", "this build has no copying engine"),
    # Only one in root's cache folder, never the distribution's.
    (r"test_(control|servers|server_pools)\.py", "this Valgrind is only root's"),
]


def refuse_skip(report):
    if not report.skipped or os.environ.get("CI") != "true":
        return
    reason = vars(report).pop("wasxfail", None)
    if reason is None:
        reason = report.longrepr[2].removeprefix("Skipped: ")
    if not any(re.search(test, report.nodeid) and reason == why for test, why in ALLOWED):
        report.outcome = "failed"
        report.longrepr = f"skipped in CI, and not listed in tests/system/skips.py: {reason}"


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    refuse_skip((yield).get_result())


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_make_collect_report():
    refuse_skip((yield).get_result())
