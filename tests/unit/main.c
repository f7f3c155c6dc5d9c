#include "tests/unit/unit.h"

#include <glib.h>
#include <stdio.h>

enum {
    MAX_TESTS = 256
};

static struct CMUnitTest tests[MAX_TESTS];
static size_t n_tests;
static guint64 seed = 1;

void unit_register(const char *name, CMUnitTestFunction test)
{
    assert_true(n_tests < MAX_TESTS);
    tests[n_tests++] = (struct CMUnitTest){ .name = name, .test_func = test };
}

uint32_t unit_seed(uint32_t own)
{
    return own + ((uint32_t)seed - 1) * 1000003;
}

int main(int argc, char **argv)
{
    const char *given = g_getenv("SEED");
    if (given && *given && !g_ascii_string_to_unsigned(given, 10, 1, INT32_MAX, &seed, NULL)) {
        fprintf(stderr, "SEED must be a number from 1 to %d, not '%s'\n", INT32_MAX, given);
        return 2;
    }
    printf("The random tests run with SEED=%u\n", (unsigned)seed);
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    const char *left_out = g_getenv("UNITS_LEFT_OUT");
    if (left_out && *left_out)
        cmocka_set_skip_filter(left_out);
    return _cmocka_run_group_tests("unit", tests, n_tests, NULL, NULL) != 0;
}
