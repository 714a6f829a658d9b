/* A message is what printf would have made of the arguments at the time of the call. */
#include "capture.h"

#include <errno.h>
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>
#include <wchar.h>

#define LIKE_PRINTF(...)                              \
    do {                                              \
        char wanted[2048];                            \
        const int error = errno;                      \
        LUM_LOG_INFO("test", __VA_ARGS__);            \
        REQUIRE_EQUAL(errno, error);                  \
        snprintf(wanted, sizeof wanted, __VA_ARGS__); \
        REQUIRE_TEXT(captured(), wanted);             \
        errno = error;                                \
    } while (0)

TEST(integers_print_as_printf_prints_them)
{
    capture_start();
    LIKE_PRINTF("plain, 100%% so");
    LIKE_PRINTF("%d %i %d %u %d", 0, INT_MIN, INT_MAX, UINT_MAX, -10);
    LIKE_PRINTF("%ld %lld %llu %zu %zd %td %jd", LONG_MIN, LLONG_MAX, ULLONG_MAX, SIZE_MAX, (ssize_t)-1, (ptrdiff_t)-5,
                INTMAX_MIN);
    LIKE_PRINTF("%hhd %hhu %hd %hu %hhx", (char)-3, (char)-3, (short)-4, (short)-4, (char)-1);
    LIKE_PRINTF("%x %#X %#o %08x %lx", -1, 255, 8, 0xbeef, -1L);
    LIKE_PRINTF("[%5d] [%-5d] [%+d] [% d] [%05d] [%.3d] [%.0d] [%'d]", 1, 2, 3, 4, -5, 6, 0, 1234567);
    LIKE_PRINTF("[%*d] [%*d] [%*.*d]", 6, 1, -6, 2, 8, 4, 3);
    LIKE_PRINTF("%c[%3c][%-3c] %p %20p %p", 'a', 'b', 'c', (void *)&errno, (void *)8, (void *)0);
}

TEST(floating_point_prints_as_printf_prints_it)
{
    capture_start();
    LIKE_PRINTF("%f %f %f %f %F", 0.0, -0.0, INFINITY, NAN, -INFINITY);
    LIKE_PRINTF("%.0f %.0f %.0f %.1f %.2f %.2f %.1f", 0.5, 1.5, 2.5, 0.25, 1.005, 9.999, -0.04);
    LIKE_PRINTF("%f %f %.30f", DBL_MAX, DBL_MIN, 0.1);
    LIKE_PRINTF("%e %G %g %a %10.3f %-10.3f| %+.2f %#.0f %lf", 1e10, 1e-10, 0.1, 1.0, 3.14159, 2.5, 1.0, 3.0, 4.5);
    LIKE_PRINTF("%d %Lf %.20Lg %s %*.*f %.*f", 1, 1.5L, 1.0L / 3, "after", 9, 2, 1.239, -1, 1.5);
}

TEST(fixed_point_digits_are_exact_for_any_magnitude)
{
    static char wanted[2 << 20];
    size_t length = 0;
    unsigned short seed[3] = { 1, 2, 3 };
    capture_start();
    for (int i = 0; i < 20000; i++) {
        const double fraction = i % 2 ? erand48(seed) - 0.5 : (double)(nrand48(seed) % 4096) / 4096;
        const double value = ldexp(fraction, (int)(nrand48(seed) % 150) - 85);
        const int precision = (int)(nrand48(seed) % 21);
        LUM_LOG_INFO("test", "%.*f", precision, value);
        length += (size_t)sprintf(wanted + length, "%s%.*f", i ? "\n" : "", precision, value);
    }
    REQUIRE_TEXT(captured(), wanted);
}

TEST(strings_and_errno_print_as_printf_prints_them)
{
    const char *volatile none = NULL;
    capture_start();
    LIKE_PRINTF("[%s] [%8s] [%-8s] [%.2s] [%*.*s] [%.*s] [%.s] [%s]", "a", "b", "c", "def", -5, 2, "ghi", -1, "jk", "l",
                "");
    LIKE_PRINTF("%s", none);
    errno = ENOENT;
    LIKE_PRINTF("%d: %m [%30m] [%.2m] %d", 1, 2);
    errno = 12345;
    LIKE_PRINTF("%m");
}

TEST(strings_are_copied_at_the_call)
{
    capture_start();
    char *name = strdup("before");
    LUM_LOG_INFO("test", "%s", name);
    strcpy(name, "after!");
    free(name);
    REQUIRE_TEXT(captured(), "before");
}

TEST(string_of_any_length_may_end_at_the_end_of_a_page)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(mprotect(pages + page, page, PROT_NONE) == 0);
    capture_start();
    for (size_t gap = 0; gap < 16; gap++) {
        char *end = pages + page - 1 - gap;
        memset(pages, 0, page);
        for (char *start = end; start > end - 40; start--) {
            LIKE_PRINTF("[%s]", start);
            start[-1] = (char)('0' + (end - start));
        }
    }
}

TEST(string_with_a_precision_needs_no_terminator)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(mprotect(pages + page, page, PROT_NONE) == 0);
    const char *word = memcpy(pages + page - 3, "abc", 3);
    capture_start();
    LUM_LOG_INFO("test", "%.3s %.*s", word, 3, word);
    REQUIRE_TEXT(captured(), "abc abc");
}

TEST(conversion_that_cannot_work_is_refused_in_the_line)
{
    int count = -1;
    capture_start();
    LUM_LOG_INFO("test", "a%n", &count);
    REQUIRE_TEXT(captured(), "[the log cannot format %n] a%n");
    REQUIRE_EQUAL(count, -1);
    LUM_LOG_INFO("test", "%d %ls", 1, L"wide");
    REQUIRE_TEXT(captured(), "[the log cannot format wide characters] %d %ls");
    LUM_LOG_INFO("test", "%2$s %1$d", 1, "two");
    REQUIRE_TEXT(captured(), "[the log cannot format numbered arguments] %2$s %1$d");
}

#define EIGHT(part) part part part part part part part part
#define EIGHT_VALUES(value) value, value, value, value, value, value, value, value

TEST(line_takes_64_arguments_and_no_more)
{
    capture_start();
    LIKE_PRINTF(EIGHT(EIGHT("%Lg")), EIGHT_VALUES(EIGHT_VALUES(7.0L)));
    LUM_LOG_INFO("test", EIGHT(EIGHT("%d")) "%d", EIGHT_VALUES(EIGHT_VALUES(7)), 8);
    REQUIRE_CONTAINS(captured(), "cannot format more than 64 arguments");
}

TEST(long_message_is_cut_between_characters_and_says_so)
{
    static char euros[3 * 10000 + 1];
    for (size_t i = 0; i < 10000; i++)
        memcpy(euros + 3 * i, "€", 3);
    capture_start();
    LUM_LOG_INFO("test", "%s%s%d", euros, euros, 5);
    const char *message = captured();
    REQUIRE_TEXT(message + 8192 / 3 * 3 - 3, "€ [cut]");
    LUM_LOG_INFO("test", "%*s|", INT_MAX / 2, "");
    REQUIRE_TEXT(captured() + 8191, "  [cut]");
}

TEST(newline_at_the_end_of_a_message_is_dropped)
{
    capture_start();
    LUM_LOG_INFO("test", "out of habit\n");
    REQUIRE_TEXT(captured(), "out of habit");
}
