"""`livegrind view`, in a real terminal. «» stand around what is selected."""

import os
import random
import re
import shlex
import signal
from pathlib import Path

import pexpect
import pytest

from crew import Crew
from harness import (
    DEADLINE_S,
    LIVEGRIND,
    PROGRAMS,
    ROOT,
    Profile,
    assert_one_line_error,
    build,
    line_of,
    livegrind,
    need,
    profile,
    succeed,
)
from live import Phases, is_gone, wait_until
from terminal import PROMPT, ROW_COMMAND, Terminal, children_of

# Without the C library's lines, which are most of a small report's time.
QUICK = f"--sysroot={PROGRAMS}"
long = pytest.mark.long


@pytest.fixture
def terminal():
    made = Terminal()
    yield made
    made.close()


def phases_profile(*options):
    """40 calls of work: 20 from alpha, and 20 from beta."""
    return profile(build("phases.c"), options=options, input="aabq", status=7)


def view(terminal, *arguments, **how):
    terminal.start("view", *arguments, **how)
    return terminal.expect_command("top", "«")


def select(terminal, pattern):
    terminal.enter(f"/{pattern}")
    return terminal.expect(rf"^«.*{re.escape(pattern)}")


def row_of(screen, pattern):
    (row,) = [n for n, line in enumerate(screen.splitlines()) if re.search(pattern, line)]
    return row


def figures(line):
    return re.findall(r"(?<![\w.])[\d,.]+%?(?![\w.])", line)


def assert_command_prints_the_same(screen, path="profile"):
    """Each row of figures is in the report, and in that order."""
    command = shlex.split(screen.splitlines()[ROW_COMMAND][1:].split("  ")[0])
    limit = [] if command[0] == "annotate" else ["limit=all"]
    report = iter(succeed(LIVEGRIND, "report", path, *command, *limit).splitlines())
    rows = [line for line in screen.splitlines()[ROW_COMMAND + 1 : -1] if re.search(r"\.\d%", line)]
    assert rows
    for row in rows:
        wanted = figures(row)[:2]
        assert any(figures(line)[:2] == wanted for line in report), row


def test_without_a_terminal_it_says_so_and_starts_nothing():
    for arguments in ["profile"], ["123"], ["--", "touch", "ran"]:
        assert_one_line_error(livegrind("view", *arguments), 2, "needs a terminal")
    assert not list(Path().iterdir())
    made = phases_profile()
    assert_one_line_error(livegrind("open", made.path, input="view\n"), 1, "needs a terminal")


@pytest.mark.parametrize(
    "arguments, term, status, words",
    [
        (["profile"], "dumb", 2, "TERM=dumb"),
        (["profile"], "no-such-terminal", 2, "TERM=no-such-terminal is unknown"),
        (["missing"], "xterm", 1, "missing"),
        (["true"], "xterm", 2, "livegrind view -- true"),
        (["a", "b"], "xterm", 2, "usage"),
        (["--"], "xterm", 2, "no program"),
    ],
)
def test_a_mistake_is_one_line_and_leaves_the_screen_alone(arguments, term, status, words):
    options = {"env": {**os.environ, "TERM": term}, "timeout": DEADLINE_S, "encoding": "utf-8"}
    output, got = pexpect.run(
        shlex.join([LIVEGRIND, "view", *arguments]), withexitstatus=True, **options
    )
    assert got == status and words in output and output.count("\n") == 1 and "\x1b" not in output


def test_help_has_both_meanings_of_the_word():
    text = succeed(LIVEGRIND, "help", "view")
    assert "full-screen" in text and "keep=PATTERN" in text


def test_the_manual_has_every_key():
    table = (ROOT / "shell/screen/keys.c").read_text().split("bindings[] = {")[1].split("};")[0]
    keys = " ".join(re.findall(r'\{ "([^"]+)",\s+"', table)).split()
    manual = (ROOT / "doc/view.md").read_text()
    assert len(keys) > 30 and not [key for key in keys if f"`{key}`" not in manual]


