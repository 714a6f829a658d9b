/* Sizes, line breaks, alignment, a player's text, the limits, and the cache. */
#include "text/fixture.h"

#include "text/sanitize.h"
#include "text/text_desc.h"

#include <stdio.h>

/* As bytes, since compilers warn of these in a source. */
#define OVERRIDE_RIGHT_TO_LEFT "\xe2\x80\xae"
#define ISOLATE_RIGHT_TO_LEFT "\xe2\x81\xa7"
#define ISOLATE "\xe2\x81\xa8"
#define END_ISOLATE "\xe2\x81\xa9"

static char longest[LUM_MAX_TEXT_LENGTH + 2];

TEXT_TEST(size_is_the_widest_line_by_all_lines)
{
    REQUIRE_NEAR(size_of("hello").x, 5 * ADVANCE);
    REQUIRE_NEAR(size_of("hello").y, LINE);
    REQUIRE_NEAR(size_of("a\r\nbcd\n").x, 3 * ADVANCE);
    REQUIRE_NEAR(size_of("a\r\nbcd\n").y, 3 * LINE);
    REQUIRE_NEAR(size_of("a\tb").x, 5 * ADVANCE);
    REQUIRE_NEAR(size_of("").x, 0);
    REQUIRE_NEAR(size_of("").y, LINE);
    style.design_size = (lum_vec2){ 16, 16 };
    style.font_size *= 3;
    REQUIRE_NEAR(size_of("hello").x, 15 * ADVANCE);
}

TEXT_TEST(lines_wrap_between_words_and_inside_one_that_is_too_long)
{
    const char *text = "aa bb well-known cccccccc";
    style.wrap_width = 6.5f * ADVANCE;
    REQUIRE_NEAR(size_of(text).x, 6 * ADVANCE);
    REQUIRE_NEAR(size_of(text).y, 5 * LINE);
    const size_t starts[] = { 0, 6, 11, 17, 23 };
    for (size_t i = 0; i < LUM_COUNT_OF(starts); i++) {
        REQUIRE_NEAR(caret_at(text, starts[i]).min.x, 0);
        REQUIRE_NEAR(caret_at(text, starts[i]).min.y, i * LINE);
    }
}

TEXT_TEST(text_does_not_wrap_at_the_width_that_it_measured)
{
    style.font = (lum_asset){ 0 };
    const char *texts[] = { "AVATAR Wavy office", "To be, or not to be", "مرحبا بالعالم" };
    for (int i = 0; i < 300; i++) {
        style.font_size = 7 + 0.37f * i;
        style.wrap_width = 0;
        const lum_vec2 unwrapped = size_of(texts[i % 3]);
        style.wrap_width = unwrapped.x;
        REQUIRE_NEAR(size_of(texts[i % 3]).y, unwrapped.y);
    }
}

TEXT_TEST(thai_wraps_between_words_that_no_space_divides)
{
    const char *text = "ภาษาประเทศ"; /* "language" and "country" */
    style.wrap_width = size_of("ภาษาประเท").x;
    REQUIRE_NEAR(caret_at(text, strlen("ภาษ")).min.y, 0);
    REQUIRE_NEAR(caret_at(text, strlen("ภาษา")).min.y, LINE);
}

TEXT_TEST(devanagari_forms_conjuncts_and_puts_a_vowel_before_its_consonant)
{
    REQUIRE(size_of("क्ष").x < 0.75f * (size_of("क").x + size_of("ष").x));
    const lum_text_format format = lum_text_format_of(&style);
    const lum_text_layout *layout = lum_layout_cache_lock(the_cache(), style.font, &format, "क", strlen("क"));
    const uint16_t consonant = layout->shaped.glyphs[0].number;
    lum_layout_cache_unlock(the_cache());
    layout = lum_layout_cache_lock(the_cache(), style.font, &format, "कि", strlen("कि"));
    const lum_glyph *glyphs = layout->shaped.glyphs;
    REQUIRE(layout->shaped.glyph_count == 2 && consonant && glyphs[1].number == consonant && glyphs[1].x > glyphs[0].x);
    lum_layout_cache_unlock(the_cache());
}

