"""`make install`, and what it installs. tests/install.sh tries the tarball and a clone."""

import os
import re
import shlex
from pathlib import Path

import pexpect
import pytest

from harness import DEADLINE_S, LIVEGRIND, ROOT, build, call, need, profile, succeed

PREFIX = "opt/l'été & co"


def make(target):
    build_tree = Path(LIVEGRIND).parents[1]
    succeed("make", "-C", build_tree, f"DESTDIR={Path.cwd()}/stage", f"prefix=/{PREFIX}", target)


@pytest.fixture
def installed():
    make("install")
    return Path("stage").absolute() / PREFIX


def test_staged_installation_runs_where_it_is(installed):
    program = installed / "bin/livegrind"
    assert succeed(program, "libdir").strip() == str(installed / "libexec/livegrind")
    assert "Heap peak" in call(program, "run", "true").stderr.splitlines()[2]

    library = build("frozen_time.c", "gcc", "-shared", "-fPIC")
    environment = {**os.environ, "LD_PRELOAD": str(library)}
    result = call(program, "run", "--summary=off", "printenv", "LD_PRELOAD", env=environment)
    assert (result.stdout, result.stderr) == (f"{library}\n", "")

    make("uninstall")
    assert [path for path in Path("stage").rglob("*") if not path.is_dir()] == []


def test_pkg_config_names_the_final_place(installed):
    environment = {"PKG_CONFIG_PATH": installed / "share/pkgconfig", "LC_ALL": "C"}
    flags = succeed("pkg-config", "--cflags", "livegrind", env=environment, text=False)
    assert (
        os.fsdecode(shlex.split(flags.decode("latin-1"))[0].encode("latin-1"))
        == f"-I/{PREFIX}/include"
    )
    version = succeed("pkg-config", "--modversion", "livegrind", env=environment).strip()
    assert succeed(LIVEGRIND, "--version").startswith(f"livegrind {version},")


def test_man_pages_have_every_subcommand_option_command_and_macro(installed):
    need("man")

    def words_in(section):
        page = installed / f"share/man/man{section}/livegrind.{section}"
        result = call("man", "--warnings", "--nh", "-l", page)
        assert (result.returncode, result.stderr) == (0, "")
        return set(re.findall(r"[-\w]+", result.stdout))

    usage = succeed(LIVEGRIND, "--help")
    names = re.findall(r"--[-a-z]+|(?<=^  livegrind )\w+|(?<=^  )[a-z][-a-z]+", usage, re.M)
    assert set(names) - words_in(1) == set()
    macros = re.findall(r"#define (LIVEGRIND_\w+)\(", (ROOT / "core/livegrind.h").read_text())
    assert set(macros) - words_in(3) == {"LIVEGRIND_REQUEST"}


def test_bash_completion(installed):
    profile(build("stages.c")).path.rename("mon profil")
    environment = {"PATH": f"{installed}/bin:{os.environ['PATH']}", "PS1": "$ ", "TERM": "dumb"}
    bash = pexpect.spawn("bash --norc", env=environment, encoding="utf-8", timeout=DEADLINE_S)
    bash.sendline("source stage/opt/*/share/bash-completion/completions/livegrind")
    for typed, completed in [
        ("mer\t", "merge "),
        ("run --checkp\t", "run --checkpoint="),
        ("run -o out sha256s\t", "run -o out sha256sum "),
        ("run ./stages mon\t", r"run ./stages mon\ profil "),
        ("report mon\tanno\trela\t", r"report mon\ profil annotate relax "),
        (r"report mon\ profil top under=solv" "\tread\tloa\t", "top under=solve ready..loaded "),
        (r"report mon\ profil export ppr" "\tx metric=pe\t", "export pprof x metric=peak-heap "),
        ("diff a b --fail\t", "diff a b --fail-above="),
        ("help dump-h\t", "help dump-heap "),
    ]:
        # Ctrl-A goes back, to make a comment of the line; the history then has it as completed.
        bash.sendline(f"livegrind {typed}|\x01#")
        bash.sendline("echo \"<<$(history 2 | head -n 1)>\"'>'")
        bash.expect(r"<< *\d+ +#(.*)\|>>")
        assert bash.match[1].endswith(completed)
    bash.close()
