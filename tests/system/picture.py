"""`make picture`: two screens of the view on the tutorial's program, as the SVG of the README."""

import contextlib
import re
import sys
import tempfile
from html import escape
from pathlib import Path

from harness import LIVEGRIND, ROOT, succeed
from terminal import Look, Terminal

WIDTH = 104
CELL_WIDTH, CELL_HEIGHT, MARGIN = 8.4, 18, 8
BOLD, FAINT, REVERSE = 1, 2, 7
PAPER, INK = "#1d2026", "#d8dbe0"
BASIC = ["#16181d", "#f27983", "#8fc974", "#e5c07b", "#61afef", "#c678dd", "#5bc0cc", INK]


def colour(number: int | None, usual: str) -> str:
    if number is None or number < len(BASIC):
        return usual if number is None else BASIC[number]
    levels = [(number - 16) // place % 6 for place in (36, 6, 1)]
    return "#" + "".join(f"{level and 55 + 40 * level:02x}" for level in levels)


def draw_run(text: str, look: Look, column: int, top: int) -> str:
    ink, paper = colour(look.foreground, INK), colour(look.background, PAPER)
    if REVERSE in look.attributes:
        ink, paper = paper, ink
    shapes = ""
    if paper != PAPER:
        place = f'x="{column * CELL_WIDTH:.1f}" y="{top}" height="{CELL_HEIGHT}"'
        shapes = f'<rect {place} width="{len(text) * CELL_WIDTH:.1f}" fill="{paper}"/>'
    # Browsers would close up a wider gap.
    for words in re.finditer(r"\S+( \S+)*", text):
        place = f'x="{(column + words.start()) * CELL_WIDTH:.1f}" y="{top + 14}"'
        style = f' fill="{ink}"' * (ink != INK) + ' font-weight="bold"' * (BOLD in look.attributes)
        style += ' opacity=".6"' * (FAINT in look.attributes)
        shapes += f'<text {place} textLength="{len(words[0]) * CELL_WIDTH:.1f}"{style}>'
        shapes += f"{escape(words[0], quote=False)}</text>"
    return shapes


def draw(rows: list[list[tuple[str, Look]]]) -> str:
    width, height = round(WIDTH * CELL_WIDTH) + 2 * MARGIN, len(rows) * CELL_HEIGHT + 2 * MARGIN
    box = f"{-MARGIN} {-MARGIN} {width} {height}"
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" viewBox="{box}" fill="{INK}"',
        ' font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="14">',
        f'<rect x="{-MARGIN}" y="{-MARGIN}" width="{width}" height="{height}" fill="{PAPER}"/>',
    ]
    for number, row in enumerate(rows):
        column, shapes = 0, ""
        for text, look in row:
            shapes += draw_run(text, look, column, number * CELL_HEIGHT)
            column += len(text)
        lines.append(shapes)
    return "\n".join([*lines, "</svg>\n"])


def take_screens() -> list[list[tuple[str, Look]]]:
    source = Path("routes.cc")
    source.write_text((ROOT / "doc/routes.cc").read_text())
    succeed("g++", "-O2", "-g", f"-fdebug-prefix-map={Path.cwd()}=.", source, "-o", "routes")
    succeed(LIVEGRIND, "run", "-o", "routes.profile", "./routes")
    with contextlib.closing(Terminal(WIDTH, 18)) as terminal:
        terminal.start("view", "routes.profile")
        terminal.expect_command("top")
        terminal.enter("/Search::leave")
        terminal.press("Escape", "4")
        terminal.expect_command("tree", "«▏Search::leave")
        flame = terminal.runs()
        terminal.press("o", "5", ".")
        terminal.expect_command("annotate Search::leave keep=mine", "«.*roads = ")
        return [*flame, [], *terminal.runs()]


if __name__ == "__main__":
    picture = Path(sys.argv[1]).absolute()
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        picture.write_text(draw(take_screens()))