def test_enter_goes_deeper_and_backspace_comes_back(terminal):
    phases_profile()
    assert_command_prints_the_same(view(terminal, "profile"))
    select(terminal, "alpha")
    terminal.press("Enter")
    screen = terminal.expect_command("annotate alpha", "^«.*-> work: 20 calls")
    assert re.search(rf" {line_of('phases.c', '@alpha')} +work\(\);", screen)
    terminal.press("Enter")
    screen = terminal.expect_command("annotate work", r"^«.*% .*(sink\+\+|i < 100)")
    assert_command_prints_the_same(screen)
    # A key that the terminal's description lacks is none of those that it is made of.
    terminal.type("\x1b[1;5A3")
    terminal.expect_command("tree up=work", r" 40  ▾ work", " 20 +▸ alpha", " 20 +▸ beta")
    terminal.press("BSpace", "BSpace", "BSpace")
    terminal.expect_command("top", "^«.* alpha")
    terminal.press("q")
    assert terminal.status() == 0


@long
def test_the_tree_folds_and_the_flame_graph_has_its_proportions(terminal):
    phases_profile()
    view(terminal, QUICK, "profile")
    select(terminal, "alpha")
    terminal.press("2")
    terminal.expect_command("tree", "^«.*▾ alpha")
    terminal.press("Left")
    terminal.expect(r"^«.*▸ alpha»\n(?!.*work)")
    terminal.press("Right", "Right")
    terminal.expect(r"▾ alpha\n«.* 20 +work")
    terminal.press("Left", "Left", "Left")
    terminal.expect("^«.*▾ main")
    terminal.press("Enter", "4")
    screen = terminal.expect_command("tree under=main", "▏alpha", "▏beta")
    contexts = profile_contexts("under=main")
    boxes = re.sub("[«»]", "", screen.splitlines()[row_of(screen, "▏alpha")])
    first, second = sorted(["alpha", "beta"], key=contexts.get, reverse=True)
    assert boxes.index(f"▏{first}") == 0
    assert boxes.index(f"▏{second}") == round(80 * contexts[first] / contexts["main"])
    terminal.press("Home", "Down", "Right")
    terminal.expect(f"«▏{second}", f"^ *{contexts[second]:,} .* {second}$")
    terminal.press("Enter")
    terminal.expect_command(f"tree under={second}", f"^«▏{second}")


def profile_contexts(*options):
    return {
        row["name"]: row["inclusive"]
        for row in Profile("profile").json("tree", *options)["contexts"]
    }


@long
def test_a_heap_site_leads_to_its_stack_and_its_line(terminal):
    phases_profile()
    view(terminal, "profile")
    terminal.press("6")
    line = line_of("phases.c", "@keep")
    screen = terminal.expect_command(
        "heap", "1000 B ┤ *█", rf"^« *1,000 .* beta phases.c:{line} < main +s\d+"
    )
    terminal.press("Enter")
    site = re.search(r"s\d+(?=»)", screen)[0]
    terminal.expect_command(f"heap {site} depth=all", f"^« +beta  phases.c:{line}")
    terminal.press("Enter")
    terminal.expect_command("annotate beta", rf"^«.* {line} +kept = malloc")


@long
def test_each_filter_is_one_key_and_shows_in_the_command(terminal):
    profile(build("threads_region.c", "gcc", "-O1", "-g", "-pthread"), options=["--event=warm_up"])
    view(terminal, "profile")
    for keys, command, calls in [
        (["t", "t"], "top thread=2", "1,000"),
        (["Escape"], "top", None),
        (["e"], "top event=warm_up", "500"),
        (["o"], "top event=warm_up keep=mine", "500"),
        (["i"], "top event=warm_up keep=mine inlined=off", "500"),
        (["m", "Enter"], "top event=warm_up keep=mine inlined=off metric=calls", "500"),
        (["e", "Enter", "i", "o"], "top metric=calls", "3,510"),
        (["s"], "top sort=inclusive metric=calls", None),
    ]:
        terminal.press(*keys)
        screen = terminal.expect_command(command, *([rf" {calls} .* step\b"] if calls else []))
        assert_command_prints_the_same(screen.split("Thread\n")[0])
    terminal.press("8", "Down", "Down", "Enter")
    terminal.expect_command("top metric=calls thread=3", " 1,000 .* step")
    terminal.press("BSpace", "7", "Enter")
    terminal.expect_command("top metric=calls event=warm_up", " 500 .* step")


@long
def test_one_key_goes_to_an_events_slowest_occurrence(terminal):
    profile(build("overloads.cc", "g++"), options=["--event=put"])
    view(terminal, QUICK, "profile")
    terminal.press("w")
    terminal.expect("choose the event")
    terminal.press("7", "w")
    terminal.expect_command("top event=put occurrence=slowest", " 100 .* step")
    terminal.press("w")
    terminal.expect_command("top event=put", " 107 .* step")
    terminal.press("w", "e", "Enter")
    terminal.expect_command("top")


