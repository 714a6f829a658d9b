/* A game's own fonts, and those that they fall back on. */
#include "text/fixture.h"

#include <endian.h>
#include <stdio.h>
#include <stdlib.h>

static uint32_t font_file[1 << 18];
static size_t font_size;

static void read_monospace(void)
{
    FILE *file = fopen(MONOSPACE, "r");
    REQUIRE(file);
    font_size = fread(font_file, 1, sizeof font_file, file);
    fclose(file);
}

/* Wraps the font's tables as WOFF, which need not compress them. */
static size_t wrap_as_woff(uint32_t *woff)
{
    const uint32_t count = be32toh(font_file[1]) >> 16, start = 11 + 5 * count;
    uint32_t words = start;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t *table = &font_file[3 + 4 * i], length = be32toh(table[3]);
        memcpy(&woff[11 + 5 * i], (uint32_t[]){ table[0], htobe32(4 * words), table[3], table[3], table[1] }, 20);
        memcpy(&woff[words], (const char *)font_file + be32toh(table[2]), length);
        words += (length + 3) / 4;
    }
    const uint32_t unpacked = 4 * (3 + 4 * count + words - start);
    memcpy(woff, "wOFF", 4);
    memcpy(&woff[1], (uint32_t[]){ font_file[0], htobe32(4 * words), htobe32(count << 16), htobe32(unpacked) }, 16);
    return 4 * (size_t)words;
}

static lum_asset from_memory[2], broken;

static void declare_fonts(void)
{
    static uint32_t woff[LUM_COUNT_OF(font_file)];
    read_monospace();
    from_memory[0] = lum_asset_create(engine, LUM_ASSET(.name = "a.ttf", .bytes = font_file, .byte_count = font_size));
    from_memory[1] =
        lum_asset_create(engine, LUM_ASSET(.name = "b.woff", .bytes = woff, .byte_count = wrap_as_woff(woff)));
    broken = lum_asset_create(engine, LUM_ASSET(.name = "cut.ttf", .bytes = font_file, .byte_count = 100));
}

/* Whether it is drawn with a font that has it, other than the first. */
static bool falls_back(const char *letter)
{
    const lum_text_format format = lum_text_format_of(&style);
    const lum_text_layout *layout =
        lum_layout_cache_lock(the_cache(), style.font, &format, letter, (uint32_t)strlen(letter));
    const lum_glyph glyph = layout->shaped.glyphs[0];
    lum_layout_cache_unlock(the_cache());
    return glyph.face && glyph.number;
}

static void use_fonts(void)
{
    style = *LUM_TEXT(.font_size = 2048);
    const float usual = size_of("iiii").x;
    for (size_t i = 0; i < LUM_COUNT_OF(from_memory); i++) {
        style.font = from_memory[i];
        REQUIRE_NEAR(size_of("iiii").x, 4 * 1233);
        REQUIRE(falls_back("ก") && falls_back("क") && falls_back("א"));
        REQUIRE(!falls_back("i") && !falls_back("س") && !falls_back("⚡"));
        REQUIRE_NEAR(size_of("iกकא").y, size_of("i").y);
    }
    style.font = broken;
    REQUIRE(usual < 3 * 1233);
    REQUIRE_NEAR(size_of("iiii").x, usual);
    size_of("again");
    REQUIRE_EQUAL(count_of(captured(), "cannot use \"cut.ttf\" as a font: it is damaged"), 1);
}

TEST(font_from_memory_comes_first_and_falls_back_by_script)
{
    needs_drivers("pango");
    prepare(1);
    PLAY(.declare = declare_fonts, .story = use_fonts);
}

static void measure_without_system_fonts(void)
{
    lum_vec2 size;
    REQUIRE_FAILURE(lum_text_measure(engine, LUM_TEXT(.font_size = 16), "a", &size), LUM_ERROR_NOT_FOUND,
                    "lum_text_measure: no font is installed");
    style = *LUM_TEXT(.font_size = 2048, .font = from_memory[0]);
    REQUIRE_NEAR(size_of("iiii").x, 4 * 1233);
    REQUIRE(size_of("ก").x > 0 && !falls_back("ก"));
}

TEST(own_font_works_on_a_machine_that_has_none)
{
    needs_drivers("pango");
    prepare(1);
    write_file("fonts.conf", "<fontconfig><cachedir>/nonexistent</cachedir></fontconfig>");
    char *path = realpath("fonts.conf", NULL);
    setenv("FONTCONFIG_FILE", path, true);
    free(path);
    PLAY(.declare = declare_fonts, .story = measure_without_system_fonts);
}

static void replace_font(void)
{
    output_of("cp " MONOSPACE " root/font.ttf");
    style = *LUM_TEXT(.font_size = 2048, .font = loaded("font.ttf"));
    REQUIRE_NEAR(size_of("iiii").x, 4 * 1233);
    output_of("cp /usr/share/fonts/truetype/dejavu/DejaVuSans.ttf new.ttf && mv new.ttf root/font.ttf");
    FRAMES_UNTIL(size_of("iiii").x < 4 * 1232);
    REQUIRE_NEAR(size_of("iiii").x, 4 * 569);
}

TEST(text_follows_a_font_that_is_reloaded)
{
    needs_drivers("pango");
    prepare(1);
    PLAY(.story = replace_font, .options = "--watch");
}
