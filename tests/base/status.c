/* Statuses and their messages. */
#include "base/status.h"
#include "support/test.h"

#include <errno.h>
#include <locale.h>
#include <stdlib.h>

TEST(message_can_be_wrapped_in_more_context)
{
    lum_fail(LUM_ERROR_INVALID, "line %d is empty", 3);
    REQUIRE_STATUS(lum_fail(LUM_ERROR_FAILED, "level.txt: %s", lum_error_message()), LUM_ERROR_FAILED);
    ck_assert_str_eq(lum_error_message(), "level.txt: line 3 is empty");
}

TEST_EACH(long_message_keeps_both_ends_and_whole_characters, 3)
{
    char name[3001] = "";
    for (size_t i = 0; i < 1000; i++)
        memcpy(name + 3 * i, "\xe2\x82\xac", 4);
    lum_fail_errno(ENOENT, "%.*scannot open %s", _i, "  ", name);
    REQUIRE_CONTAINS(lum_error_message(), "cannot open \xe2\x82\xac");
    REQUIRE_CONTAINS(lum_error_message(), "\xe2\x82\xac: No such file or directory");
    REQUIRE_STATUS(lum_error_status(), LUM_ERROR_NOT_FOUND);
    REQUIRE(setlocale(LC_CTYPE, "C.UTF-8"));
    REQUIRE(mbstowcs(NULL, lum_error_message(), 0) != (size_t)-1);
}

TEST(stale_message_is_not_blamed_on_a_callback)
{
    lum_fail(LUM_ERROR_INVALID, "old news");
    const uint32_t serial = lum_error_serial();
    ck_assert_str_eq(lum_error_since(serial, LUM_ERROR_INVALID), "invalid argument or data");
    lum_fail(LUM_ERROR_INVALID, "fresh news");
    ck_assert_str_eq(lum_error_since(serial, LUM_ERROR_INVALID), "fresh news");
    ck_assert_str_eq(lum_error_since(serial, LUM_ERROR_LIMIT), "limit reached");
}

TEST(status_from_a_later_release_has_a_text)
{
    ck_assert_str_eq(lum_status_text((lum_status)1000), "unknown status");
}