@long
def test_enter_chooses_one_of_two_functions_with_one_name(terminal):
    profile(build("overloads.cc", "g++"))
    view(terminal, "profile")
    select(terminal, "put(double)")
    terminal.press("Enter")
    terminal.expect_command("annotate 'put(double)'", "-> step: 7 calls", but_not="100 calls")
    terminal.press("q")
    build("namesake.c", "gcc", "-g", "-c", "-DENTRY=other", "-DN_CALLS=5", output="other.o")
    profile(build("namesake.c", "gcc", "-g", "other.o"))
    view(terminal, "profile")
    select(terminal, "helper")
    terminal.press("3")
    terminal.expect(r"^:tree 'up=helper \(0x", " 5 +▸ other", but_not="main|working")


@long
def test_a_long_name_is_short_in_the_command_and_selects_the_same(terminal):
    profile(build(ROOT / "doc/routes.cc", "g++", "-O2", "-g"))
    view(terminal, "profile")
    select(terminal, "__adjust_heap")
    terminal.press("u")
    assert_command_prints_the_same(terminal.expect_command("top 'under=std::__adjust_heap<...>'"))


@long
def test_search_and_end_reach_beyond_the_first_rows(terminal):
    made = profile("perl", "-e", "1")
    view(terminal, QUICK, "profile")
    rows = made.quick.text("top", "limit=all").split("Note:")[0].splitlines()[2:]
    names = [row.split()[-2] for row in rows]
    rare = next(
        name
        for name in names[300:]
        if sum(name.lower() in n.lower() for n in names) == 1 and len(name) < 20
    )
    select(terminal, rare)
    terminal.press("End")
    terminal.expect(f"^«.* {re.escape(names[-1][:20])}")
    terminal.enter("/no such name")
    terminal.expect("No line here has 'no such name'")


@long
def test_the_mouse_selects_sorts_and_switches(terminal):
    phases_profile()
    terminal.start("view", QUICK, "profile")
    terminal.expect_command("top", "«")
    terminal.enter(":top under=main")
    screen = terminal.expect_command("top under=main")
    assert terminal.ask("mouse_any_flag") == "1"
    heading = row_of(screen, "self .* inclusive")
    terminal.click(heading, screen.splitlines()[heading].index("inclusive"))
    screen = terminal.expect_command("top sort=inclusive under=main", "^«.* main")
    terminal.click(heading, 0, button=65)
    terminal.expect(r"inclusive .*\n.*\n.*\n.*\n«")
    terminal.click(row_of(screen, " beta"), 5)
    terminal.expect("^«.* beta")
    # A double click, all in one piece.
    terminal.type("".join(f"\x1b[M{code}&{chr(33 + row_of(screen, ' work'))}" for code in " # #"))
    terminal.expect_command("annotate work")
    terminal.click(10, 10, button=2)
    terminal.expect_command("top sort=inclusive under=main")
    terminal.click(1, screen.splitlines()[1].index("Threads"))
    terminal.expect_command("threads under=main")


@long
def test_the_colon_takes_any_command(terminal):
    phases_profile()
    view(terminal, QUICK, "profile")
    terminal.type(":cal\talp\t\r")
    terminal.expect_command("calls alpha", "Calls to it")
    terminal.enter(":tpo")
    terminal.expect("did you mean 'top'")
    terminal.enter(":mark here")
    terminal.expect("saved profile")
    terminal.enter(":annotate nothing_like_it")
    terminal.expect("no function 'nothing_like_it'")
    terminal.press("BSpace")
    terminal.enter(":set metric=calls")
    terminal.expect_command("calls alpha metric=calls")
    terminal.press(":", "Up", "C-a", "C-d", "C-d", "C-d", "C-d", "C-d", "t", "o", "p", "Enter")
    terminal.expect_command("top alpha metric=calls")
    terminal.enter(":export folded out.folded")
    terminal.expect("out.folded")
    assert re.search(r"alpha;work \d+$", Path("out.folded").read_text(), re.M)
    terminal.enter(":help tree")
    terminal.expect(r"^tree \[RANGE\]")
    terminal.enter(":!echo from the $((6 * 7))nd shell")
    terminal.expect("from the 42nd shell", "Press Enter")
    terminal.press("Enter", "?")
    terminal.expect("Backspace +go back", "p +pause")
    terminal.enter(":quit")
    assert terminal.status() == 0


