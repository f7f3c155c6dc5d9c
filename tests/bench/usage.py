"""What one command costs."""

import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Usage:
    cpu_s: float
    peak_kib: float


def measure(command: list[str], directory: Path) -> Usage:
    """User and system time, children included, and the largest resident size among them."""
    with tempfile.TemporaryFile() as log:
        child = subprocess.Popen(command, cwd=directory, stdout=subprocess.DEVNULL, stderr=log)
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = status
        if status:
            log.seek(0)
            sys.exit(f"{' '.join(command)} failed:\n{log.read().decode()}")
    return Usage(usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
