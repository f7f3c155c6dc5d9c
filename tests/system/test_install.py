"""`make install`, with DESTDIR."""

from pathlib import Path

from harness import LIVEGRIND, call, succeed


def test_staged_installation_runs_where_it_is():
    stage = Path("stage").absolute()
    make = ["make", "-C", Path(LIVEGRIND).parents[1], f"DESTDIR={stage}", "prefix=/opt/lg"]
    succeed(*make, "install")
    program = stage / "opt/lg/bin/livegrind"
    assert succeed(program, "libdir").strip() == str(stage / "opt/lg/libexec/livegrind")
    assert "Heap peak" in call(program, "run", "true").stderr

    succeed(*make, "uninstall")
    assert [path for path in stage.rglob("*") if not path.is_dir()] == []