@long
def test_a_running_program_is_followed_and_the_selection_stays_on_its_row(terminal, spawn):
    program = Phases(spawn)
    program.do("aab")
    view(terminal, QUICK, program.pid)
    terminal.enter(":top under=main sort=calls")
    terminal.expect_command("top sort=calls under=main", "running")
    before = row_of(select(terminal, "beta"), "^«")
    # Neither a button's release nor a sideways wheel may leave it waiting for a key.
    terminal.click(0, 0)
    terminal.click(0, 0, button=66)
    program.do("b" * 20)
    after = terminal.expect("^«.* 21 .* beta", " 440 .* work")
    assert row_of(after, "^«") != before
    terminal.press("q")
    assert terminal.status() == 0
    assert program.finish().calls("main", "beta") == 21


@long
def test_keys_mark_collect_and_pause(terminal, spawn):
    program = Phases(spawn)
    program.do("a")
    view(terminal, QUICK, program.pid)
    terminal.press("M")
    terminal.expect("marked m1")
    program.do("b")
    terminal.press("c")
    terminal.expect("collection off +running")
    program.do("a")
    terminal.press("c", "r", "r", "Enter")
    terminal.expect_command("top m1..", " 20 .* work", " beta")
    program.do("b")
    screen = terminal.expect_command("top m1..", " 40 .* work")
    assert "alpha" not in screen and "collection off" not in screen
    terminal.press("p")
    terminal.expect("stopped$")
    program.process.stdin.write(b"b")
    terminal.press("p")
    program.expect(b".")
    terminal.expect("running$", " 60 .* work")
    program.finish()
    terminal.expect("ended$", "exited with status 7")


@long
def test_the_last_second_forgets_and_a_frozen_screen_does_not(terminal, spawn):
    program = Phases(spawn)
    program.do("b")
    view(terminal, QUICK, program.pid)
    program.do("s")
    terminal.press("r", "Enter")
    terminal.expect_command("top last=1s", "^«.* 100.0% .* spin", but_not="work|beta")
    terminal.press("r", "Enter", "f")
    terminal.expect_command("top", "frozen")
    os.kill(program.pid, signal.SIGUSR1)
    program.expect(b".")
    program.do("b")
    terminal.enter(":top work")
    terminal.expect_command("top work", " 20 .* work")
    terminal.press("f")
    terminal.expect(" 40 .* work")


@long
def test_a_saved_run_has_quarters_and_a_typed_range_passes_on(terminal):
    profile(build(ROOT / "doc/routes.cc", "g++", "-O2"))
    view(terminal, QUICK, "profile")
    terminal.press("r", "r", "Enter", "i")
    screen = terminal.expect_command("top 25%..50% inlined=off", r"\(from [\d,]+ to [\d,]+\)")
    assert_command_prints_the_same(screen)
    terminal.enter(":threads last=1000s")
    terminal.press("1")
    terminal.expect_command("top last=1000s inlined=off")
    terminal.press("r", "Enter")
    terminal.expect_command("top inlined=off")


@long
def test_gdb_gets_the_terminal_and_gives_it_back(terminal, spawn):
    need("gdb")
    program = Phases(spawn)
    program.do("s")
    view(terminal, QUICK, program.pid)
    terminal.press("d")
    terminal.expect(r"^\(gdb\)")
    terminal.enter("backtrace")
    terminal.expect(r"^#\d.* main ", r"^\(gdb\)\s*\Z")
    terminal.enter("detach")
    terminal.expect("etached", r"^\(gdb\)\s*\Z")
    terminal.enter("quit")
    terminal.expect_command("top", "running$", "^«.* spin")


