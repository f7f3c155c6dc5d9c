"""A target is a CPU with a compiler: what builds a program, and what profiles it."""

from dataclasses import dataclass

import harness


@dataclass(frozen=True)
class Target:
    name: str
    cpu: str
    c_compiler: str
    cxx_compiler: str
    flags: tuple = ()
    runner: tuple = (harness.LIVEGRIND, "run")

    def build(self, source, *flags, output=None):
        compiler = self.cxx_compiler if str(source).endswith(".cc") else self.c_compiler
        return harness.build(source, compiler, "-g", *self.flags, *flags, output=output)

    def profile(self, *command, **how):
        made = harness.profile(*command, runner=self.runner, **how)
        assert made.json("summary")["cpu"] == self.cpu
        return made


def foreign(name, cpu, triplet, *flags):
    runner = (harness.ROOT / "tests" / "cross" / "run", cpu)
    return Target(name, cpu, f"{triplet}-gcc", f"{triplet}-g++", flags, runner)


NATIVE = [Target("gcc", "amd64", "gcc", "g++"), Target("clang", "amd64", "clang", "clang++")]
FOREIGN = [
    foreign("x86", "x86", "i686-linux-gnu"),
    foreign("arm64", "arm64", "aarch64-linux-gnu"),
    foreign("thumb", "arm", "arm-linux-gnueabihf", "-mthumb"),
    foreign("arm", "arm", "arm-linux-gnueabihf", "-marm"),
    foreign("ppc32", "ppc32", "powerpc-linux-gnu"),
    foreign("ppc64le", "ppc64le", "powerpc64le-linux-gnu"),
]
