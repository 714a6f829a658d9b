/* The main function of every test program: runs the registered tests and prints TAP. */
#include "support/test.h"

#include "config.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    MAX_TESTS = 1024,
    DEADLINE_SECONDS = 120
};

/* Check knows no skips, so one travels as a failure whose message starts with this. */
#define SKIP_MARK "# SKIP "

typedef struct registration {
    char suite[64]; /* the file's name, without folder or extension */
    const TTest *test;
    int rounds;
} registration;

static registration registered[MAX_TESTS];
static int registered_count;
static int run_count;
static int failure_count;

void test_register(const char *file, const TTest *test, int rounds)
{
    if (registered_count == MAX_TESTS) {
        fprintf(stderr, "a test program holds at most %d tests\n", MAX_TESTS);
        abort();
    }
    registration *entry = &registered[registered_count++];
    const char *base = strrchr(file, '/') ? strrchr(file, '/') + 1 : file;
    snprintf(entry->suite, sizeof entry->suite, "%.*s", (int)strcspn(base, "."), base);
    entry->test = test;
    entry->rounds = rounds;
}

void test_pause(void)
{
    nanosleep(&(struct timespec){ .tv_nsec = 50000 }, NULL);
}

void test_skip(const char *reason)
{
    ck_abort_msg(SKIP_MARK "%s", reason);
    abort();
}

bool has_driver(const char *name)
{
    char word[64];
    snprintf(word, sizeof word, " %s ", name);
    return !strstr(MISSING_DRIVERS, word);
}

void needs_drivers(const char *names)
{
    char name[32], reason[64];
    for (int length; sscanf(names, "%31s%n", name, &length) == 1; names += length) {
        snprintf(reason, sizeof reason, "the %s driver is not built", name);
        if (!has_driver(name))
            test_skip(reason);
    }
}

/* Every line is marked as a diagnostic, so that none can pass for a result. */
static void print_failure(TestResult *result)
{
    printf("# ");
    if (tr_rtype(result) == CK_FAILURE && tr_lfile(result))
        printf("%s:%d: ", tr_lfile(result), tr_lno(result));
    for (const char *next = tr_msg(result); next && *next; next++) {
        putchar(*next);
        if (*next == '\n')
            printf("# ");
    }
    putchar('\n');
}

static void report(const registration *entry, int round, TestResult *result)
{
    const bool skipped = tr_rtype(result) == CK_FAILURE && strncmp(tr_msg(result), SKIP_MARK, strlen(SKIP_MARK)) == 0;
    const bool passed = skipped || tr_rtype(result) == CK_PASS;
    printf("%s %d - %s: %s", passed ? "ok" : "not ok", ++run_count, entry->suite, entry->test->name);
    if (entry->rounds > 1)
        printf(" [%d]", round);
    if (skipped)
        printf(" %s", tr_msg(result));
    putchar('\n');
    if (!passed) {
        failure_count++;
        print_failure(result);
    }
    fflush(stdout);
}

/* A runner for each round puts its result right after whatever the round wrote to stderr. */
static void run_round(const registration *entry, int round)
{
    TCase *test_case = tcase_create(entry->test->name);
    tcase_set_timeout(test_case, DEADLINE_SECONDS);
    tcase_add_loop_test(test_case, entry->test, round, round + 1);
    Suite *suite = suite_create(entry->suite);
    suite_add_tcase(suite, test_case);

    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_SILENT);
    if (srunner_ntests_run(runner) > 0) { /* else CK_RUN_CASE or CK_RUN_SUITE left it out */
        TestResult **results = srunner_results(runner);
        report(entry, round, results[0]);
        free(results);
    }
    srunner_free(runner);
}

int main(void)
{
    for (int i = 0; i < registered_count; i++)
        for (int round = 0; round < registered[i].rounds; round++)
            run_round(&registered[i], round);
    if (run_count == 0) {
        puts("Bail out! No test was selected.");
        return EXIT_FAILURE;
    }
    printf("1..%d\n", run_count);
    return failure_count == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
