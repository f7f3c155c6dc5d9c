"""livegrind's commands in gdb, without `monitor`. `livegrind gdb` loads this by itself.

To load it by hand:  source LIBDIR/livegrind-gdb.py, where LIBDIR is what `livegrind libdir` prints.
"""

from __future__ import annotations

import contextlib
import os
import secrets
import shlex
import subprocess

import gdb

HOST_PROGRAM = os.path.join(os.path.dirname(os.path.abspath(__file__)), "livegrind")
ERROR_PREFIX = "livegrind: "
PIPE_WIDTH = 120

# What `livegrind set` keeps, each as KEY=VALUE.
settings: list[str] = []


class NotConnected(gdb.GdbError):
    pass


class Run:
    """What is known of the latest run."""

    fork_mode = "parent"
    # It outlives a connection that is not livegrind's own.
    profile: str | None = None
    is_known = False
    program: str | None = None


def ask_host(*arguments: str) -> list[str]:
    words = [os.fsencode(HOST_PROGRAM), *(argument.encode() for argument in arguments)]
    result = subprocess.run(words, capture_output=True, encoding="utf-8", errors="replace")
    if result.returncode:
        raise gdb.GdbError(result.stderr.strip())
    return result.stdout.splitlines()


def monitor(line: str) -> str:
    """Runs a command in the tool, and raises its failure, which plain `monitor` cannot."""
    token = f"@{secrets.token_hex(4)}/{gdb.parameter('width') or PIPE_WIDTH}"
    try:
        output = gdb.execute(f"monitor {token} {line}", to_string=True)
    except gdb.error as error:
        raise NotConnected(f"{ERROR_PREFIX}not connected to a program under livegrind: {error}")
    _, is_framed, rest = output.partition(f"{token}\n")
    text, _, verdict = rest.rpartition(f"{token} ")
    if not is_framed:
        raise gdb.GdbError(f"{ERROR_PREFIX}this target does not run under livegrind")
    if verdict.strip() != "ok":
        raise gdb.GdbError(text.strip())
    return text


def saved_profile() -> str:
    try:
        monitor("_save")
        return monitor("_hello").rstrip("\n").split(" ", 3)[3]
    except gdb.GdbError:
        return Run.profile or os.devnull


def answer(line: str) -> str:
    """From the tool or the relay; or else from the profile that the last connection left."""
    try:
        return monitor(line)
    except NotConnected:
        if not Run.profile:
            raise
        return "".join(f"{row}\n" for row in ask_host("report", Run.profile, line))


def compare_runs(line: str) -> str:
    """`diff` without two ranges is between this run and the one before."""
    previous = ""
    with contextlib.suppress(gdb.GdbError):
        previous = monitor("_previous")
    if not previous:
        raise gdb.GdbError(f"{ERROR_PREFIX}diff takes two ranges, or a second 'run' to compare")
    rows = ask_host("diff", previous, saved_profile(), *shlex.split(line)[1:])
    return "".join(f"{row}\n" for row in rows)


def own_directory() -> str:
    try:
        return os.getcwdb().decode()
    except (FileNotFoundError, UnicodeDecodeError):
        # It has been deleted, which matters only to a relative name; or gdb cannot pass it on.
        return f"/proc/{os.getpid()}/cwd"


class Command(gdb.Command):
    """One row of the host program's command table."""

    def __init__(self, gdb_name: str, name: str, takes_paths: bool, summary: str) -> None:
        self.__doc__ = f"{summary[0].upper()}{summary[1:]}.\nFor more: livegrind help {name}"
        super().__init__(gdb_name, gdb.COMMAND_STATUS)
        self.name = name
        self.takes_paths = takes_paths

    def invoke(self, arguments: str, from_tty: bool) -> None:
        self.dont_repeat()
        if self.takes_paths and "directory=" not in arguments:
            arguments += " directory=" + shlex.quote(own_directory())
        line = f"{self.name} {arguments}"
        if settings:
            line = "\n".join(ask_host("settle", os.devnull, line, *settings))
        has_ranges = sum(".." in word for word in arguments.split()) > 1
        gdb.write(compare_runs(line) if self.name == "diff" and not has_ranges else answer(line))

    def complete(self, text: str, word: str | None) -> list[str] | int:
        first, *candidates = ask_host("complete", saved_profile(), f"{self.name} {text}")
        wants_file, typed = first.split("\t", 1)
        if wants_file == "1" and not (typed and candidates):
            return gdb.COMPLETE_FILENAME
        # gdb breaks words at more characters than we do, and replaces only its own last word.
        return [candidate[len(typed) - len(word or "") :] for candidate in candidates]


