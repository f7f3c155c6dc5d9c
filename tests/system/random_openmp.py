"""C programs of random loops, each put together from pieces of which some allow threads."""

import random

N = 96
# With @ for a number of the piece's own. Its variables are printed after the loop.
SAFE = [
    ("", "out[@][i] = a[i] * 3 + b[i];", ""),
    ("", "out[@][N - 1 - i] += a[i];", ""),
    ("long v@ = 5;", "v@ += a[i];", "v@"),
    ("long v@ = 5;", "if (a[i] % 3)\nv@ -= b[i];", "v@"),
    ("double v@ = 0.5;", "v@ += d[i] * d[i];", "v@"),
    ("double v@ = 2;", "v@ *= d[i];", "v@"),
    ("long v@ = 1;", "v@ ^= a[i];", "v@"),
    ("long v@ = 0;", "v@ |= 1L << a[i] % 40;", "v@"),
    ("long v@ = -1;", "if (a[i] > v@)\nv@ = a[i];", "v@"),
    ("double v@ = 9;", "v@ = d[i] < v@ ? d[i] : v@;", "v@"),
    ("long v@;", "v@ = a[i] + 1;\nout[@][i] = v@ * v@;", ""),
    ("long v@ = 0;", "v@ = a[i] - b[i];\nout[@][i] = v@;", "v@"),
    ("long v@;", "if (a[i] & 1) {\nv@ = b[i];\nout[@][i] = v@ * v@;\n}", ""),
    ("long v@;", "if (a[i] & 1)\nv@ = b[i];\nelse\nv@ = a[i];\nout[@][i] = v@;", ""),
    ("int v@ = 1;", "out[@][v@] = a[i];\nv@ += 2;", ""),
    ("int v@ = 0;", "out[@][v@++] = b[i];", "v@"),
    ("long *v@ = out[@];", "*v@++ = a[i];", ""),
    ("int v@;", "for (v@ = 0; v@ < 5; v@++)\nout[@][i] += a[i + v@];", ""),
    ("", "{\nlong own = a[i];\nout[@][i] = own * own;\n}", ""),
    ("", "total[@] += b[i];", ""),
    ("long v@ = 0;", "add(&v@, a[i]);", "v@"),
    ("static long v@;", "v@ = b[i] * 2;\nout[@][i] = v@;", ""),
    (
        "long v@[8];",
        "for (int k = 0; k < 8; k++)\nv@[k] = a[i + k];\nout[@][i] = v@[a[i] & 7];",
        "",
    ),
    ("", "{\nlong own = out[@][i];\nout[@][i] = out[@][N + i] + 1;\nout[@][N + i] = own;\n}", ""),
    (
        "",
        "{\nstruct pair own = pairs[@][i];\npairs[@][i].x = own.y + 1;\npairs[@][i].y = own.x;\n}",
        "",
    ),
    (
        "struct pair v@;",
        "v@ = pairs[@][i];\npairs[@][i].x = v@.y + a[i];\npairs[@][i].y = v@.x;",
        "",
    ),
    ("long v@;", "ROTATE(v@, out[@][i], out[@][N + i]);", ""),
    ("long v@ = 3;", "ADD(v@, b[i]);", "v@"),
]
UNSAFE = [
    ("", "out[@][i + 1] = out[@][i] + a[i];", ""),
    ("", "out[@][i] = out[@][i + 3] + a[i];", ""),
    ("long v@ = 0;", "v@ += a[i];\nout[@][i] = v@;", ""),
    ("int v@ = 0;", "if (a[i] & 1)\nout[@][v@++] = a[i];", ""),
    ("long v@ = 1;", "v@ = a[i] - v@;", "v@"),
    ("long v@ = 1;", "v@ = (v@ * 3 + a[i]) % 1001;", "v@"),
    ("long v@ = 7;", "out[@][i] = v@;\nv@ = a[i];", ""),
    ("long v@ = 7;", "if (a[i] % 5 == 0)\nv@ = b[i];", "v@"),
    ("long v@ = 7;", "if (a[i] % 5 == 0)\nv@ = b[i];\nout[@][i] = v@;", ""),
    ("", "tally(a[i]);", ""),
    ("struct { long n; } v@ = { 0 };", "v@.n += a[i];", "v@.n"),
    ("long v@ = 0, *p@ = &v@;", "*p@ = a[i];\nout[@][i] = v@;", ""),
    ("", "if (i == 70 + a[0] % 2)\nbreak;", ""),
]
PRELUDE = f"""#include <stdio.h>
#define N {N}
long a[2 * N], b[2 * N], out[4][2 * N + 2], total[4], tallied;
double d[N];
struct pair {{ long x, y; }} pairs[4][N];
#define ROTATE(scratch, x, y) (scratch = x, x = y + 1, y = scratch)
#define ADD(sum, amount) sum += amount
void add(long *sum, long amount) {{ *sum += amount; }}
void tally(long amount) {{ tallied += amount; }}
void show(void)
{{
unsigned long hash = tallied + total[0] + total[1] + total[2] + total[3];
for (long *cell = out[0]; cell < out[0] + sizeof out / sizeof(long); cell++)
hash = hash * 31 + *cell;
for (struct pair *pair = pairs[0]; pair < pairs[0] + 4 * N; pair++)
hash = hash * 31 + pair->x - 2 * pair->y;
printf("%lu\\n", hash % 1000003);
}}
"""


def make(seed, n_loops):
    """The source, and for the line of each loop whether all of its pieces allow threads."""
    chance = random.Random(seed)
    text = PRELUDE
    is_safe = {}
    for number in range(n_loops):
        pieces = chance.sample(SAFE, chance.randint(1, 3))
        has_trap = chance.random() < 0.35
        pieces += [chance.choice(UNSAFE)] * has_trap
        chance.shuffle(pieces)
        pieces = [[part.replace("@", str(n)) for part in piece] for n, piece in enumerate(pieces)]
        before, body, results = ([part for part in parts if part] for parts in zip(*pieces))
        is_outside = chance.random() < 0.3
        text += f"__attribute__((noinline)) void loop{number}(int n)\n{{\n"
        text += "".join(line + "\n" for line in before + ["int i;"] * is_outside)
        is_safe[text.count("\n") + 1] = not has_trap
        text += f"for ({'' if is_outside else 'int '}i = 0; i < n; i++) {{\n"
        is_crowded = chance.random() < 0.3
        text += "\n".join(body).replace("\n", " " if is_crowded else "\n") + "\n}\n"
        text += "".join(f'printf("%.17g\\n", (double){result});\n' for result in results)
        text += "show();\n}\n"
    text += "int main(int argc, char **argv)\n{\nunsigned state = argc;\n"
    text += "for (int i = 0; i < 2 * N; i++) {\nstate = state * 1103515245 + 12345;\n"
    text += "a[i] = state >> 22;\nb[i] = state >> 12 & 255;\nd[i / 2] = 0.9 + b[i] / 1e3;\n}\n"
    text += "".join(f"loop{number}(N * argc);\n" for number in range(n_loops))
    return text + "}\n", is_safe
