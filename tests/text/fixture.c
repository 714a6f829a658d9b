#include "text/fixture.h"

lum_text_desc style;

static void (*told)(void);

static void begin_story(void)
{
    /* The font's advance is 1,233 of its 2,048 units. */
    style = *LUM_TEXT(.font = loaded(MONOSPACE), .font_size = ADVANCE * 2048.0f / 1233);
    told();
}

void play_text(void (*story)(void))
{
    needs_drivers("pango");
    prepare(1);
    told = story;
    PLAY(.story = begin_story);
}

lum_vec2 size_of(const char *text)
{
    lum_vec2 size;
    REQUIRE_OK(lum_text_measure(engine, &style, text, &size));
    return size;
}

lum_box caret_at(const char *text, size_t offset)
{
    lum_box caret;
    REQUIRE_OK(lum_text_get_caret(engine, &style, text, offset, &caret));
    return caret;
}

lum_layout_cache *the_cache(void)
{
    return lum_subsystem_state(engine, &lum_text_subsystem);
}
