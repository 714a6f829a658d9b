/* Measures text in the frames of an engine that makes no picture. */
#pragma once

#include "asset/fixture.h"
#include "text/layout_cache.h"

#include <math.h>

#define MONOSPACE "/usr/share/fonts/truetype/dejavu/DejaVuSansMono.ttf"

/* What the helpers lay text out with. It begins as the monospace font, at a size where a character is ADVANCE wide. */
extern lum_text_desc style;

enum {
    ADVANCE = 10,
    LINE = 20,
};

/* Defines a test whose body is a story. */
#define TEXT_TEST(name)             \
    static void name##_story(void); \
    TEST(name)                      \
    {                               \
        play_text(name##_story);    \
    }                               \
    static void name##_story(void)

void play_text(void (*story)(void));

lum_vec2 size_of(const char *text);
lum_box caret_at(const char *text, size_t offset);
lum_layout_cache *the_cache(void);

#define REQUIRE_NEAR(actual, expected)                                     \
    do {                                                                   \
        const float actual_ = (actual), expected_ = (expected);            \
        if (!(fabsf(actual_ - expected_) < 0.05f))                         \
            ck_abort_msg("%s is %g, not %g", #actual, actual_, expected_); \
    } while (0)
