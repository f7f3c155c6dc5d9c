"""Each `build` line of tests/programs/NAME.expect."""

import pytest

from facts import check_expectation, settings_of, source_of
from harness import build, profile

BUILDS = [
    pytest.param(expectation, words, id=f"{expectation.stem} {' '.join(words)}")
    for expectation, words in settings_of("build")
]


@pytest.mark.parametrize("expectation, compiler", BUILDS)
def test_program_gives_its_answer(expectation, compiler):
    check_expectation(expectation, build(source_of(expectation), *compiler), profile)
