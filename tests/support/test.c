/* The main function of every test program: runs the registered tests and prints TAP. */
#include "support/test.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    MAX_TESTS = 1024,
    DEADLINE_SECONDS = 120
};

static struct {
    const char *file;
    const TTest *test;
    int rounds;
} registered[MAX_TESTS];
static int registered_count;

void test_register(const char *file, const TTest *test, int rounds)
{
    if (registered_count == MAX_TESTS)
        abort();
    registered[registered_count].file = file;
    registered[registered_count].test = test;
    registered[registered_count++].rounds = rounds;
}

void test_pause(void)
{
    nanosleep(&(struct timespec){ .tv_nsec = 50000 }, NULL);
}

/* Check keeps the name, so it stays reachable from here. */
static Suite *suite_for(const char *file)
{
    static char names[MAX_TESTS][64];
    static int count;
    const char *base = strrchr(file, '/') ? strrchr(file, '/') + 1 : file;
    snprintf(names[count], sizeof names[count], "%.*s", (int)strcspn(base, "."), base);
    return suite_create(names[count++]);
}

int main(void)
{
    SRunner *runner = srunner_create(NULL);
    Suite *suite = NULL;
    for (int i = 0; i < registered_count; i++) {
        if (i == 0 || strcmp(registered[i].file, registered[i - 1].file) != 0) {
            suite = suite_for(registered[i].file);
            srunner_add_suite(runner, suite);
        }
        TCase *test_case = tcase_create(registered[i].test->name);
        tcase_set_timeout(test_case, DEADLINE_SECONDS);
        tcase_add_loop_test(test_case, registered[i].test, 0, registered[i].rounds);
        suite_add_tcase(suite, test_case);
    }
    srunner_set_tap(runner, "-");
    srunner_run_all(runner, CK_SILENT);
    const bool passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