TEXT_TEST(lines_align_by_their_direction_the_anchor_or_as_told)
{
    const char *text = "abcd\nab\nسل";
    const struct {
        lum_text_align align;
        float anchor, wrap_width, latin_left, arabic_right;
    } cases[] = {
        { LUM_ALIGN_START, 0, 0, 0, 40 },  { LUM_ALIGN_START, 0, 100, 0, 100 }, { LUM_ALIGN_START, 0.5f, 0, 10, 30 },
        { LUM_ALIGN_START, 1, 0, 20, 40 }, { LUM_ALIGN_LEFT, 1, 0, 0, 20 },     { LUM_ALIGN_CENTER, 0, 100, 40, 60 },
        { LUM_ALIGN_RIGHT, 0, 0, 20, 40 },
    };
    for (size_t i = 0; i < LUM_COUNT_OF(cases); i++) {
        style.align = cases[i].align;
        style.anchor.x = cases[i].anchor;
        style.wrap_width = cases[i].wrap_width;
        REQUIRE_NEAR(caret_at(text, 5).min.x, cases[i].latin_left);
        REQUIRE_NEAR(caret_at(text, 8).min.x, cases[i].arabic_right);
        REQUIRE_NEAR(size_of(text).x, 4 * ADVANCE);
    }
}

TEXT_TEST(markup_controls_and_broken_bytes_stay_text)
{
    REQUIRE_NEAR(size_of("<b>&amp;</b>%s_").x, 15 * ADVANCE);
    const char *text = "\xef\xbb\xbf\x1b[m\r\xff\xed\xa0\x80\xc2\x85z\xe2\x82";
    REQUIRE_NEAR(size_of(text).x, 11 * ADVANCE);
    REQUIRE_NEAR(size_of(text).y, LINE);
    REQUIRE_NEAR(caret_at(text, (size_t)(strchr(text, 'z') - text)).min.x, 8 * ADVANCE);
}

TEXT_TEST(name_cannot_reorder_the_sentence_around_it)
{
    const char *names[] = { OVERRIDE_RIGHT_TO_LEFT "ev", "e" ISOLATE_RIGHT_TO_LEFT "v", END_ISOLATE "ev",
                            ISOLATE "e" END_ISOLATE ISOLATE_RIGHT_TO_LEFT "v" };
    for (size_t i = 0; i < LUM_COUNT_OF(names); i++) {
        char text[64];
        const size_t length = (size_t)snprintf(text, sizeof text, "a %s: 1 - 2!", names[i]);
        for (size_t back = 0; back < 8; back++)
            REQUIRE_NEAR(caret_at(text, length - back).min.x, (12 - back) * ADVANCE);
    }

    /* A number after an Arabic name joins it, and goes to its left, unless the game has isolated the name. */
    const char *joined = "a سل 12", *isolated = "a " ISOLATE "سل" END_ISOLATE " 12";
    REQUIRE_NEAR(caret_at(joined, strlen(joined) - 1).min.x, 3 * ADVANCE);
    REQUIRE_NEAR(caret_at(isolated, strlen(isolated) - 1).min.x, 6 * ADVANCE);
}

TEST(isolates_are_kept_only_in_pairs_within_a_paragraph_and_a_depth)
{
    uint32_t characters[256], offsets[256];
    const char *split = ISOLATE "a\nb" END_ISOLATE;
    REQUIRE_EQUAL(lum_text_sanitize(split, (uint32_t)strlen(split), characters, offsets), 3);
    REQUIRE(offsets[0] == 0 && offsets[1] == 4 && offsets[3] == strlen(split));
    char nested[120];
    for (size_t i = 0; i < 40; i++)
        memcpy(nested + 3 * i, i < 20 ? ISOLATE : END_ISOLATE, 3);
    REQUIRE_EQUAL(lum_text_sanitize(nested, sizeof nested, characters, offsets), 2 * 8);
}

TEXT_TEST(tower_of_marks_is_cut_short)
{
    char text[256] = "x";
    for (size_t i = 0; i < 100; i++)
        strcpy(text + 1 + 2 * i, "\xcc\x81");
    const lum_text_format format = lum_text_format_of(&style);
    const lum_text_layout *layout = lum_layout_cache_lock(the_cache(), (lum_asset){ 0 }, &format, text, 201);
    REQUIRE_EQUAL(layout->shaped.glyph_count, 1 + 8);
    lum_layout_cache_unlock(the_cache());
}

TEXT_TEST(long_text_keeps_its_lines_and_breaks_an_overlong_paragraph_at_a_space)
{
    for (size_t i = 0; i < 1000; i++)
        strcpy(longest + 10 * i, "aaaa bbbb\n");
    REQUIRE_NEAR(size_of(longest).y, 1001 * LINE);
    REQUIRE_NEAR(caret_at(longest, 9995).min.x, 5 * ADVANCE);
    for (size_t i = 0; i < 300; i++)
        strcpy(longest + 10 * i, "aaaa bbbb ");
    REQUIRE_NEAR(size_of(longest).y, 2 * LINE);
    REQUIRE_NEAR(caret_at(longest, 2044).min.y, 0);
    REQUIRE_NEAR(caret_at(longest, 2045).min.y, LINE);
}

