"""A real terminal for the full-screen view: a tmux of its own, with one window."""

import os
import re
import shlex
import signal
import subprocess
import time
from dataclasses import dataclass, replace
from pathlib import Path

from harness import DEADLINE_S, LIVEGRIND, need

ROW_COMMAND = 2
PROMPT = "shell>"
CYAN = 6


@dataclass(frozen=True)
class Look:
    """Colours are numbers of the terminal's palette, or None for its usual ones."""

    foreground: int | None = None
    background: int | None = None
    attributes: frozenset = frozenset()

    def after(self, codes):
        look = self
        while codes:
            code, *codes = codes
            place = "foreground" if code // 10 in (3, 9) else "background"
            if code == 0:
                look = Look()
            elif code < 10:
                look = replace(look, attributes=look.attributes | {code})
            elif code in (38, 48):
                _, colour, *codes = codes
                look = replace(look, **{place: colour})
            else:
                look = replace(look, **{place: None if code % 10 == 9 else code % 10})
        return look

    @property
    def is_selected(self):
        return self.background == CYAN or 7 in self.attributes


class Terminal:
    """It has a shell with job control, in the current directory."""

    def __init__(self, width=80, height=24):
        need("tmux")
        # A relative one, since a socket's path has little room.
        self.socket = "tmux.socket"
        self.directory = Path.cwd()
        shell = f"env PS1='{PROMPT} ' HISTFILE= bash --norc --noprofile"
        Path("tmux.conf").write_text(
            "set -g status off\nset -s escape-time 0\nset -g default-terminal screen-256color\n"
        )
        self.tmux("-f", "tmux.conf", "new-session", "-d", "-x", width, "-y", height, shell)
        self.resize(width, height)
        self.expect(PROMPT)

    def tmux(self, *words):
        unwanted = ("TMUX", "NO_COLOR", "LINES", "COLUMNS")
        environment = {k: v for k, v in os.environ.items() if k not in unwanted}
        command = ["tmux", "-u", "-S", self.socket, *map(str, words)]
        options = {"env": {**environment, "LC_ALL": "C.UTF-8"}, "timeout": DEADLINE_S}
        return subprocess.check_output(command, cwd=self.directory, **options).decode()

    def ask(self, variable):
        return self.tmux("display-message", "-p", f"#{{{variable}}}").strip()

    def jobs(self):
        shell = self.ask("pane_pid")
        return [int(pid) for pid in children_of(shell)]

    def close(self):
        """A program that the view started would outlive the terminal."""
        doomed = self.jobs()
        for pid in doomed:
            doomed += map(int, children_of(pid))
        for pid in doomed:
            try:
                os.kill(pid, signal.SIGKILL)
            except ProcessLookupError:
                pass
        self.tmux("kill-server")

    def resize(self, width, height):
        self.tmux("resize-window", "-x", width, "-y", height)

    def press(self, *keys):
        """By tmux's names for them."""
        self.tmux("send-keys", *keys)

    def type(self, text):
        self.tmux("send-keys", "-l", "--", text)

    def enter(self, text):
        self.type(text + "\r")

    def start(self, *arguments, before=""):
        self.enter(f"clear; {before} {shlex.join([LIVEGRIND, *map(str, arguments)])}")

    def click(self, row, column, button=0):
        """As xterm reports it. ncurses takes this form from screen's terminfo."""
        place = [f"{33 + column:x}", f"{33 + row:x}"]
        for code in [32 + button] + ([35] if button < 3 else []):
            self.tmux("send-keys", "-H", "1b", "5b", "4d", f"{code:x}", *place)

    def runs(self):
        """For each row, its texts with their looks."""
        look, rows = Look(), []
        for line in self.tmux("capture-pane", "-p", "-e", "-N").split("\n")[:-1]:
            rows.append([])
            for codes, text in re.findall(r"(?:\x1b\[([\d;]*)m)?([^\x1b]*)", line):
                look = look.after([int(code) for code in codes.split(";") if code])
                if text:
                    rows[-1].append((text, look))
        return rows

    def look(self):
        """The screen as text, with what is selected below the bars between « and »."""
        lines = []
        for number, row in enumerate(self.runs()):
            marks = number > ROW_COMMAND
            line = "".join(f"«{t}»" if marks and look.is_selected else t for t, look in row)
            lines.append(re.sub(r" *»", "»", line.replace("»«", "")).rstrip())
        return "\n".join(lines)

    def expect(self, *patterns, but_not=r"\bworking\b"):
        """Returns the first screen that has them all, and is at rest."""
        deadline = time.monotonic() + DEADLINE_S
        while True:
            screen = self.look()
            has_all = all(re.search(pattern, screen, re.M) for pattern in patterns)
            if has_all and not re.search(but_not, screen, re.M) and screen == self.look():
                return screen
            assert time.monotonic() < deadline, f"no {patterns} in:\n{screen}"

    def expect_command(self, command, *patterns, **how):
        return self.expect(rf"^:{re.escape(command)}(  .*)?$", *patterns, **how)

    def status(self):
        """Of the last command, once the shell is back."""
        self.expect(f"{PROMPT}»?$")
        self.enter("echo status=$?.")
        return int(
            re.findall(r"status=(\d+)\.", self.expect(r"status=\d+\.\n+\S*shell>»?\s*\Z"))[-1]
        )


def children_of(pid):
    try:
        tasks = list(Path(f"/proc/{pid}/task").iterdir())
        return [child for task in tasks for child in (task / "children").read_text().split()]
    except OSError:
        return []
