"""Debian's PostgreSQL and nginx under load, driven from outside in every process."""

import contextlib
import http.client
import json
import os
import re
import signal
import socket
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from harness import DEADLINE_S, LIVEGRIND, Profile, call, need, succeed
from live import NOBODY, is_gone, need_public_valgrind, wait_until

ROUNDS = [5, pytest.param(100, marks=pytest.mark.long)]
POSTGRESQL = max(Path("/usr/lib/postgresql").glob("*/bin"), default=Path("postgresql"))
NGINX = "/usr/sbin/nginx"
NGINX_CONFIGURATION = """
worker_processes 2;
pid nginx.pid;
error_log error.log;
events {}
http {
    access_log off;
    client_body_temp_path temporary; proxy_temp_path temporary; fastcgi_temp_path temporary;
    uwsgi_temp_path temporary; scgi_temp_path temporary;
    server { listen 127.0.0.1:%d; root .; }
}
"""


def family(pid):
    return [pid, *map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split())]


def drive(pids, n_rounds):
    listed = re.findall(r"^ *(\d+) +free", succeed(LIVEGRIND, "list"), re.M)
    assert set(pids) <= set(map(int, listed))
    reports = ["top", "heap", "calls", "summary", "status"]
    for n in range(1, n_rounds + 1):
        for pid in pids:
            assert f"marked m{n} " in succeed(LIVEGRIND, "ctl", pid, "mark", f"m{n}")
            report = reports[n % len(reports)]
            how = [] if report == "status" else [f"m{max(n - 1, 1)}..", "limit=3"]
            json.loads(succeed(LIVEGRIND, "ctl", pid, report, *how, "format=json"))


def saved(pid, n_rounds):
    made = Profile(f"profile.{pid}")
    summary = made.json("summary")
    assert summary["state"] == "exited"
    assert [mark["name"] for mark in summary["marks"]] == [f"m{n + 1}" for n in range(n_rounds)]
    made.check_laws()
    return made


@contextlib.contextmanager
def ended_by(number, pid):
    try:
        yield
    finally:
        os.kill(pid, number)
        wait_until(lambda: is_gone(pid))


def start_postgresql(spawn, public):
    need(POSTGRESQL / "postgres")
    # It refuses to run as root, who then drives another user's processes.
    owner = {} if os.getuid() else NOBODY
    if owner:
        need_public_valgrind()
    succeed(POSTGRESQL / "initdb", "--no-sync", "-U", "test", "-D", "data", **owner)
    settings = ["-k", Path.cwd(), "-c", "listen_addresses=", "-c", "fsync=off"]
    with open("log", "w") as log:
        run = [public, "run", "-o", "profile.%p", POSTGRESQL / "postgres", "-D", "data"]
        return spawn([*run, *settings], stderr=log, **owner)


@pytest.mark.parametrize("n_rounds", ROUNDS)
def test_postgresql_loses_no_query(spawn, public, n_rounds):
    server = start_postgresql(spawn, public)
    login = ["-h", Path.cwd(), "-U", "test"]
    with ended_by(signal.SIGINT, server.pid):
        wait_until(lambda: "ready to accept" in Path("log").read_text() or server.poll())
        succeed(POSTGRESQL / "pgbench", *login, "--initialize", "-I", "dtGp", "postgres")
        load = spawn(
            [POSTGRESQL / "pgbench", *login, "-n", "-c2", "-R20", "-P1", "-T9999", "postgres"],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert any(line.startswith("progress") for line in load.stdout)
        lasting = "select pid from pg_stat_activity where backend_type != 'autovacuum worker'"
        lasting += " and pid != pg_backend_pid() order by application_name"
        children = succeed(POSTGRESQL / "psql", *login, "-Atc", lasting, "postgres").split()
        pids = [server.pid, *map(int, children)]
        assert len(pids) >= 8
        drive(pids, n_rounds)
        # This is how its time runs out.
        load.send_signal(signal.SIGALRM)
        results = load.communicate(timeout=DEADLINE_S)[0]
        assert load.returncode == 0 and "failed transactions: 0 " in results, results
    assert server.wait() == 0
    assert not re.findall("ERROR.*|PANIC.*|terminated by.*|==\\d+==.*", Path("log").read_text())
    profiles = [saved(pid, n_rounds) for pid in pids]
    n_transactions = int(re.search(r"actually processed: (\d+)", results)[1])
    assert (
        sum(made.function("EndTransactionBlock")["calls"] for made in profiles[-2:])
        == n_transactions
        > 0
    )


def fetch_until(is_over, port, page):
    n_fetched = 0
    while not is_over.is_set():
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, DEADLINE_S)) as line:
            for _ in range(5):
                line.request("GET", "/page")
                response = line.getresponse()
                assert (response.status, response.read()) == (200, page)
                n_fetched += 1
    return n_fetched


@pytest.mark.parametrize("n_rounds", ROUNDS)
def test_nginx_loses_no_request(public, n_rounds):
    need(NGINX)
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    Path("nginx.conf").write_text(NGINX_CONFIGURATION % port)
    page = os.urandom(100_000)
    Path("page").write_bytes(page)
    with open("log", "w") as log:
        run = [public, "run", "-o", "profile.%p", NGINX, "-p", Path.cwd(), "-c", "nginx.conf"]
        assert call(*run, "-e", "error.log", capture_output=False, stderr=log).returncode == 0
    master = int(wait_until(lambda: Path("nginx.pid").exists() and Path("nginx.pid").read_text()))
    is_over = threading.Event()
    with ended_by(signal.SIGQUIT, master), ThreadPoolExecutor() as pool:
        wait_until(lambda: len(family(master)) == 3)
        pids = family(master)
        loads = [pool.submit(fetch_until, is_over, port, page) for _ in range(2)]
        try:
            drive(pids, n_rounds)
        finally:
            is_over.set()
        n_fetched = sum(load.result() for load in loads)
        assert family(master) == pids
    assert Path("error.log").read_text() == "" and "==" not in Path("log").read_text()
    rows = [row for pid in pids for row in saved(pid, n_rounds).json("top")["functions"]]
    assert sum(r["calls"] for r in rows if r["name"] == "ngx_http_create_request") == n_fetched > 0