TEXT_TEST(limits_and_mistakes_are_named)
{
    lum_vec2 size;
    memset(longest, 'W', LUM_MAX_TEXT_LENGTH);
    REQUIRE_NEAR(size_of(longest).y, LUM_MAX_TEXT_LENGTH * LINE / (float)LUM_MAX_PARAGRAPH);
    longest[LUM_MAX_TEXT_LENGTH] = 'W';
    REQUIRE_FAILURE(lum_text_measure(engine, &style, longest, &size), LUM_ERROR_INVALID, "at most 65536 bytes");
    REQUIRE_FAILURE(lum_text_measure(engine, &style, NULL, &size), LUM_ERROR_INVALID, "lum_text_measure needs a text");
    const struct {
        const lum_text_desc *desc;
        const char *field;
    } mistakes[] = {
        { LUM_TEXT(.font_size = 2049), ".font_size" },
        { LUM_TEXT(.align = 4), ".align" },
        { LUM_TEXT(.outline_width = NAN), ".outline_width" },
        { LUM_TEXT(.span_count = 1), ".spans is NULL" },
        { LUM_TEXT(.span_count = 1025), "the limit is 1024" },
        { LUM_TEXT(.spans = &(lum_text_span){ .start = 2, .end = 1 }, .span_count = 1), ".spans[0] ends at 1" },
    };
    for (size_t i = 0; i < LUM_COUNT_OF(mistakes); i++) {
        REQUIRE_FAILURE(lum_text_measure(engine, mistakes[i].desc, "a", &size), LUM_ERROR_INVALID, mistakes[i].field);
        REQUIRE_FAILURE(lum_draw_text(engine, mistakes[i].desc, "a"), LUM_ERROR_INVALID, mistakes[i].field);
    }
}

static int refusals;

static void require_refusals(void)
{
    const lum_text_desc *desc = LUM_TEXT(.font_size = 16);
    lum_vec2 size = { 1, 1 };
    REQUIRE_FAILURE(lum_text_measure(engine, desc, "a", &size), LUM_ERROR_WRONG_PLACE, "lum_text_measure");
    REQUIRE(size.x == 0 && size.y == 0);
    REQUIRE_FAILURE(lum_text_get_caret(engine, desc, "a", 0, &(lum_box){ 0 }), LUM_ERROR_WRONG_PLACE,
                    "lum_text_get_caret");
    REQUIRE_FAILURE(lum_text_get_offset(engine, desc, "a", size, &(size_t){ 0 }), LUM_ERROR_WRONG_PLACE,
                    "lum_text_get_offset");
    REQUIRE_OK(lum_draw_text(engine, desc, "a"));
    refusals++;
}

static void require_refusals_in_tick(lum_batch *batch)
{
    (void)batch;
    require_refusals();
}

TEST(simulation_cannot_learn_of_the_fonts)
{
    prepare(1);
    PLAY(.start = require_refusals, .tick = require_refusals_in_tick, .options = "--fast --ticks 1");
    REQUIRE_EQUAL(refusals, 2);
}

TEXT_TEST(text_is_laid_out_once_for_all_sizes_until_it_falls_out_of_use)
{
    size_of("once");
    for (int frame = 0; frame < LUM_LAYOUT_LIFETIME + 2; frame++) {
        style.font_size++;
        size_of("always");
        REQUIRE_OK(lum_coroutine_wait_frame(engine));
    }
    REQUIRE_EQUAL(the_cache()->misses, 2);
    size_of("new");
    size_of("always");
    REQUIRE_EQUAL(the_cache()->misses, 3);
    REQUIRE_EQUAL(the_cache()->entries.count, 2);
}

TEXT_TEST(cache_drops_the_least_recently_used_to_stay_within_its_size)
{
    const size_t count = 2 * LUM_LAYOUT_CACHE_SIZE / LUM_MAX_TEXT_LENGTH * 3 / 5;
    memset(longest, '\r', LUM_MAX_TEXT_LENGTH); /* which fills the cache, and leaves nothing to shape */
    for (size_t i = 0; i < count; i++) {
        longest[snprintf(longest, 8, "%zu", i)] = '\r';
        size_of(longest);
        size_of("always");
    }
    REQUIRE(the_cache()->size <= LUM_LAYOUT_CACHE_SIZE && the_cache()->entries.count < count);
    REQUIRE_EQUAL(the_cache()->misses, count + 1);
}
