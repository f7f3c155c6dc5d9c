"""How long the page takes to open, and how merging grows with the number of profiles."""

import tempfile
import time
from pathlib import Path
from statistics import median

import workloads
from browser import Chromium
from usage import measure

N_OPENINGS = 5


def profile(livegrind: str, name: str, directory: Path) -> None:
    measure([livegrind, "run", "-o", name, *workloads.prepare(name, directory)], directory)


def report_page(livegrind: str, directory: Path) -> None:
    profile(livegrind, "cc1", directory)
    export = measure([livegrind, "report", "cc1", "export", "html", "page.html"], directory)
    page = directory / "page.html"
    browser = Chromium()
    samples = []
    for _ in range(N_OPENINGS):
        start = time.perf_counter()
        browser.open(page)
        samples.append(time.perf_counter() - start)
    browser.quit()
    print("\n| Page | export s |   MB | opens, median s | worst s |")
    print("|------|---------:|-----:|----------------:|--------:|")
    figures = f"{export.cpu_s:8.2f} | {page.stat().st_size / 1e6:4.1f} | {median(samples):15.2f}"
    print(f"| cc1  | {figures} | {max(samples):7.2f} |")


def report_merge(livegrind: str, directory: Path) -> None:
    profile(livegrind, "lua", directory)
    print("\n| Profiles of lua | MB in | merge s | ms for each | peak MiB |")
    print("|----------------:|------:|--------:|------------:|---------:|")
    for count in (10, 100, 1000):
        usage = measure([livegrind, "merge", "-o", "merged", *["lua"] * count], directory)
        size_mb = count * (directory / "lua").stat().st_size / 1e6
        times = f"{usage.cpu_s:7.2f} | {1000 * usage.cpu_s / count:11.1f}"
        print(f"| {count:15} | {size_mb:5.0f} | {times} | {usage.peak_kib / 1024:8.1f} |")


def report(livegrind: str) -> None:
    with tempfile.TemporaryDirectory() as directory:
        report_merge(livegrind, Path(directory))
        report_page(livegrind, Path(directory))
