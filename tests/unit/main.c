#include "tests/unit/unit.h"

enum {
    MAX_TESTS = 256
};

static struct CMUnitTest tests[MAX_TESTS];
static size_t n_tests;

void unit_register(const char *name, CMUnitTestFunction test)
{
    assert_true(n_tests < MAX_TESTS);
    tests[n_tests++] = (struct CMUnitTest){ .name = name, .test_func = test };
}

int main(int argc, char **argv)
{
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return _cmocka_run_group_tests("unit", tests, n_tests, NULL, NULL) != 0;
}
