/* A game's own preferences, the window's and the volumes, and the file that keeps them. */
#include "asset/fixture.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct options {
    float sensitivity;
    int32_t quality;
    lum_vec2 corner;
    uint64_t seed;
    bool subtitles;
    char name[32];
} options;

static lum_status declare(lum_engine *own)
{
    lum_window_set_fullscreen(own, true);
    return LUM_PREFERENCES(own, options, LUM_FIELD(options, sensitivity), LUM_FIELD(options, quality),
                           LUM_FIELD(options, corner), LUM_FIELD(options, seed), LUM_FIELD(options, subtitles),
                           LUM_FIELD(options, name), LUM_ENUM_NAMES(quality, "low|medium|high"),
                           LUM_FORMER_FIELD(subtitles, "captions"),
                           LUM_INITIAL(&(options){ .sensitivity = 1, .quality = 1, .name = "Ann" }));
}

static options *begin(int round)
{
    start_module(MODULE(.declare = declare), "%s --preferences own.ini", workers(round % WORKER_ROUNDS));
    return lum_preferences_game(engine);
}

static void end(void)
{
    REQUIRE_EQUAL(lum_engine_stop(engine), 0);
    lum_engine_destroy(engine);
}

TEST_EACH(changes_and_only_those_are_stored_and_the_next_run_has_them, ASSET_ROUNDS)
{
    prepare(_i);
    options *own = begin(_i);
    REQUIRE(own->sensitivity == 1 && lum_preferences_window(engine)->fullscreen);
    REQUIRE_OK(lum_engine_step(engine, 2));
    end();
    REQUIRE(access("own.ini", F_OK) != 0);

    own = begin(_i);
    *own = (options){ 0.1f, 2, { -1.5f, 3 }, UINT64_MAX, false, "Ann" };
    lum_preferences_window(engine)->fullscreen = false;
    *lum_preferences_volume(engine, LUM_BUS_MUSIC) = 0.25f;
    *lum_preferences_volume(engine, LUM_BUS_VOICE) = -3;
    *lum_preferences_volume(engine, LUM_BUS_MASTER) = NAN;
    REQUIRE_OK(lum_engine_step(engine, 1));
    end();
    REQUIRE_TEXT(contents_of("own.ini"), "[window]\nfullscreen = false\n\n[volume]\nmusic = 0.25\nvoice = 0\n\n[game]\n"
                                         "sensitivity = 0.1\nquality = high\ncorner = -1.5 3\n"
                                         "seed = 18446744073709551615\n");

    own = begin(_i);
    REQUIRE(own->sensitivity == 0.1f && own->quality == 2 && own->corner.x == -1.5f && own->seed == UINT64_MAX);
    REQUIRE(!lum_preferences_window(engine)->fullscreen && lum_preferences_window(engine)->vsync);
    REQUIRE(*lum_preferences_volume(engine, LUM_BUS_MUSIC) == 0.25f);
    REQUIRE(*lum_preferences_volume(engine, LUM_BUS_MASTER) == 1);
    end();
    REQUIRE(!strstr(captured(), "own.ini"));
}

static lum_status stop(lum_engine *own)
{
    ((options *)lum_preferences_game(own))->seed = 9;
    return LUM_OK;
}

TEST(change_in_stop_is_stored)
{
    prepare(1);
    REQUIRE_EQUAL(run_module(MODULE(.declare = declare, .stop = stop), "--ticks 0 --preferences own.ini"), 0);
    REQUIRE_TEXT(contents_of("own.ini"), "[game]\nseed = 9\n");
}

TEST(any_text_reads_back_as_it_was_typed)
{
    static const char *const names[] = {
        "", " a ", "a ; b", "#f80", "\"it's\"", "a\n[window]\r\nvsync=no", "C:\\new\\", "\\\" #", "\xff\xe8\xb7\xb3\t",
    };
    prepare(1);
    write_file("own.ini", "[game]\nname = ; who\n");
    for (size_t i = 0; i <= LUM_COUNT_OF(names); i++) {
        options *own = begin(1);
        REQUIRE_TEXT(own->name, i ? names[i - 1] : "");
        snprintf(own->name, sizeof own->name, "%s", i < LUM_COUNT_OF(names) ? names[i] : "Bo");
        end();
    }
    REQUIRE_TEXT(contents_of("own.ini"), "[game]\nname = Bo ; who\n");
    REQUIRE_TEXT(captured(), "");
}

