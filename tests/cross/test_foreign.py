"""The portable tests on the five foreign CPUs."""

import pytest

from portable import PortableTests
from targets import FOREIGN


@pytest.mark.parametrize("target", FOREIGN, ids=lambda target: target.name)
class TestForeign(PortableTests):
    pass