class Setter(Command):
    """`set` and `unset` are gdb's own, so ours always have the prefix."""

    def __init__(self, name: str, summary: str) -> None:
        super().__init__(f"livegrind {name}", name, False, summary)

    def invoke(self, arguments: str, from_tty: bool) -> None:
        self.dont_repeat()
        if arguments or self.name == "unset":
            settings[:] = ask_host("settle", saved_profile(), f"{self.name} {arguments}", *settings)
        else:
            lines = [f"livegrind set {shlex.quote(setting)}\n" for setting in settings]
            gdb.write("".join(lines) or "Nothing is set; 'livegrind help set' says what can be.\n")


class Call:
    """The selected frame's call. The tool hears of it, for the range `last-call`."""

    # The one that a `finish` is running to the end of.
    awaited: Call | None = None

    def __init__(self) -> None:
        frame = gdb.selected_frame()
        while frame.type() == gdb.INLINE_FRAME:
            frame = frame.older()
        caller = frame.older()
        while caller and caller.type() == gdb.TAILCALL_FRAME:
            caller = caller.older()
        if not caller:
            raise gdb.GdbError(f"{ERROR_PREFIX}the outermost frame has nowhere to return to")
        self.name = frame.name() or hex(frame.pc())
        self.exit = caller.pc(), int(caller.read_register("sp"))
        self.thread, self.start = monitor(f"_frame {self.exit[1]}").split()
        frame.select()

    def has_returned(self) -> bool:
        now = gdb.newest_frame() if gdb.selected_inferior().pid else None
        return bool(now) and (now.pc(), int(now.read_register("sp"))) == self.exit


def prepare_finish() -> None:
    """The hook of gdb's own `finish` calls this, and must not make it fail."""
    with contextlib.suppress(gdb.error, gdb.GdbError):
        if not Call.awaited and gdb.selected_frame().type() != gdb.INLINE_FRAME:
            Call.awaited = Call()


def note_return(event: gdb.StopEvent) -> None:
    call, Call.awaited = Call.awaited, None
    with contextlib.suppress(gdb.error, gdb.GdbError):
        if call and call.has_returned():
            monitor("_returned")


class Finish(gdb.Command):
    """Run until the selected call returns, and print how many instructions the whole call took."""

    def __init__(self) -> None:
        super().__init__("livegrind finish", gdb.COMMAND_RUNNING)

    def invoke(self, arguments: str, from_tty: bool) -> None:
        if not gdb.selected_inferior().pid:
            raise gdb.GdbError("The program is not being run.")
        call = Call.awaited = Call()
        gdb.execute("finish", from_tty)
        if not call.has_returned():
            raise gdb.GdbError(f"{ERROR_PREFIX}the program stopped before {call.name} returned")
        cost = int(monitor(f"_clock {call.thread}")) - int(call.start)
        gdb.write(f"{call.name} cost {cost:,} instructions\n")


class Figure(gdb.Function):
    """One field of the tool's `_values`."""

    def __init__(self, name: str, field: int, summary: str) -> None:
        self.__doc__ = summary
        super().__init__(f"livegrind_{name}")
        self.field = field

    def invoke(self) -> int:
        return int(monitor("_values").split()[self.field])


class Prefix(gdb.Command):
    """The commands of the livegrind profiler."""

    def __init__(self) -> None:
        super().__init__("livegrind", gdb.COMMAND_STATUS, gdb.COMPLETE_COMMAND, True)

    def invoke(self, arguments: str, from_tty: bool) -> None:
        gdb.write(answer(arguments or "help"))