TEST(bad_lines_are_named_and_stay_with_the_comments_the_unknown_keys_and_an_editors_changes)
{
    prepare(1);
    write_file("own.ini",
               "\xef\xbb\xbf# Mine.\r\n[game]\r\n  Sensitivity=2   # quick\r\nquality = ultra\r\nseed = -1\r\n"
               "captions = yes\r\nhat = red\r\nrubbish\r\n\r\n[volume\r\nname = Cy\r\n[volume]\r\nmusic = 50%");
    options *own = begin(1);
    REQUIRE(own->sensitivity == 2 && own->quality == 1 && own->seed == 0 && own->subtitles);
    REQUIRE(strcmp(own->name, "Ann") == 0 && *lum_preferences_volume(engine, LUM_BUS_MUSIC) == 1);
    const char *log = captured();
    REQUIRE_CONTAINS(log, "own.ini:4: the line is ignored: \"ultra\" is not one of low|medium|high");
    REQUIRE_CONTAINS(log, "own.ini:5: the line is ignored: seed takes a whole number from 0 to");
    REQUIRE_CONTAINS(log, "own.ini:7: the game has no \"hat\" in [game]; the line is kept");
    REQUIRE_CONTAINS(log, "own.ini:8: the line is ignored: the line is neither");
    REQUIRE_CONTAINS(log, "own.ini:10: the line is ignored: the line is no \"[section]\"");
    REQUIRE_CONTAINS(log, "own.ini:13: the line is ignored: music takes a number from 0 to 1, not \"50%\"");

    output_of("printf '\\r\\nvoice = 0.5' >>own.ini");
    own->sensitivity = 3;
    own->corner.y = 1;
    end();
    REQUIRE_TEXT(contents_of("own.ini"),
                 "\xef\xbb\xbf# Mine.\r\n[game]\r\nsensitivity = 3 # quick\r\nquality = ultra\r\nseed = -1\r\n"
                 "captions = yes\r\nhat = red\r\nrubbish\r\ncorner = 0 1\r\n\r\n[volume\r\nname = Cy\r\n[volume]\r\n"
                 "music = 50%\r\nvoice = 0.5\r\n");
}

TEST(file_that_is_not_all_text_gives_what_it_can_and_is_copied_before_it_is_replaced)
{
    prepare(1);
    output_of("printf '[game]\\nseed = 7\\nqual\\0\\0\\0' | tee own.ini >before");
    options *own = begin(1);
    REQUIRE_EQUAL(own->seed, 7);
    own->subtitles = true;
    end();
    REQUIRE_CONTAINS(captured(), "own.ini:3: the line is ignored: the line is not text");
    REQUIRE_TEXT(contents_of("own.ini"), "[game]\nseed = 7\nsubtitles = true\n");
    output_of("cmp before own.ini.*.damaged");
}

TEST_EACH(file_past_a_limit_is_refused_and_never_replaced, 2)
{
    prepare(1);
    output_of(_i ? "seq 16385 | tee own.ini >before" : "head -c 1048577 /dev/zero | tee own.ini >before");
    begin(1)->seed = 1;
    REQUIRE_OK(lum_engine_step(engine, 1));
    end();
    const char *log = captured();
    REQUIRE_CONTAINS(log, "the preferences have their defaults: cannot read \"own.ini\"");
    REQUIRE_EQUAL(count_of(log, "the preferences cannot be kept"), 1);
    output_of("cmp before own.ini");
}

TEST(change_that_could_not_be_written_is_written_at_exit)
{
    prepare(1);
    options *own = begin(1);
    REQUIRE(mkdir("own.ini", 0777) == 0);
    own->seed = 5;
    while (!strstr(captured(), "the preferences cannot be kept"))
        REQUIRE_OK(lum_engine_step(engine, 1));
    REQUIRE(rmdir("own.ini") == 0);
    end();
    REQUIRE_TEXT(contents_of("own.ini"), "[game]\nseed = 5\n");
}

