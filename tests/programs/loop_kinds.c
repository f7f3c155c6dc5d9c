/* Each marked loop has the verdict that follows from its source. After `or` come those that are
 * also right for what a compiler may make of it. */
#include "program.h"

#include <math.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    N = 203,
    SIDE = 13
};

double a[N], b[N], out[N], grid[SIDE][SIDE], other[SIDE][SIDE], result, total;
int ints[N], more[N], bins[8], n = N, side = SIDE, global_scratch, next_number;
float singles[N];
static jmp_buf escape;

/* NOLINTNEXTLINE(bugprone-macro-parentheses): it is a name. */
#define EACH(i) for (int i = 0; i < n; i++)
#define CASE __attribute__((constructor)) NI static void

__attribute__((constructor(101))) static void fill(void)
{
    EACH(i)
    ints[i] = i * 37 % 101, singles[i] = a[i] = ints[i] + 1, b[i] = i + 1;
}

/* clang-format off */
CASE maps(void)
{
    int count = n;
    for (int i = 0; i < count; i++) /* is parallel */
        out[i] = a[i] * b[i];
    for (int i = count; i-- > 0;) /* is parallel */
        more[i] = ints[i] + i;
    for (int *at = more; at != more + count; at++) /* is parallel */
        *at *= 3;
    for (int i = 0; i < count; i += side) /* is parallel */
        out[i] = i;
    EACH (i) /* is parallel */
        if (ints[i] & 1)
            out[i] = 1;
        else
            singles[i] += 1;
    EACH (i) /* is parallel */
        out[i] = sin(a[i]) * 2 + sqrt(b[i]);
    for (int i = count - 1; i >= 0; --i) /* is parallel */
        out[i] = a[i] - 1;
    for (int i = 0; i < (side > 3 ? (count < 99 ? count : 99) : 7); i++) /* is parallel */
        out[i] = a[i] - 2;
    int i = 0;
    do { out[i] = a[i] + 1; } while (++i < count); /* is parallel */
}

CASE nests(void)
{
    int m = side;
    for (int i = 0; i < m; i++) /* is parallel */
        for (int j = 0; j < m; j++) /* is parallel */
            grid[i][j] = i + 2 * j;
    for (int i = 1; i < m; i++) /* is serial */
        for (int j = 0; j < m; j++) /* is parallel */
            grid[i][j] += grid[i - 1][j];
    for (int i = 0; i < m; i++) /* is parallel */
        for (int j = 0; j < m; j++) /* is parallel */
            for (int k = 0; k < m; k++) /* is reduction */
                other[i][j] += grid[i][k] * grid[k][j];
    double sum = 0;
    for (int i = 0; i < m; i++) /* is reduction */
        for (int j = 0; j < m; j++) /* is reduction */
            sum += grid[i][j];
    result = sum;
}

CASE switches(void)
{
    EACH (i) /* is parallel */
        switch (ints[i] % 7) {
        case 0: out[i] = a[i]; break;
        case 1: out[i] = b[i] * 2; break;
        case 2: singles[i] = 3; break;
        case 3: out[i] = a[i] / 3; break;
        case 4: out[i] = a[i] + b[i]; break;
        case 5: break;
        default: out[i] = -1;
        }
    int kept = 0;
    EACH (i) { /* is serial */
        switch (ints[i] % 7) {
        case 0: kept = i; break;
        case 1: kept = ints[i]; break;
        case 2: kept = i * 5; break;
        case 3: kept = i / 3; break;
        case 4: kept = (int)b[i]; break;
        case 5: break;
        default: kept = 9;
        }
        out[i] = kept;
    }
}

CASE integer_reductions(void)
{
    int sum = 0, bits = 0, all = -1, any = 0, low = 999, high = 0, count = 0, peak = 0;
    long wide = 0;
    unsigned product = 1;
    EACH (i) sum += ints[i]; /* is reduction */
    EACH (i) wide -= ints[i]; /* is reduction */
    EACH (i) bits ^= ints[i]; /* is reduction */
    EACH (i) all &= ints[i]; /* is reduction */
    EACH (i) any |= ints[i]; /* is reduction */
    EACH (i) product *= (unsigned)ints[i] | 1; /* is reduction */
    EACH (i) if (ints[i] < low) low = ints[i]; /* is reduction */
    EACH (i) high = ints[i] > high ? ints[i] : high; /* is reduction */
    EACH (i) peak = peak >= (int)b[i] ? peak : (int)b[i]; /* is reduction */
    EACH (i) if (ints[i] > 50) count++; /* is reduction */
    result = sum + (double)wide + bits + all + any + product + low + high + count + peak;
}

CASE floating_reductions(void)
{
    double sum = 0, product = 1, low = 999, high = 0, rising = 0, called = 0, both = 0;
    float single = 0;
    EACH (i) sum = a[i] * b[i] + sum; /* is reduction */
    EACH (i) product *= 1 + 1 / a[i]; /* is reduction */
    EACH (i) single += singles[i]; /* is reduction */
    EACH (i) low = a[i] < low ? a[i] : low; /* is reduction */
    EACH (i) if (high < fabs(a[i])) high = fabs(a[i]); /* is reduction */
    EACH (i) if (b[i] > rising) rising = b[i]; /* is reduction */
    EACH (i) called = fmax(called, a[i]); /* is reduction */
    EACH (i) total += exp(-a[i]); /* is reduction */
    EACH (i) { /* is reduction */
        both += a[i];
        if (ints[i] & 1)
            both -= b[i];
    }
    result = sum + product + low + high + rising + called + both + single;
}

