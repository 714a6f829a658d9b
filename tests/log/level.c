/* Levels by category, and the list that sets them. */
#include "capture.h"

#include <stdio.h>

static const char *lines_shown(void)
{
    LUM_LOG_DEBUG("game", "game debug");
    LUM_LOG_INFO("game", "game info");
    LUM_LOG_WARNING("game", "game warning");
    LUM_LOG_ERROR("game", "game error");
    LUM_LOG_DEBUG("audio", "audio debug");
    LUM_LOG_ERROR("audio", "audio error");
    return captured();
}

#define DEFAULT_LINES "game info\ngame warning\ngame error\naudio error"

TEST(each_list_replaces_the_last_for_sites_that_have_run)
{
    capture_start();
    REQUIRE_TEXT(lines_shown(), DEFAULT_LINES);
    REQUIRE_OK(lum_log_set_levels("error,audio=debug"));
    REQUIRE_TEXT(lines_shown(), "game error\naudio debug\naudio error");
    REQUIRE_OK(lum_log_set_levels("game=off"));
    REQUIRE_TEXT(lines_shown(), "audio error");
    REQUIRE_OK(lum_log_set_levels("off,gam=debug,games=debug"));
    REQUIRE_TEXT(lines_shown(), "");
}

static const char *const spellings[] = {
    "warning,audio=debug",
    "audio=debug,warning",
    "WARN,Audio=Debug",
    " warning ,\taudio = debug\r\n",
    ",warning,,audio=debug,",
    "off,audio=off,warning,audio=debug",
    "\xef\xbb\xbfwarning,audio=debug",
    "warning\naudio=debug\n",
};

TEST_EACH(list_may_be_spelt_as_people_type_it, LUM_COUNT_OF(spellings))
{
    capture_start();
    REQUIRE_OK(lum_log_set_levels(spellings[_i]));
    REQUIRE_TEXT(lines_shown(), "game warning\ngame error\naudio debug\naudio error");
}

static const struct {
    const char *list, *complaint;
} bad_lists[] = {
    { "debug,loud", "\"loud\": the levels are debug, info" },
    { "debug,audio=", "\"audio=\"" },
    { "debug,audio", "\"audio\"" },
    { "debug,=info", "a category must come before" },
    { "debug,a=b=info", "\"a=b=info\"" },
    { "debu", "\"debu\"" },
    { "debugs", "\"debugs\"" },
    { "error audio=debug", "a comma" },
    { "error;audio=debug", "a comma" },
    { "\033[2J", "\"\\x1b[2J\"" },
    { " , ", "empty" },
    { "", "empty" },
    { NULL, "levels" },
};

TEST_EACH(bad_list_is_named_and_changes_nothing, LUM_COUNT_OF(bad_lists))
{
    capture_start();
    REQUIRE_FAILURE(lum_log_set_levels(bad_lists[_i].list), LUM_ERROR_INVALID, bad_lists[_i].complaint);
    REQUIRE_TEXT(lines_shown(), DEFAULT_LINES);
}

TEST(list_has_limits_on_names_and_their_number)
{
    char list[1024];
    size_t length = 0;
    for (int i = 0; i < 64; i++)
        length += (size_t)sprintf(list + length, "c%d=off,", i);
    REQUIRE_OK(lum_log_set_levels(list));
    sprintf(list + length, "more=off");
    REQUIRE_FAILURE(lum_log_set_levels(list), LUM_ERROR_LIMIT, "more than 64 categories");

    sprintf(list, "%063d=off", 0);
    REQUIRE_OK(lum_log_set_levels(list));
    sprintf(list, "%064d=off", 0);
    REQUIRE_FAILURE(lum_log_set_levels(list), LUM_ERROR_INVALID, "at most 63 bytes");
}

TEST(arguments_of_a_line_that_is_off_are_not_evaluated)
{
    int calls = 0;
    for (int i = 0; i < 2; i++)
        LUM_LOG_DEBUG("game", "%d", ++calls);
    REQUIRE_EQUAL(calls, 0);
}

TEST(categories_beyond_the_limit_share_one)
{
    REQUIRE_OK(lum_log_set_levels("other=off"));
    for (int i = 0; i < 1100; i++) {
        char name[16];
        sprintf(name, "c%d", i);
        REQUIRE_EQUAL(lum_log_site_open(&(lum_log_site){ 0 }, LUM_LOG_LEVEL_INFO, name), i < 1023);
    }
}
