"""The checks that the other tests rely on can fail."""

import re
import shutil
import struct
import sys
import zlib
from collections import Counter
from pathlib import Path

import pytest

from facts import SETTINGS, check_fact, lines_of
from harness import PROGRAMS, ROOT, Profile, build, call, profile
from records import COSTS, number_at, parts_in, records_in
from targets import FOREIGN

SOURCE = "dependences.c"


def with_one_more_instruction(data):
    data = bytearray(data)
    at = next(start for kind, start, end in records_in(data) if kind == COSTS and end > start)
    segment, end = next(bounds for bounds in parts_in(data) if at in range(*bounds))
    for _ in ("node", "lane"):
        _, at = number_at(data, at)
    data[at] ^= 1
    struct.pack_into("<I", data, segment + 4, zlib.adler32(data[segment + 8 : end]))
    return data


@pytest.mark.parametrize("options", [[], ["--only=plan"]], ids=["whole", "part"])
def test_the_first_law_catches_one_instruction(options):
    made = profile(build(SOURCE, "gcc", "-O0", "-g"), options=options)
    Path("wrong").write_bytes(with_one_more_instruction(made.path.read_bytes()))
    wrong = Profile("wrong")
    assert abs(wrong.json("summary")["instructions"] - made.check_laws()) == 1
    with pytest.raises(AssertionError, match="clock"):
        wrong.check_laws()


def holds(made, fact):
    try:
        check_fact(made, SOURCE, *fact.split())
    except AssertionError:
        return False
    return True


def test_a_fact_about_what_does_not_exist_fails():
    made = profile(build(SOURCE, "gcc", "-O0", "-g"), options=["--with=deps,leaks"]).quick
    for fact, right, wrong in [
        ("calls {} main 0", "plan", "paln"),
        ("calls add {} 0", "plan", "paln"),
        ("calls plan fill 0 {}", "now..", "never.."),
        ("callees {}", "fill", "flil"),
        ("no-cycle main {}", "plan", "paln"),
        ("live-at-end {} 0", "plan", "paln"),
        ("live-at-peak {} 0", "plan", "paln"),
        ("allocated {} 0 0", "plan", "paln"),
        ("leaked definite {} 0", "plan", "paln"),
        ("leaked {} plan 0", "definite", "definitely"),
        ("dependence plan {} @left @right 0", "RAW", "RWA"),
        ("independent plan @left {}", "@right", "@rihgt"),
        ("independent plan @left {}", "@right", "@store"),
        ("independent {} @left @right", "plan", "main"),
        ("{} plan @left @right", "independent", "_between"),
    ]:
        assert holds(made, fact.format(right)), fact
        assert not holds(made, fact.format(wrong)), fact

    made.json("deps", "plan").update(dependences=[], independent=[])
    assert not holds(made, "independent plan @left @right")


def test_every_expectation_is_run_and_says_something():
    for path in PROGRAMS.glob("*.expect"):
        lines = lines_of(path)
        kinds = Counter(words[0] for words in lines)
        # test_runtimes.py builds those in Go.
        assert kinds["build"] or kinds["everywhere"] or path.with_suffix(".go").exists(), path.name
        assert set(kinds) - set(SETTINGS), path.name
        assert max(kinds["options"], kinds["status"], kinds["source"]) <= 1, path.name
        excepted = {words[1] for words in lines if words[0] == "except"}
        assert excepted <= {target.cpu for target in FOREIGN}, path.name


def run_pytest(text, **environment):
    for name in ("conftest.py", "pytest.ini"):
        shutil.copy(ROOT / "tests" / name, ".")
    Path("test_inner.py").write_text(f"import pytest, random\n{text}\n")
    environment = {"PYTHONPATH": ROOT / "tests" / "system", **environment}
    return call(sys.executable, "-B", "-m", "pytest", "-s", "test_inner.py", env=environment)


SKIPS = """
@pytest.mark.parametrize("name", ["coroutines--O2-ppc32", "coroutines--O2-x86"])
def test_listed(name): pytest.skip("Valgrind lacks the system call swapcontext there")
@pytest.mark.parametrize("name", ["coroutines--O2-ppc32"])
def test_other_reason(name): pytest.skip("no compiler")
@pytest.mark.skipif(True, reason="marked")
def test_marked(): pass
@pytest.mark.xfail
def test_expected_to_fail(): assert False
"""


def test_a_skip_fails_in_ci_unless_it_is_listed():
    assert run_pytest(SKIPS, CI="").returncode == 0
    result = run_pytest(SKIPS, CI="true")
    assert result.returncode == 1 and "3 failed, 1 skipped, 1 error" in result.stdout
    result = run_pytest('pytest.importorskip("missing")', CI="true")
    assert result.returncode == 2 and "not listed" in result.stdout


def test_the_seed_is_printed_and_taken_back():
    def draw(seed):
        output = run_pytest("def test_draw(): print('drew', random.random())", SEED=seed).stdout
        return re.search(r"SEED=(\d+)", output)[1], re.search(r"drew (\S+)", output)[1]

    seed, number = draw("")
    assert draw(seed)[1] == number != draw("77")[1]


def test_a_sample_keeps_some_of_every_test():
    text = "def test_one(): pass\n@pytest.mark.parametrize('n', range(9))\ndef test_many(n): pass"
    assert "4 passed, 6 deselected" in run_pytest(text, PYTEST_ADDOPTS="--one-in=4").stdout


def test_a_test_that_waits_for_ever_fails_at_its_deadline():
    result = run_pytest("import os\ndef test_it(): os.read(os.pipe()[0], 1)", TEST_DEADLINE_S="0.1")
    assert result.returncode == 1 and "has taken over 0.1 s" in result.stdout
