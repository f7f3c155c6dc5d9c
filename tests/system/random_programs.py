"""Writes random C++ programs that count their own calls, and print `caller callee count`."""

import random

N_FUNCTIONS = 24

PRELUDE = """
#include "program.h"
#include <csetjmp>
#include <csignal>
#include <cstdio>

enum { N = %d, CLEANUP = N, ON_SIGNAL, SIGNAL, MAIN, N_NAMES };
static unsigned counts[N_NAMES][N_NAMES], state = %d, signal_depth;
static int signal_fuel;
static volatile int sink;
/* Where a longjmp may go, and whether a throw is caught, without skipping a destructor. */
static sigjmp_buf *landing;
static bool is_caught;
extern int (*const table[N])(int);

#define INLINE inline __attribute__((always_inline))
#define CALL(from, to) (counts[from][to]++, f##to(fuel - 1))
#define ENTER(jump, caught) \\
    sigjmp_buf *volatile old_landing = landing; volatile bool was_caught = is_caught; \\
    landing = jump, is_caught = caught
#define LEAVE() landing = old_landing, is_caught = was_caught

static INLINE unsigned draw(unsigned n)
{ return ((state = state * 1103515245 + 12345) >> 16) %% n; }
NI void cleanup() { sink++; }
template <int from> struct guard {
    INLINE ~guard() { counts[from][CLEANUP]++; cleanup(); }
};
"""

ENDING = """
NI void on_signal(int)
{
    counts[SIGNAL][ON_SIGNAL]++;
    unsigned to = draw(N), depth = signal_depth++;
    bool was_caught = is_caught;
    is_caught = false;
    counts[ON_SIGNAL][to]++;
    sink = table[to](signal_fuel);
    is_caught = was_caught, signal_depth = depth;
}

static void print_name(int number)
{
    static const char *const others[] = { "cleanup", "on_signal", "[signal]", "main" };
    number < N ? printf("f%d ", number) : printf("%s ", others[number - N]);
}

int main()
{
    struct sigaction action = {};
    action.sa_handler = on_signal;
    action.sa_flags = SA_NODEFER;
    sigaction(SIGUSR1, &action, 0);
    for (int round = 0; round < 4 * N; round++) {
        counts[MAIN][round % N]++;
        signal_depth = 0;
        sink = table[round % N](6);
    }
    for (int from = 0; from < N_NAMES; from++)
        for (int to = 0; to < N_NAMES; to++)
            if (counts[from][to])
                print_name(from), print_name(to), printf("%u\\n", counts[from][to]);
}
"""

# In these, @ is the function's own number, and each $ another's.
STATEMENTS = [
    "sink = CALL(@, $);",
    "sink = CALL(@, @);",
    "for (int i = draw(3); i; i--) sink = CALL(@, $);",
    "{ unsigned to = draw(N); counts[@][to]++; sink = table[to](fuel - 1); }",
    "switch (draw(9)) { case 0: sink = CALL(@, $); break; case 1: sink = 3; break;"
    " case 2: sink = CALL(@, $); case 3: sink += 5; break; case 4: sink *= 7; break;"
    " case 5: sink ^= 9; }",
    "if (!draw(3)) return CALL(@, $);",
    "if (!draw(3)) { unsigned to = draw(N); if (to != @) { counts[@][to]++;"
    " return table[to](fuel - 1); } }",
    "{ sigjmp_buf here; ENTER(&here, is_caught); if (!sigsetjmp(here, 1)) sink = CALL(@, $);"
    " else { LEAVE(); sink = CALL(@, $); } LEAVE(); }",
    "if (landing && !draw(3)) siglongjmp(*landing, 1);",
    "{ ENTER(0, true); try { sink = CALL(@, $); } catch (int) { is_caught = false;"
    " landing = 0; sink = CALL(@, $); if (was_caught && !draw(3)) throw; } LEAVE(); }",
    "if (is_caught && !draw(3)) throw 1;",
    "{ ENTER(0, is_caught); guard<@> held; sink = CALL(@, $); LEAVE(); }",
    "if (signal_depth < 3 && !draw(4)) { signal_fuel = fuel - 1; raise(SIGUSR1); }",
]


def write_function(chance, number):
    others = [other for other in range(N_FUNCTIONS) if other != number]
    lines = ["if (fuel <= 0) return sink;", *chance.choices(STATEMENTS, k=chance.randint(2, 5))]
    lines.append(chance.choice(["return sink;", "return CALL(@, $);"]))
    body = "\n    ".join(lines).replace("@", str(number))
    while "$" in body:
        body = body.replace("$", str(chance.choice(others)), 1)
    return f"NI int f{number}(int fuel)\n{{\n    {body}\n}}\n"


def write_program(seed, path):
    chance = random.Random(seed)
    numbers = range(N_FUNCTIONS)
    parts = [PRELUDE % (N_FUNCTIONS, chance.getrandbits(31))]
    parts += [f"NI int f{number}(int fuel);" for number in numbers]
    parts += [write_function(chance, number) for number in numbers]
    parts.append(f"int (*const table[N])(int) = {{ {', '.join(f'f{n}' for n in numbers)} }};")
    path.write_text("\n".join([*parts, ENDING]))
    return path
