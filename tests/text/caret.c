/* Carets and selections, as a text field uses them. */
#include "text/fixture.h"

#include "text/measure.h"

/* Shown as "ab 12 NMS cd", where S, M and N stand for the Arabic letters, in the order of their bytes. */
static const char mixed[] = "ab سمن 12 cd";

static size_t moved(const char *text, size_t offset, lum_caret_move move)
{
    REQUIRE_OK(lum_text_move_caret(engine, &style, text, move, &offset));
    return offset;
}

static size_t offset_at(const char *text, float x, float y)
{
    size_t offset;
    REQUIRE_OK(lum_text_get_offset(engine, &style, text, (lum_vec2){ x, y }, &offset));
    return offset;
}

TEXT_TEST(arrow_keys_and_clicks_reach_each_place_of_a_mixed_line)
{
    const size_t offsets[] = { 0, 1, 2, 3, 11, 10, 9, 7, 5, 12, 13, 14, 15 };
    for (size_t i = 0; i < LUM_COUNT_OF(offsets); i++) {
        REQUIRE_NEAR(caret_at(mixed, offsets[i]).min.x, i * ADVANCE);
        REQUIRE_EQUAL(offset_at(mixed, i * ADVANCE - 4.0f, 5), offsets[i]);
        REQUIRE_EQUAL(offset_at(mixed, i * ADVANCE + 4.0f, 5), offsets[i]);
        REQUIRE_EQUAL(moved(mixed, offsets[i], LUM_CARET_LEFT), offsets[i ? i - 1 : 0]);
        REQUIRE_EQUAL(moved(mixed, offsets[i], LUM_CARET_RIGHT), offsets[LUM_MIN(i + 1, LUM_COUNT_OF(offsets) - 1)]);
    }
}

TEXT_TEST(caret_begins_at_the_right_of_a_right_to_left_line)
{
    const char *text = "سم نب";
    REQUIRE_NEAR(caret_at(text, 0).min.x, 5 * ADVANCE);
    REQUIRE_NEAR(caret_at(text, SIZE_MAX).min.x, 0);
    REQUIRE_EQUAL(moved(text, 0, LUM_CARET_RIGHT), 0);
    REQUIRE_EQUAL(moved(text, 0, LUM_CARET_LEFT), 2);
    REQUIRE_EQUAL(moved(text, 0, LUM_CARET_WORD_LEFT), 4);
    REQUIRE_EQUAL(moved(text, 9, LUM_CARET_WORD_RIGHT), 5);
}

TEXT_TEST(caret_steps_over_whole_grapheme_clusters)
{
    const char *clusters[] = { "e\xcc\x81", "\xff", "👩\u200d🚀", "🇩🇪", "\r\n", "कि", "z" };
    char text[64], *end = text;
    for (size_t i = 0; i < LUM_COUNT_OF(clusters); i++)
        end = stpcpy(end, clusters[i]);
    for (size_t i = 0, start = 0, next; i < LUM_COUNT_OF(clusters); i++, start = next) {
        next = start + strlen(clusters[i]);
        REQUIRE_EQUAL(moved(text, start, LUM_CARET_FORWARD), next);
        REQUIRE_EQUAL(moved(text, start, LUM_CARET_RIGHT), next);
        REQUIRE_EQUAL(moved(text, next, LUM_CARET_BACKWARD), start);
        REQUIRE_EQUAL(moved(text, next, LUM_CARET_LEFT), start);
        REQUIRE_NEAR(caret_at(text, next - 1).min.x, caret_at(text, start).min.x);
    }
}

TEXT_TEST(caret_stands_inside_a_ligature)
{
    REQUIRE_NEAR(size_of("لا").x, ADVANCE);
    REQUIRE_NEAR(caret_at("لا", 2).min.x, ADVANCE / 2.0f);
}

TEXT_TEST(caret_moves_by_words)
{
    const char *text = "one, two  three";
    REQUIRE_EQUAL(moved(text, 0, LUM_CARET_WORD_FORWARD), 3);
    REQUIRE_EQUAL(moved(text, 3, LUM_CARET_WORD_RIGHT), 8);
    REQUIRE_EQUAL(moved(text, 10, LUM_CARET_WORD_BACKWARD), 5);
    REQUIRE_EQUAL(moved(text, 5, LUM_CARET_WORD_LEFT), 0);
    REQUIRE_EQUAL(moved(text, 15, LUM_CARET_WORD_FORWARD), 15);
}

TEXT_TEST(point_outside_the_text_finds_the_nearest_line_and_its_end)
{
    const char *text = "abc def\n\ngh";
    style.wrap_width = 5 * ADVANCE;
    REQUIRE_EQUAL(offset_at(text, 1e30f, -50), 3);
    REQUIRE_EQUAL(offset_at(text, -INFINITY, LINE), 4);
    REQUIRE_EQUAL(offset_at(text, 500, 1.5f * LINE), 7);
    REQUIRE_EQUAL(offset_at(text, 500, 2.5f * LINE), 8);
    REQUIRE_EQUAL(offset_at(text, ADVANCE, INFINITY), 10);
    REQUIRE_EQUAL(offset_at(text, NAN, NAN), 0);
    REQUIRE_EQUAL(offset_at("", 5, 5), 0);
    REQUIRE_NEAR(caret_at(text, 8).max.y, 3 * LINE);
    for (size_t offset = 0; offset < strlen(text); offset++)
        REQUIRE_EQUAL(moved(text, offset, LUM_CARET_RIGHT), offset + 1);
}

TEXT_TEST(arrow_key_passes_a_line_that_begins_with_a_mark)
{
    const char *text = "abc \xcc\x81xyz";
    style.wrap_width = 4 * ADVANCE;
    size_t offset = 0;
    for (int i = 0; i < 8; i++)
        offset = moved(text, offset, LUM_CARET_RIGHT);
    REQUIRE_EQUAL(offset, strlen(text));
}

static void require_selection(const char *text, size_t from, size_t to, size_t count, const lum_box *expected)
{
    lum_vector boxes = { 0 };
    REQUIRE_OK(lum_text_get_selection(engine, &style, text, from, to, &boxes));
    REQUIRE_EQUAL(LUM_ITEM_COUNT(&boxes, lum_box), count);
    for (size_t i = 0; i < count; i++) {
        const lum_box *box = &LUM_ITEMS(&boxes, lum_box)[i];
        REQUIRE_NEAR(box->min.x, expected[i].min.x * ADVANCE);
        REQUIRE_NEAR(box->max.x, expected[i].max.x * ADVANCE);
        REQUIRE_NEAR(box->min.y, expected[i].min.y * LINE);
        REQUIRE_NEAR(box->max.y, expected[i].max.y * LINE);
    }
    lum_vector_free(&boxes);
}

TEXT_TEST(selection_has_a_box_for_each_stretch_that_it_shows_in)
{
    require_selection(mixed, 1, 7, 2, (lum_box[]){ { { 1, 0 }, { 3, 1 } }, { { 7, 0 }, { 9, 1 } } });
    require_selection("ab\ncd", 4, 1, 2, (lum_box[]){ { { 1, 0 }, { 2, 1 } }, { { 0, 1 }, { 1, 2 } } });
    require_selection(mixed, 5, 5, 0, NULL);
}