NI static void add_to(double *sum, double amount) { *sum += amount; }
NI static int take_number(void) { return next_number++; }
NI static double twice(double x) { return 2 * x; }
NI static void set_to(double *place, double x) { *place = x; }
NI static double read_scratch(void) { return global_scratch; }

NI static void sum_through(double *sum, const double *from)
{
    EACH (i) *sum += from[i]; /* is reduction */
}

NI static void one_deeper(void)
{
    volatile double sum = 0;
    sum_through((double *)&sum, b);
}

CASE calls(void)
{
    double sum = 0, scratch = 0, x = 1;
    EACH (i) add_to(&sum, a[i]); /* is reduction */
    EACH (i) sum += twice(a[i]); /* is reduction */
    EACH (i) out[i] = take_number(); /* is serial */
    EACH (i) out[i] = x = twice(x); /* is serial */
    EACH (i) out[i] = x = cos(x); /* is serial */
    EACH (i) { /* is parallel or needs_copies */
        set_to(&scratch, a[i]);
        out[i] = scratch;
    }
    EACH (i) { /* is needs_copies */
        global_scratch = i;
        out[i] = read_scratch();
    }
    EACH (i) { /* is serial */
        add_to(&total, a[i]);
        if (i == n - 1)
            result = twice(total);
    }
    EACH (i) { /* is parallel */
        double *block = malloc(sizeof *block);
        set_to(block, a[i]);
        out[i] = *block;
        free(block);
    }
    sum_through(&sum, a);
    one_deeper();
    result += sum;
}

CASE no_reductions(void)
{
    double s = 0, x = 1, m = 0, best = 0, mixed = 1, late = 0, reset = 0, before = 0;
    int where = 0, kept = 0, cut = 0, hash = 0, truncated = 0, records = 0, top = 0;
    EACH (i) out[i] = s += a[i]; /* is serial */
    EACH (i) x = (x + 2 / x) / 2; /* is serial */
    EACH (i) m = a[i] - m; /* is serial */
    EACH (i) if (a[i] > 3) out[kept++] = a[i]; /* is serial */
    EACH (i) if (a[i] > best) best = a[i], where = i; /* is serial */
    EACH (i) if (ints[i] > top) top = ints[i], records++; /* is serial */
    EACH (i) mixed = mixed * 0.5 + a[i]; /* is serial */
    EACH (i) hash = (hash ^ ints[i]) + 7; /* is serial */
    EACH (i) truncated += a[i] / 3; /* is serial */
    EACH (i) cut = (cut + ints[i]) % 100; /* is serial */
    EACH (i) reset = ints[i] == 50 ? 0 : reset + a[i]; /* is serial */
    EACH (i) out[i] = out[i] / out[50]; /* is serial */
    EACH (i) bins[ints[i] % 8]++; /* is serial */
    EACH (i) { /* is serial */
        late += a[i];
        if (ints[i] == 0)
            out[i] = late;
    }
    EACH (i) { /* is serial or unknown */
        out[i] = a[i] - before;
        before = a[i];
    }
    register long in_register = 1;
    EACH (i) out[i] = in_register = in_register * 3 % 1001; /* is serial */
    for (int i = 1; i < n; i++) /* is serial */
        out[i] = out[i - 1] + 1;
    for (int i = 0; i < n - 1; i++) /* is needs_copies */
        out[i] = out[i + 1] + 1;
    result = s + x + m + best + mixed + where + kept + cut + hash + truncated + late + reset + records;
}

CASE scalars(void)
{
    double scratch, last = 0, sometimes = 0, pair[2];
    int slot = 0;
    for (int i = 0; i < n / 2; i++) { /* is parallel */
        scratch = a[i] * 2;
        out[slot] = last = scratch + 1;
        slot += 2;
    }
    EACH (i) if (ints[i] > 90) sometimes = a[i]; /* is needs_copies or serial */
    EACH (i) { /* is parallel */
        for (int j = 0; j < 2; j++)
            set_to(&pair[j], a[i] + j);
        out[i] = pair[0] * pair[1];
    }
    result = last + sometimes;
}

NI static void give_up_at(int i)
{
    if (i == 100)
        longjmp(escape, 1);
}

NI static int find(double wanted)
{
    EACH (i) /* is serial */
        if (a[i] == wanted)
            return i;
    return -1;
}

CASE control(void)
{
    EACH (i) { /* is serial */
        if (a[i] > 100)
            break;
        out[i] = 1;
    }
    for (int i = 0; i < N; i++) { /* is serial */
        if (b[i] < -99 || i == 150)
            break;
        out[i] = 4;
    }
    for (int i = 0; b[i] < 99; i++) /* is serial */
        out[i] = 2;
    EACH (i) { /* is parallel */
        if (a[i] < 0)
            abort();
        out[i] = 3;
    }
    result = find(-1);
    if (!setjmp(escape))
        EACH (i) give_up_at(i); /* is serial */
}

CASE kept_in_registers(void)
{
    int count = n;
    for (int i = 0; i < count - 1; i++) /* is serial */
        more[i + 1] = more[i] + 1;
}

CASE only_printed(void)
{
    char text[64];
    long sum = 0;
    double last = 0;
    EACH (i) sum += ints[i]; /* is reduction */
    result = snprintf(text, sizeof text, "%g", (double)sum);
    EACH (i) if (ints[i] > 90) last = a[i]; /* is needs_copies or serial */
    result = snprintf(text, sizeof text, "%g", last);
}

CASE files(void)
{
    FILE *file = fopen("/dev/null", "w");
    int fd = fileno(file);
    EACH (i) fprintf(file, "%d\n", ints[i]); /* is serial */
    EACH (i) more[i] = (int)write(fd, &ints[i], 1); /* is serial */
    fclose(file);
}
/* clang-format on */

int main(void)
{
    return 0;
}
