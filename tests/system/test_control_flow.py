"""The portable tests on this machine's CPU, from gcc and from clang."""

import pytest

from portable import PortableTests
from targets import NATIVE


@pytest.mark.parametrize("target", NATIVE, ids=lambda target: target.name)
class TestNative(PortableTests):
    pass