def prepare_run() -> None:
    """Tells the relay what gdb keeps from a remote target. The hooks of `run` call this."""
    tell_fork_mode()
    # In gdb 13, gdb.parameter misses what -inferior-tty-set has set.
    terminal = gdb.execute("show inferior-tty", to_string=True).partition('"')[2].rpartition('"')[0]
    try:
        is_unused = monitor(f"_rerun {terminal}") == "unused"
    except gdb.GdbError:
        if gdb.parameter("auto-connect-native-target"):
            gdb.write(
                f"{ERROR_PREFIX}this run is not profiled; 'livegrind gdb' makes one that is\n"
            )
        return
    # Nobody should be asked whether to start again what has not begun.
    if is_unused:
        gdb.execute("with confirm off -- kill", to_string=True)
    if not gdb.selected_inferior().pid and gdb.parameter("non-stop"):
        gdb.execute("set non-stop off")


def hook_commands() -> None:
    hooks = {"run": prepare_run, "start": prepare_run, "starti": prepare_run}
    for command, hook in {**hooks, "finish": prepare_finish}.items():
        with contextlib.suppress(gdb.error):
            gdb.execute(f"show user hook-{command}", to_string=True)
            # The user's own stays.
            continue
        gdb.execute(f"define hook-{command}\npython {hook.__name__}()\nend")


def tell_fork_mode(event: gdb.StopEvent | None = None) -> None:
    """gdb obeys it only for a target that reports forks, so the relay does."""
    mode = gdb.parameter("follow-fork-mode")
    if mode == Run.fork_mode:
        return
    try:
        monitor(f"_fork-mode {mode}")
    except NotConnected:
        return
    except gdb.GdbError:
        gdb.write(f"{ERROR_PREFIX}only 'livegrind gdb' can follow a child\n")
    Run.fork_mode = mode


def follow_file(event: gdb.NewObjFileEvent) -> None:
    """A remote target is not told of `file`."""
    program = gdb.current_progspace().filename
    if program and program != Run.program and not gdb.selected_inferior().pid:
        gdb.execute(f"set remote exec-file {program}")
    Run.program = program


def note_profile(event: gdb.StopEvent) -> None:
    if not Run.is_known:
        Run.is_known = True
        with contextlib.suppress(gdb.GdbError):
            Run.profile = monitor("_hello").rstrip("\n").split(" ", 3)[3]


def note_end(event: gdb.ExitedEvent) -> None:
    Run.is_known = False
    Call.awaited = None


def is_gdbs_own(name: str) -> bool:
    return name in gdb.execute(f"complete {name}", to_string=True).splitlines()


def keep_abbreviations(new_names: list[str]) -> None:
    """Makes an alias of each abbreviation that a new command would spoil, such as `thr`."""
    starts = {name[:length] for name in new_names for length in range(1, len(name))}
    # The shortest first, since an alias makes its own beginnings ambiguous.
    for start in sorted(starts, key=len):
        # It fails for what is ambiguous already, or is a command's whole name.
        with contextlib.suppress(gdb.error):
            gdb.execute(f"alias -a {start} = {start}", to_string=True)


def accept_accents() -> None:
    """In the C locale, gdb refuses to hand Python a command that is not ASCII."""
    if "ANSI_X3.4-1968" in gdb.execute("show host-charset", to_string=True):
        gdb.execute("set host-charset UTF-8")


def install() -> None:
    rows = [row.split("\t") for row in ask_host("commands")]
    keep_abbreviations(["livegrind", *(name for name, _, _ in rows if not is_gdbs_own(name))])
    accept_accents()
    hook_commands()
    gdb.execute("define set hookpost-follow-fork-mode\npython tell_fork_mode()\nend")
    gdb.events.stop.connect(tell_fork_mode)
    gdb.events.new_objfile.connect(follow_file)
    gdb.events.stop.connect(note_profile)
    gdb.events.stop.connect(note_return)
    gdb.events.exited.connect(note_end)
    Prefix()
    Finish()
    Setter("set", "keep options for later commands, or list them")
    Setter("unset", "forget what 'livegrind set' keeps")
    for name, takes_paths, summary in rows:
        for gdb_name in [f"livegrind {name}"] + ([] if is_gdbs_own(name) else [name]):
            Command(gdb_name, name, takes_paths == "1", summary)
    figures = {
        "instructions": "The instructions that livegrind has counted so far.",
        "heap": "The bytes that are live on the heap.",
        "peak": "The most bytes that have been live on the heap at once.",
        "blocks": "The blocks that are live on the heap.",
        "allocations": "The allocations so far.",
    }
    for field, (name, summary) in enumerate(figures.items()):
        Figure(name, field, summary)


install()