@long
def test_a_new_program_has_a_pane_and_ends_with_the_view(terminal):
    os.mkfifo("input")
    orders = os.open("input", os.O_RDWR)
    terminal.start("view", QUICK, "-o", "profile", "--stdin=input", "--", build("phases.c"))
    os.write(orders, b"ab")
    screen = terminal.expect("running$", " 30 .* work", r"output.*\n\.\.\.$")
    terminal.enter(":until beta")
    terminal.expect(but_not="until|working")
    terminal.press("M")
    terminal.expect("marked")
    os.write(orders, b"ab")
    terminal.expect("stopped$", "beta was called", " 40 .* work")
    terminal.enter(":finish")
    terminal.expect("stopped$", "beta returned")
    terminal.enter(":top last-call")
    terminal.expect_command("top last-call", " 20 .* work")
    terminal.press("q")
    terminal.expect(r"^\.\.\.\.$", "Its profile is")
    assert terminal.status() == 0 and is_gone(re.search(r"pid (\d+)", screen)[1])
    assert " 60 " in succeed(LIVEGRIND, "report", QUICK, "profile", "top", "work")


@long
def test_a_forking_server_is_one_program_or_one_process(terminal, spawn):
    crew = Crew(spawn)
    crew.do("f1 j1")
    view(terminal, QUICK, "--tree", crew.pid)
    terminal.enter(":top job")
    crew.do("f2 j2 j2")
    terminal.expect("and 2 that it started", " 3 .* job")
    terminal.enter(":top job last=1000s")
    terminal.expect_command("top job last=1000s", " 3 .* job")
    terminal.press("r", "Enter", "P", "Up", "Up", "Enter")
    terminal.expect_command(f"top job process={crew.workers[2]}", " 2 .* job")
    crew.do("q1 q2")
    crew.finish()


@long
def test_the_prompt_opens_it_with_its_settings_and_gets_them_back(terminal):
    phases_profile()
    terminal.start("open", QUICK, "profile")
    for line in "set metric=calls", "view tree under=beta":
        terminal.expect(r"\(livegrind\)\s*\Z")
        terminal.enter(line)
        terminal.expect(re.escape(line.split()[-1]))
    terminal.expect_command("tree metric=calls under=beta")
    terminal.enter(":set limit=1")
    terminal.press("q")
    terminal.expect(r"\(livegrind\)\s*\Z")
    terminal.enter("top")
    terminal.expect("more functions")
    terminal.enter("view")
    terminal.expect_command("top metric=calls")


@long
@pytest.mark.parametrize("locale", ["C.UTF-8", "C"])
def test_control_characters_stay_text(terminal, locale):
    title = terminal.ask("pane_title")
    terminal.start("view", "--", build("unruly.c"), before=f"LC_ALL={locale}")
    ends = ["é", "�|日"] if locale != "C" else ["?", "?|??"]
    output = re.escape(rf"<\x1b]2;title\x07|\x1b[2J|\x00|\x0d|\x9b|{ends[1]}>") + "\nunfinished$"
    terminal.expect("ended$", output, re.escape(rf"un\x1b[31mruly_{ends[0]}"))
    terminal.press("8")
    terminal.expect(re.escape(r"a\x1b[2Jb"))
    terminal.press("q")
    terminal.expect(re.escape(r"<\x1b]2;title"), PROMPT)
    assert terminal.ask("pane_title") == title


@long
def test_a_flood_of_output_keeps_its_end_and_owns_up_to_the_rest(terminal):
    terminal.start("view", QUICK, "--", build("unruly.c"), 200000)
    terminal.expect("ended$", "exited with status 0")
    terminal.press("9")
    terminal.expect("^line 200000$")
    terminal.press("Home")
    terminal.expect(r"^\([\d,]+ earlier lines of output not shown\)")


@long
@pytest.mark.parametrize("setting", ["NO_COLOR=1", "LC_ALL=C", "TERM=vt100"])
def test_a_plain_terminal_shows_every_tab(terminal, setting):
    phases_profile()
    view(terminal, QUICK, "profile", before=setting)
    select(terminal, "alpha")
    for key, pattern in [("2", "«.* alpha"), ("4", "«.alp"), ("6", "1000 B .*[█#]")]:
        terminal.press(key)
        screen = re.sub("[«»]", "", terminal.expect(pattern))
        looks = [look for row in terminal.runs() for _, look in row]
        has_colour = any(
            look.foreground is not None or look.background is not None for look in looks
        )
        assert has_colour == screen.isascii() == (setting == "LC_ALL=C")
        assert "?" not in screen.replace("? keys", "")


