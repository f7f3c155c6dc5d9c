// Loops that an OpenMP line would spoil, though the run does not show it; and some that seem so.
#include <algorithm>

#define CASE __attribute__((constructor, noinline)) static void

double in[208], out[208];
unsigned long lengths[208];
int n = 200;
volatile double sink;
static double shared;

struct Point {
    double x, y;

    void step()
    {
        x += y;
    }
} points[208];

static void load(int i)
{
    shared = in[i];
}

static void store(int i)
{
    out[i] = shared * shared + 1;
}

static void store_own(int i, double value)
{
    double first = value, shared = first + 1;
    out[i] = shared;
}

CASE through_callees()
{
    for (int i = 0; i < n; i++) { // has no line
        shared = in[i];
        store(i);
    }
}

CASE only_in_callees()
{
    for (int i = 0; i < n; i++) { // has no line
        load(i);
        store(i);
    }
}

CASE beside_a_namesake()
{
    for (int i = 0; i < n; i++) { // has its line
        shared = in[i];
        store_own(i, shared);
    }
}

CASE through_a_pointer()
{
    double pair[2];
    const double *first = pair;
    for (int i = 0; i < n; i++) { // has no line
        pair[0] = in[i], pair[1] = 3;
        out[i] = first[i & 1];
    }
}

CASE through_a_reference_inside()
{
    double scratch;
    for (int i = 0; i < n; i++) { // has no line
        double &same = scratch;
        same = in[i];
        out[i] = same * 2;
    }
}

CASE through_a_reference_outside()
{
    double scratch;
    double &same = scratch;
    for (int i = 0; i < n; i++) { // has no line
        same = in[i];
        out[i] = scratch * 2;
    }
}

CASE with_a_reference_to_an_element()
{
    for (int i = 0; i < n; i++) { // has its line
        double &element = out[i];
        element = element / 2 + in[i];
    }
}

static void halve(double value, double &half)
{
    half = value / 2;
}

CASE with_a_result_by_reference()
{
    for (int i = 0; i < n; i++) { // has its line
        double half;
        halve(in[i], half);
        out[i] = half + 1;
    }
}

CASE through_a_capture()
{
    double sum = 0;
    auto add = [&](double value) { sum += value; };
    for (int i = 0; i < n; i++) // has no line
        add(in[i]);
    sink = sum;
}

CASE with_a_captured_counter()
{
    int i = 0;
    auto body = [&] { out[i] = in[i] + 1; };
    for (i = 0; i < n; i++) // has no line
        body();
}

CASE with_a_parameter_like_the_counter()
{
    int i = 0;
    auto each = [&](int i) { out[i] = in[i] + 1; };
    for (i = 0; i < n; i++) // has its line
        each(i);
}

CASE with_a_method()
{
    for (int i = 0; i < n; i++) // has its line
        points[i].step();
}

CASE with_a_second_step()
{
    for (int i = 0; i < n; i++) { // has no line
        out[i] = in[i] + 1;
        i += 1;
    }
}

CASE with_a_namesake_of_the_counter()
{
    for (int i = 0; i < n; i++) { // has its line
        double *cell = &out[i];
        for (int i = 0; i < 2; i++)
            *cell += in[i];
    }
}

CASE with_mixed_signs()
{
    for (int i = 0; i < n; i++)
        lengths[i] = i * 37 % 101;
    int longest = 0;
    for (int i = 0; i < n; i++) // has no line
        if (lengths[i] > (unsigned long)longest)
            longest = (int)lengths[i];
    for (int i = 0; i < n; i++) // has no line
        longest = (int)std::max<unsigned long>(longest, lengths[i] + 1);
    unsigned long widest = 0;
    for (int i = 0; i < n; i++) // has its line
        if (lengths[i] > widest)
            widest = lengths[i];
    sink = (double)(widest + longest);
}

CASE with_a_pointer_as_a_sum()
{
    const double *end = in;
    for (int i = 0; i < n; i++) // has no line
        end += i * 37 % 101 & 1;
    sink = *end;
}

CASE with_a_throw()
{
    for (int i = 0; i < n; i++) { // has no line
        if (in[i] < 0)
            throw i;
        out[i] = in[i] + 1;
    }
}

__attribute__((noinline)) static double element(const double *array, int index)
{
    return array[index];
}

CASE with_parts_of_two_uses()
{
    double bins[216];
    for (int i = 0; i < n + 16; i++)
        bins[i] = sink;
    for (int i = 0; i < n; i++) // has its line
        bins[i * 37 % 7] += in[i];
    for (int i = 0; i < n; i++) // has no line
        bins[i * 37 % 7] += element(bins, 8 + i);
    for (int i = 0; i < n; i++) { // has no line
        bins[i * 37 % 7] += 1;
        bins[8 + i] = in[i] + 1;
    }
    for (int i = 0; i < n; i++) { // has no line
        bins[0] = in[i];
        bins[8 + i] = bins[0] * bins[0] + 1;
    }
    sink = element(bins, n - 200) + element(bins, n);
}

CASE with_a_sum_that_is_cut_short()
{
    unsigned long sum = 0;
    for (int i = 0; i < n; i++) // has no line
        sum = (sum + lengths[i]) & 255;
    sink = (double)sum;
}

int main()
{
}
