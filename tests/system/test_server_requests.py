"""Which request was it, and what did it keep? Labels and gdb on Debian's PostgreSQL and nginx."""

import contextlib
import http.client
import json
import signal
import socket
import subprocess
from pathlib import Path

import pytest

from harness import DEADLINE_S, LIVEGRIND, need, succeed
from live import wait_until
from test_pools import functions_of
from test_servers import NGINX, NGINX_CONFIGURATION, POSTGRESQL, ended_by, family, start_postgresql

pytestmark = pytest.mark.long


def tell(pid, *words):
    return succeed(LIVEGRIND, "ctl", "--tree", pid, *words)


def ask(pid, *words):
    return json.loads(tell(pid, *words, "format=json"))


def events_of(pid):
    return {row["name"]: row for row in ask(pid, "events")["events"]}


def heap_at_breakpoint(spawn, pid, recipe, function, send_request):
    """`heap by=pool` from gdb, of what came after its `allocator add`."""
    commands = [f"allocator add {recipe}", "mark added", f"break {function}", "shell touch ready"]
    commands += ["continue", "heap added.. by=pool format=json"]
    words = [word for command in commands for word in ("-ex", command)]
    gdb = spawn([LIVEGRIND, "gdb", "-nx", "-batch", "-p", pid, *words], stdout=subprocess.PIPE)
    wait_until(lambda: Path("ready").exists() or gdb.poll() is not None)
    send_request()
    output = gdb.communicate(timeout=DEADLINE_S)[0].decode()
    assert gdb.returncode == 0 and f"{recipe} is watched from now on" in output, output
    return json.loads(next(line for line in output.splitlines() if line.startswith("{")))


def test_postgresql(spawn, public):
    need("gdb")
    server = start_postgresql(spawn, public)
    with ended_by(signal.SIGINT, server.pid):
        wait_until(lambda: "ready to accept" in Path("log").read_text() or server.poll())
        tell(server.pid, "event", "on", "PortalRun:text=debug_query_string")
        tell(server.pid, "event", "on", "pg_parse_query:text=1")
        login = [POSTGRESQL / "psql", "-XAt", "-h", Path.cwd(), "-U", "test", "postgres"]
        client = spawn(login, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

        def query(text):
            print(text, file=client.stdin, flush=True)
            return client.stdout.readline()

        fast, slow = "select 'é';", "select count(*) from generate_series(1, 5000);"
        for text in fast, slow, fast:
            query(text)
        backend = int(query("select pg_backend_pid();"))
        events = events_of(server.pid)
        for function in "PortalRun", "pg_parse_query":
            assert [events[f"{function}:{text}"]["count"] for text in (fast, slow)] == [2, 1]
        assert next(iter(events)) == f"PortalRun:{slow}"
        rows = ask(server.pid, "top", "int8inc", "event=PortalRun:select count*")["functions"]
        assert [row["calls"] for row in rows] == [5000]

        prepare = "prepare kept as select relname from pg_class;"
        heap = heap_at_breakpoint(
            spawn, backend, "postgresql", "PortalDrop", lambda: query(prepare)
        )
        plans = [row for row in heap["pools"] if "CompleteCachedPlan" in functions_of(row)]
        assert [row["live_pools"] for row in plans] == [1] and plans[0]["live_bytes"] > 0
        assert query("select 6 * 7;") == "42\n"


def test_nginx(spawn, public):
    need(NGINX, "gdb")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    configuration = NGINX_CONFIGURATION.replace("worker_processes 2", "worker_processes 1")
    Path("nginx.conf").write_text("daemon off;" + configuration % port)
    Path("page").write_text("hello")
    run = [public, "run", "--summary=off", "-o", "profile.%p", NGINX, "-p", Path.cwd()]
    master = spawn([*run, "-c", "nginx.conf", "-e", "error.log"]).pid

    def fetch(path):
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, DEADLINE_S)) as line:
            line.request("GET", path)
            return line.getresponse().status

    with ended_by(signal.SIGQUIT, master):
        wait_until(lambda: Path("nginx.pid").exists() and len(family(master)) == 2)
        assert fetch("/page") == 200
        tell(master, "event", "on", "ngx_http_finalize_request:number=2")
        tell(master, "event", "on", "open:text=1")
        assert [fetch(path) for path in ("/page", "/none", "/page")] == [200, 404, 200]
        counts = {name: row["count"] for name, row in events_of(master).items()}
        assert counts["ngx_http_finalize_request:404"] == 1
        assert [counts[f"open:{Path.cwd()}/./{name}"] for name in ("page", "none")] == [2, 1]

        worker = family(master)[1]
        heap = heap_at_breakpoint(
            spawn, worker, "nginx", "ngx_http_free_request", lambda: fetch("/page")
        )
        (pool,) = [row for row in heap["pools"] if "ngx_http_create_request" in functions_of(row)]
        assert (pool["pools"], pool["live_pools"]) == (1, 1) and pool["live_bytes"] > 0
        assert fetch("/page") == 200