@long
def test_it_follows_the_terminals_size(terminal):
    phases_profile()
    terminal.resize(40, 10)
    view(terminal, QUICK, "profile", before="COLUMNS=70 LINES=20")
    terminal.expect(r"^« *[\d,]+ +[\d.]+% .* [a-z_]+", "no room for", "q quit$")
    for width, height in (1, 1), (200, 3), (3, 50), (21, 6):
        terminal.resize(width, height)
        for keys in "12345678?9":
            terminal.press(keys, "Down", "End", "m", "Escape", "Right")
    terminal.resize(140, 40)
    terminal.press("1")
    screen = terminal.expect_command("top", "mean/call +function +object", "q quit$")
    assert row_of(screen, "q quit") == 39


@long
@pytest.mark.parametrize("is_live", [False, True])
def test_random_keys_do_no_harm(terminal, spawn, is_live):
    if is_live:
        program = Phases(spawn, "--event=work")
        program.do("abs")
    else:
        profile(build(ROOT / "doc/routes.cc", "g++", "-O2", "-g"), options=["--event=connect"])
    view(terminal, program.pid if is_live else "profile")
    keys = [*"123456789 +-.uxnN!?mrtePiosaMcpfOjkhl", *["Enter", "Down", "BSpace"] * 4]
    keys += "Up Left Right NPage PPage Home End Tab BTab Escape C-l".split()
    lines = ["/a", "/::", "/none such", ":summary", ":calls", ":top by=line", ":timeline"]
    lines += [":heap by=line", ":cycles", ":status", ":unset all", ":top 'x", ":tree limit=0"]
    for _ in range(30):
        for key in random.choices(keys, k=12):
            terminal.press(key)
        terminal.enter(random.choice(lines))
        terminal.expect("(saved|running|stopped)$")
        terminal.click(random.randrange(3, 9), random.randrange(30), random.choice([0, 0, 2, 64]))
        terminal.resize(random.randrange(30, 130), random.randrange(10, 50))
    terminal.press("q")
    assert terminal.status() == 0


@long
def test_every_tab_opens_on_every_released_profile(terminal):
    folder = ROOT / "tests/profiles/087e20b"
    for path in sorted(folder.glob("*.profile")):
        terminal.start("view", f"--sysroot={folder}/root", path)
        terminal.expect(f"livegrind  {path.name}")
        terminal.press(*[key for tab in "12345678" for key in (tab, "End", "Enter", "BSpace")])
        terminal.enter(":summary")
        terminal.expect(r"^:summary\b", "instructions")
        terminal.press("q")
        assert terminal.status() == 0


def modes(terminal):
    flags = "alternate_on", "cursor_flag", "keypad_cursor_flag", "mouse_any_flag"
    return succeed("stty", "-g", "-F", terminal.ask("pane_tty")), [terminal.ask(f) for f in flags]


@long
@pytest.mark.parametrize(
    "way", ["q", "C-c", "C-z", "SIGINT", "SIGTSTP", "SIGTERM", "SIGHUP", "SIGSEGV", "SIGABRT"]
)
def test_the_terminal_is_given_back(terminal, way):
    """The shell would repair the modes, so a plainer one stands between."""
    phases_profile()
    viewing = shlex.join([LIVEGRIND, "view", QUICK, "profile"])
    script = f"ulimit -c 0; trap : TSTP; echo ready; read _; {viewing}; echo left; read _"
    terminal.enter(shlex.join(["sh", "-c", script]))
    terminal.expect("^ready$")
    before = modes(terminal)
    terminal.press("Enter")
    terminal.expect_command("top")
    during = modes(terminal)
    assert during != before
    (pid,) = map(int, children_of(*terminal.jobs()))
    if way.startswith("SIG"):
        os.kill(pid, getattr(signal, way))
    else:
        terminal.press(way)
    if way in ("C-z", "SIGTSTP"):
        wait_until(lambda: "\tT (stopped)" in Path(f"/proc/{pid}/status").read_text())
        wait_until(lambda: modes(terminal) == before)
        os.kill(pid, signal.SIGCONT)
        wait_until(lambda: modes(terminal) == during)
        terminal.expect_command("top")
        terminal.press("q")
    terminal.expect("^left$")
    assert modes(terminal) == before


@long
def test_it_ends_when_its_terminal_goes_even_under_nohup(terminal):
    phases_profile()
    view(terminal, QUICK, "profile", before="trap '' HUP;")
    (pid,) = terminal.jobs()
    terminal.tmux("respawn-pane", "-k")
    wait_until(lambda: is_gone(pid))
