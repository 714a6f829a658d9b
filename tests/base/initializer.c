/* Reading the text of an initializer. */
#include "base/initializer_parser.h"
#include "log/capture.h"

#include <stdio.h>
#include <stdlib.h>

/* Each list as `field:`, and then each of its first four elements: the text of a variable, or else a question mark. */
static const char *lists_of(const char *source)
{
    static char summary[512];
    char *end = summary;
    lum_excerpt field, element;
    for (const char *elements; lum_initializer_next_list(&source, &field, &elements);) {
        end += sprintf(end, "%.*s:", field.length, field.text);
        lum_element_kind kind;
        for (int i = 0; i < 4 && (kind = lum_initializer_next_element(&elements, &element)) != LUM_ELEMENT_NONE; i++)
            end +=
                kind == LUM_ELEMENT_VARIABLE ? sprintf(end, "%.*s;", element.length, element.text) : sprintf(end, "?");
    }
    *end = '\0';
    return summary;
}

TEST(lists_are_found_however_they_are_spaced)
{
    REQUIRE_TEXT(lists_of(""), "");
    REQUIRE_TEXT(lists_of(".a = { x, y }, .n = 1, .b={z,}, . c { w }, .d = {},"), "a:x;y;b:z;c:w;d:");
}

TEST(variables_are_told_from_other_expressions)
{
    REQUIRE_TEXT(lists_of(".a = { p->q.r, (*p), ::n::v, t[f(1, 2)].u }"), "a:p->q.r;(*p);::n::v;t[f(1, 2)].u;");
    REQUIRE_TEXT(lists_of(".a = { 0, { 0 }, ((type){ 0 }), x }"), "a:???x;");
    REQUIRE_TEXT(lists_of(".a = { c ? x : y, f(x, y), type(), x }"), "a:???x;");
}

TEST(nothing_is_told_after_an_element_that_may_shift_the_places)
{
    REQUIRE_TEXT(lists_of(".a = { x, t<1, 2>::v, y }, .b = { z }"), "a:x;???b:z;");
    REQUIRE_TEXT(lists_of(".a = { pack..., y }, .b = { [2] = x, y }"), "a:????b:????");
}

TEST(lists_inside_brackets_and_literals_do_not_count)
{
    REQUIRE_TEXT(lists_of(".d = &(t){ .n = 1, .a = { x } }, .f = [](int) { g({ 1, .a = { x } }); }, .b = { y }"),
                 "b:y;");
    REQUIRE_TEXT(lists_of(".s = \"\\\", .a = { x }, \\\\\", .c = '{', .q = L'\\'', .b = { y }"), "b:y;");
    REQUIRE_TEXT(lists_of(".s = R\"-()\", .a = { x }, \\)-\", .n = 1'000'0, .m = 1'0, .b = { y }"), "b:y;");
}

TEST(text_that_is_cut_off_anywhere_is_not_read_past_its_end)
{
    static const char whole[] = ".s = R\"-(a)-\" \"\\\"\", .n = 1'0, .a = { t[(1)]->u, {'}'}, v }, .b = { w }";
    for (size_t length = 0; length < sizeof whole; length++) {
        char *part = strndup(whole, length);
        REQUIRE(!strchr(lists_of(part), 's'));
        free(part);
    }
}
