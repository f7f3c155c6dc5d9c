"""The decoder of x86-64 beside Zydis and the CPU, and its memory shapes beside VEX."""

import os
import platform
import re
import shutil
from functools import cache
from pathlib import Path

import pytest

from harness import LIVEGRIND, ROOT, call, need, succeed
from seeds import SEED

pytestmark = [
    pytest.mark.long,
    pytest.mark.skipif(platform.machine() != "x86_64", reason="this is no x86-64"),
]

SHARED = ["tests/system/decoder/samples.c", "core/x86/decode.c", "core/x86/opcodes.c"]
SHAPES = ["core/copy/memory_shape.c", "core/copy/lone_instruction.c", "core/x86/form.c"]
SHAPES += ["core/ir/memory_use.c", "core/ir/origins.c", "core/base/pool.c", "core/base/table.c"]


def needs_of(judge):
    if judge == "zydis":
        if not Path("/usr/include/Zydis").exists():
            pytest.skip("libzydis-dev is not installed")
        return ["-lZydis"]
    if judge == "cpu":
        if not {"avx2", "bmi2"} <= set(Path("/proc/cpuinfo").read_text().split()):
            pytest.skip("this CPU lacks AVX2")
        return []
    makefile = (Path(LIVEGRIND).parents[1] / "Makefile").read_text()
    if "CAN_REPLACE = 0" in makefile:
        pytest.skip("this build has no copying engine")
    return [
        *(ROOT / name for name in [*SHAPES, "shell/base/platform.c"]),
        *(f"-D{name}" for name in ["VGA_amd64", "VGO_linux", "VGP_amd64_linux", "CAN_REPLACE"]),
        f"-isystem{os.environ['VALGRIND_INCLUDE']}",
        re.search(r"^tool_libs = (-L\S+)", makefile, re.M)[1],
        *["-fno-strict-aliasing", "-no-pie", "-lvex-amd64-linux"],
    ]


@cache
def checker(judge):
    sources = [ROOT / name for name in [*SHARED, f"tests/system/decoder/beside_{judge}.c"]]
    flags = succeed("pkg-config", "--cflags", "--libs", "glib-2.0", "zlib").split()
    succeed("gcc", "-O1", f"-I{ROOT}", *sources, *needs_of(judge), *flags, "-o", judge)
    return Path(judge).absolute()


def count_checked(judge, *arguments):
    result = call(checker(judge), *arguments)
    assert result.returncode == 0, result.stdout + result.stderr
    return int(result.stdout)


@pytest.mark.parametrize("judge", ["zydis", "cpu", "vex"])
def test_random_instructions(judge):
    assert count_checked(judge, "random", SEED, 2_000_000) > 50_000


def find_code(name):
    if name == "cc1":
        return succeed("gcc", "-print-prog-name=cc1").strip()
    if not name.startswith("lib"):
        need(name)
        return shutil.which(name)
    found = re.search(
        rf"^\s*{re.escape(name)}[-.].*x86-64.* => (.*)", succeed("/sbin/ldconfig", "-p"), re.M
    )
    return found[1] if found else pytest.skip(f"{name} is not installed")


SMALL = ["libc.so", "libm.so", "libmvec", "libstdc++", "libcrypto", "libgfortran", "libgmp"]
LARGE = ["libLLVM", "libclang-cpp", "cc1", "node", "gdb"]


@pytest.mark.parametrize(
    "judge, name",
    [*(("zydis", name) for name in SMALL + LARGE), *(("vex", name) for name in SMALL)],
)
def test_every_instruction_of(judge, name):
    succeed("objcopy", "-O", "binary", "--only-section=.text", find_code(name), "code")
    assert count_checked(judge, "code", "code") > 1000
    os.remove("code")
