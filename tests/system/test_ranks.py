"""Who waits for whom, with Open MPI and MPICH."""

import os

import pytest
from pytest import approx

from harness import (
    LIVEGRIND,
    Profile,
    assert_one_line_error,
    build,
    livegrind,
    need,
    succeed,
)

# The ranks talk through shared memory, and the launchers stay on the loopback interface.
LAUNCHERS = {
    "openmpi": "--mca pml ob1 --mca btl self,vader --mca oob_tcp_if_include lo --mca plm isolated"
    " --oversubscribe --bind-to none" + " --allow-run-as-root" * (os.geteuid() == 0),
    "mpich": "-launcher fork -iface lo -genv UCX_TLS self,sm",
}
N_RANKS = 3


def run_job(library, *flags, options=()):
    need(f"mpicc.{library}", f"mpirun.{library}")
    solver = build("uneven_ranks.c", f"mpicc.{library}", "-g", "-O1", *flags)
    launcher = [f"mpirun.{library}", *LAUNCHERS[library].split(), "-n", N_RANKS]
    succeed(*launcher, LIVEGRIND, "run", "--summary=off", *options, "-o", "out.%p", solver)
    files = sorted(name for name in os.listdir() if name.startswith("out."))
    text = succeed(LIVEGRIND, "merge", "-o", "all", *files)
    return Profile("all").quick, text


def by_rank(merged, *words):
    return sorted(merged.json("processes", *words)["processes"], key=lambda row: row["rank"])


def check_job(merged, text):
    rows = by_rank(merged)
    last = rows[-1]["file"]
    assert f"The others wait for rank 2 ({last})" in text
    assert f"The others wait for rank 2 ({last})" in merged.text("summary")
    answer = merged.json("processes")
    assert answer["imbalance"]["work"]["max_in"] == last
    assert answer["busiest_functions"][0]["name"] == answer["functions"][0]["name"] == "step"
    unit = Profile(rows[0]["file"]).quick.function("step")["self"]
    assert answer["busiest_functions"][0]["excess"] == unit
    for row in rows:
        assert row["work"] == row["instructions"] - row["waiting_instructions"]
        own = Profile(row["file"]).quick.json("summary")
        assert row["waiting_instructions"] == own["waiting_instructions"]
    assert rows[0]["waiting_instructions"] > 0
    # Starting and ending cost each rank about the same.
    assert rows[2]["work"] - rows[1]["work"] == approx(unit, rel=0.1)

    solving = by_rank(merged, "ready..solved")
    assert [row["work"] / unit for row in solving] == approx([1, 2, 3], abs=0.05)
    waiting = merged.json("summary", "ready..solved")["waiting_instructions"]
    assert waiting == sum(row["waiting_instructions"] for row in solving)
    # The program's own operation runs inside a call that waits.
    of_operation = merged.json("summary", "under=add")
    assert of_operation["instructions"] > 0 == of_operation["waiting_instructions"]
    return unit


@pytest.mark.parametrize("library", [pytest.param("openmpi", marks=pytest.mark.long), "mpich"])
def test_the_headline_names_the_rank_that_the_others_wait_for(library):
    merged, text = run_job(library)
    check_job(merged, text)

    files = [row["file"] for row in by_rank(merged)]
    succeed(LIVEGRIND, "merge", "-o", "later", *files[1:])
    succeed(LIVEGRIND, "merge", "-o", "again", files[0], "later")
    again = Profile("again").quick
    assert by_rank(again, "ready..solved") == by_rank(merged, "ready..solved")
    most = [p.json("processes")["busiest_functions"][0] for p in (again, merged)]
    assert most[0] == most[1]
    assert_one_line_error(livegrind("report", "all", "processes", "..50%"), 1, "between marks")


@pytest.mark.long
@pytest.mark.parametrize("library, fair", [("openmpi", "no"), ("mpich", "no"), ("mpich", "yes")])
def test_hybrid(library, fair):
    merged, text = run_job(library, "-fopenmp", options=["--with=regions", f"--fair-sched={fair}"])
    unit = check_job(merged, text)
    # The master's polling for other ranks is no work of the region.
    (row,) = merged.json("regions")["regions"]
    assert (row["runs"], row["team_size"]) == (2 * N_RANKS, 2)
    assert (row["work"] / unit, row["imbalance"]) == approx((6, 1), rel=0.01)
