// Loops that reach a variable by a second way, and some that only seem to.
#define CASE __attribute__((constructor, noinline)) static void

double in[208], out[208];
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

int main()
{
}
