"""Random programs of inlined and recursive functions, against a model that knows every stack.

Their only cost that is compared is system calls, which no compiler adds to. A figure must be the
model's, unless its row says that it is an estimate or a lower bound."""

import os
import platform
import random
from collections import Counter
from pathlib import Path

import pytest

from harness import build, profile
from seeds import SEED

N_FUNCTIONS = 10
FUEL = 7
SEEDS = range(SEED, SEED + int(os.environ.get("SEEDS", 3)))
# The seed of a program whose hidden recursive function has two callers above `under=`.
RIVAL_CALLERS_OF_A_ROOT = 41
HEAD = """#include <sys/syscall.h>
#ifdef __x86_64__
#define COST() { long n = SYS_getppid; __asm__ volatile("syscall" : "+a"(n) : : "rcx", "r11"); }
#else
#define COST() __asm__ volatile("mov x8, %0; svc 0" : : "i"(SYS_getppid) : "x0", "x8")
#endif
"""


class Model:
    """A statement is (modulus, remainder, callee), where a callee of None is a system call."""

    def __init__(self, seed):
        self.random = chance = random.Random(seed)
        self.names = [f"f{number}" for number in range(N_FUNCTIONS)]
        self.inlined = set(chance.sample(self.names[1:], N_FUNCTIONS // 2))
        self.bodies = {}
        for place, name in enumerate(self.names):
            later = self.names[place + 1 :]
            earlier = [other for other in self.names[: place + 1] if other not in self.inlined]
            callees = chance.sample(later[:4], min(2, len(later))) + [None, None]
            callees += [chance.choice(earlier)] * (seed % 3 != 0 and chance.random() < 0.4)
            moduli = [chance.choice([1, 1, 1, 2, 3]) for _ in callees]
            self.bodies[name] = [(m, chance.randrange(m), c) for m, c in zip(moduli, callees)]
        self.costs, self.calls = Counter(), Counter()
        for fuel in (FUEL, FUEL - 1):
            self.run(("main", "f0"), fuel)

    def run(self, stack, fuel):
        self.calls[stack] += stack[-1] not in self.inlined
        for modulus, remainder, callee in self.bodies[stack[-1]]:
            if fuel % modulus == remainder and not callee:
                self.costs[stack] += 1
            elif fuel % modulus == remainder and fuel:
                self.run((*stack, callee), fuel - 1)

    def source(self):
        def head(name):
            kind = "inline __attribute__((always_inline))"
            return (
                f"static {kind if name in self.inlined else '__attribute__((noipa))'} void {name}"
            )

        lines = [HEAD, *(f"{head(name)}(int);" for name in self.names)]
        for name, body in self.bodies.items():
            lines.append(f"{head(name)}(int fuel) {{")
            for modulus, remainder, callee in body:
                action = f"if (fuel) {callee}(fuel - 1)" if callee else "COST()"
                lines.append(f"if (fuel % {modulus} == {remainder}) {{ {action}; }}")
            lines.append("}")
        return "\n".join([*lines, f"int main(void) {{ f0({FUEL});\nf0({FUEL - 1}); }}\n"])

    def figures(self, under, hidden):
        """Self costs, inclusive costs and calls by function; and calls by caller and callee."""
        own, inclusive, calls, edges = Counter(), Counter(), Counter(), Counter()
        for stack, n_calls in self.calls.items():
            if under not in stack:
                continue
            kept = [name for name in stack[stack.index(under) :] if name not in hidden]
            own[(kept or ["[hidden]"])[-1]] += self.costs[stack]
            for name in set(kept or ["[hidden]"]):
                inclusive[name] += self.costs[stack]
            if stack[-1] not in hidden:
                calls[stack[-1]] += n_calls
                edges[[name for name in stack if name not in hidden][-2], stack[-1]] += n_calls
        return own, inclusive, calls, edges


def compare_tree(tree, functions, own):
    """A function's rows are marked unless they add up; and a lone one only if the function is."""
    for name, function in functions.items():
        rows = [row for row in tree["contexts"] if row["name"] == name]
        if not any(row.get("estimated") for row in rows):
            assert sum(row["self"] for row in rows) == own[name], name
        elif len(rows) == 1 and rows[0]["calls"]:
            assert function.get("estimated"), name


def compare(made, model, under, hidden):
    """Returns how many rows were exact."""
    options = ["inlined=on", f"under={under}", *(f"hide={name}" for name in hidden)]
    made.check_laws(*options)
    report = made.json("top", "metric=syscalls", *options)
    own, inclusive, calls, edges = model.figures(under, hidden)
    is_partial = "only what is known to have run under it" in " ".join(report["notes"])
    if "The total is an estimate" not in " ".join(report["notes"]):
        assert report["total"] <= sum(own.values()), options
        assert report["total"] == sum(own.values()) or is_partial, options
    if is_partial:
        return 0
    rows = {row["name"]: row for row in report["functions"]}
    assert not set(rows) & set(hidden)
    for name, row in rows.items():
        assert row["calls"] == calls[name] + (name == "main"), (name, options)
        assert row.get("inlined", False) <= (name in model.inlined)
        if row.get("estimated"):
            continue
        assert row["self"] == own[name], (name, options)
        assert row["inclusive"] <= inclusive[name], (name, options)
        assert row.get("inclusive_is_lower_bound") or row["inclusive"] == inclusive[name], (
            name,
            options,
        )
    compare_tree(made.json("tree", "metric=syscalls", "limit=all", *options), rows, own)
    sites = made.json("calls", *options)["calls"]
    guessed = {row["callee"] for row in sites if row.get("estimated")}
    for edge, count in edges.items():
        found = sum(row["count"] for row in sites if (row["caller"], row["callee"]) == edge)
        assert found == count or edge[1] in guessed, (edge, options)
    return sum(not row.get("estimated") for row in rows.values())


@pytest.mark.parametrize("seed", sorted({*SEEDS, RIVAL_CALLERS_OF_A_ROOT}))
def test_figures_are_the_models_or_are_marked(seed):
    if platform.machine() not in ("x86_64", "aarch64"):
        pytest.skip("the program has no system call for this CPU")
    model = Model(seed)
    Path("random.c").write_text(model.source())
    program = build(Path("random.c").absolute(), "gcc", "-g", f"-O{seed % 2}")
    made = profile(program, options=["--with=syscalls"]).quick
    ran = sorted({stack[-1] for stack in model.costs if model.costs[stack]})
    n_exact = compare(made, model, "main", [])
    for _ in range(4):
        under = model.random.choice(["main", *ran])
        hidden = model.random.sample(ran, min(len(ran), model.random.choice([0, 2, 4])))
        n_exact += compare(made, model, under, hidden)
    assert n_exact
