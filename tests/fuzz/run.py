"""`make fuzz`: each target for a while, on a corpus that grows in the build tree."""

import os
import re
import secrets
import subprocess
import sys
import tempfile
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
SAMPLES = sorted((TESTS / "profiles").glob("version-*"))
# These have the kinds of record that the samples lack.
RELEASED = [
    path
    for name in ("all", "merged", "killed")
    for path in sorted((TESTS / "profiles").glob(f"*/{name}.profile"))
]
# Those that tests/check-all has just recorded, for the kinds that no release has.
FRESH = sorted(Path("obj").glob("fuzz-*.profile"))
REPORTS = re.findall(r'^ +"(.*)",$', (TESTS / "unit" / "every_report.h").read_text(), re.M)
# The first of link_command's tokens, with the seed of protocol.c.
TOKEN = b"@8c7f0aac"
PID_AT = 12
SEED = os.environ.get("SEED") or secrets.randbelow(2**31 - 1) + 1


def packet(payload: bytes) -> bytes:
    return b"$%s#%02x\0" % (payload, sum(payload) % 256)


def said(text: bytes) -> bytes:
    return packet(b"O" + text.hex().encode())


def with_pid(profile: bytes, pid: int) -> bytes:
    return profile[:PID_AT] + pid.to_bytes(4, "little") + profile[PID_AT + 4 :]


SEEDS = {
    "reader": [
        with_pid(path.read_bytes(), pid)
        for path in SAMPLES + RELEASED + FRESH
        for pid in range(2 * len(REPORTS))
    ],
    "commands": [line.replace("/dev/null", "out").encode() for line in REPORTS],
    "protocol": [
        packet(b"OK") + said(b"%s\nfine\n%s %s\n" % (TOKEN, TOKEN, end)) + packet(b"OK") + last
        for end in (b"ok", b"failed")
        for last in (said(b"stopped: now\n") + packet(b"T05"), packet(b"W0*!"))
    ],
}


def fuzz(target: Path, seconds: str) -> int:
    corpus = target.with_suffix(".corpus")
    corpus.mkdir(exist_ok=True)
    for number, seed in enumerate(SEEDS[target.name.removeprefix("fuzz-")]):
        (corpus / f"seed-{number}").write_bytes(seed)
    limits = [f"-max_total_time={seconds}", f"-seed={SEED}", "-timeout=10", "-rss_limit_mb=2048"]
    print(f"{target.name} runs with SEED={SEED}", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        return subprocess.call(
            [target, corpus, *limits, f"-artifact_prefix={target}.", "-verbosity=0"]
            + ["-print_final_stats=1"],
            cwd=scratch,
            env={**os.environ, "FUZZ_PROFILE": str(SAMPLES[-1]), "G_SLICE": "always-malloc"},
        )


if __name__ == "__main__":
    sys.exit(max(fuzz(Path(target).resolve(), sys.argv[1]) for target in sys.argv[2:]))