/* The job reads a pipe, which ends only when the test closes it. */
TEST_EACH(frames_go_on_while_the_disk_does_not_answer, ASSET_ROUNDS)
{
    prepare(_i);
    options *own = begin(_i);
    REQUIRE(mkfifo("own.ini", 0666) == 0);
    own->seed = 5;
    int pipe;
    while ((pipe = open("own.ini", O_WRONLY | O_NONBLOCK)) < 0)
        REQUIRE_OK(lum_engine_step(engine, 1));
    ((options *)lum_preferences_game(engine))->subtitles = true;
    REQUIRE_OK(lum_engine_step(engine, 10));
    REQUIRE(unlink("own.ini") == 0 && write(pipe, "; slow\n", 7) == 7 && close(pipe) == 0);
    end();
    REQUIRE_TEXT(contents_of("own.ini"), "; slow\n\n[game]\nseed = 5\nsubtitles = true\n");
}

static void peek(void)
{
    static const char cause[] =
        "outside a frame's stages, and the simulation must not depend on a player's preferences";
    REQUIRE_FAILURE(STATUS_OF(lum_preferences_game(engine)), LUM_ERROR_WRONG_PLACE, cause);
    REQUIRE_FAILURE(STATUS_OF(lum_preferences_window(engine)), LUM_ERROR_WRONG_PLACE, cause);
    REQUIRE_FAILURE(STATUS_OF(lum_preferences_volume(engine, LUM_BUS_MUSIC)), LUM_ERROR_WRONG_PLACE, cause);
    REQUIRE_FAILURE(lum_action_reset_bindings(engine, LUM_NO_CONTROL), LUM_ERROR_WRONG_PLACE, cause);
    REQUIRE_FAILURE(STATUS_OF(*lum_control_name(engine, LUM_KEY_A)), LUM_ERROR_WRONG_PLACE, "calls lum_control_name");
    REQUIRE_FAILURE(STATUS_OF(lum_window_get_clipboard(engine)), LUM_ERROR_WRONG_PLACE, "lum_window_get_clipboard");
    REQUIRE_FAILURE(lum_window_set_clipboard(engine, ""), LUM_ERROR_WRONG_PLACE, "lum_window_set_clipboard");
    tell("refused ");
}

static void peek_in_tick(lum_batch *batch)
{
    (void)batch;
    peek();
}

TEST(declare_start_and_ticks_are_refused_by_name)
{
    prepare(1);
    REQUIRE_EQUAL(
        play(&(script){ .declare = peek, .start = peek, .tick = peek_in_tick, .options = "--fast --ticks 1" }), 1);
    REQUIRE_TEXT(story, "refused refused refused ");
    REQUIRE_CONTAINS(captured(), "system \"tick\" calls lum_preferences_game outside a frame's stages");
}

static int flaw;

static lum_status declare_badly(lum_engine *own)
{
    typedef struct {
        lum_entity hero;
    } handle;
    typedef struct {
        char names[2][8];
    } strings;
    if (flaw == 0)
        LUM_PREFERENCES(own, handle, LUM_FIELD(handle, hero));
    else if (flaw == 1)
        LUM_PREFERENCES(own, strings, LUM_FIELD(strings, names));
    else if (declare(own) == LUM_OK)
        declare(own);
    return LUM_OK;
}

TEST_EACH(struct_that_a_file_cannot_hold_fails_the_declaration, 3)
{
    prepare(1);
    flaw = _i;
    REQUIRE_EQUAL(run_module(MODULE(.declare = declare_badly), "--ticks 0"), 1);
    REQUIRE_CONTAINS(captured(), ((const char *[]){ "handle.hero is a handle", "strings.names has the type char, but",
                                                    "the game has declared options already" }[_i]));
}

TEST(clipboard_without_a_window_is_the_engines_own)
{
    prepare(1);
    begin(1);
    REQUIRE_TEXT(lum_window_get_clipboard(engine), "");
    REQUIRE_OK(lum_window_set_clipboard(engine, "copied"));
    REQUIRE_OK(lum_window_set_clipboard(engine, lum_window_get_clipboard(engine) + 1));
    char *large = memset(calloc(1, (1 << 20) + 2), 'x', (1 << 20) + 1);
    REQUIRE_FAILURE(lum_window_set_clipboard(engine, large), LUM_ERROR_LIMIT, "1 MiB");
    free(large);
    REQUIRE_TEXT(lum_window_get_clipboard(engine), "opied");
    end();
}
