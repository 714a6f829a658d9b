/* Names, roots, and the references that files hold. */
#include "asset/fixture.h"

#include "asset/registry.h"

#include <stdio.h>
#include <stdlib.h>

TEST(joining_takes_out_dots_and_slashes)
{
    static const char *const cases[][3] = {
        { "", "a//b/./c/", "a/b/c" },     { "a/b", "../c", "a/c" }, { "a", "../../c", "../c" },
        { "..", "../c", "../../c" },      { "a", "..", "." },       { "/a", "../../c", "/c" },
        { "a", "/b/../c", "/c" },         { "", "/..", "/" },       { "a", "..b/...", "a/..b/..." },
        { "", "a/../../b/../c", "../c" }, { "", "../a/..", ".." },
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char name[LUM_NAME_SIZE];
        REQUIRE_OK(lum_name_join(name, cases[i][0], cases[i][1]));
        REQUIRE_TEXT(name, cases[i][2]);
    }
    REQUIRE(lum_name_is_within("/a/b", "/a") && lum_name_is_within("/a", "/") && !lum_name_is_within("/ab", "/a"));
}

/* What a note in the folder "in" gets for `reference`. */
static const char *followed(const char *reference)
{
    static int count;
    char path[64], text[256];
    snprintf(path, sizeof path, "root/in/%d.note", ++count);
    snprintf(text, sizeof text, ">%s", reference);
    write_file(path, text);
    const lum_asset asset = lum_asset_load(engine, path + strlen("root/"));
    if (lum_asset_wait(engine, asset) != LUM_OK)
        return lum_error_message();
    const char *found = text_of(((const note *)lum_asset_value(engine, asset, NOTE))->needs[0]);
    return found ? found : lum_error_message();
}

static void follow_references(void)
{
    REQUIRE_TEXT(followed("My%20Maps/caf%C3%A9.note"), "spaced");
    REQUIRE_TEXT(followed(".\\My Maps\\café.note"), "spaced");
    REQUIRE_TEXT(followed("MY%20MAPS%5CCAFé.NOTE"), "spaced");
    REQUIRE_TEXT(followed("100%25.note"), "literal");
    REQUIRE_TEXT(followed("C:\\Users\\artist\\Beside.note"), "beside");
    REQUIRE_TEXT(followed("file:///home/artist/beside.note"), "beside");
    REQUIRE_TEXT(followed("../up.note"), "up");
    REQUIRE_TEXT(followed("../../root/up.note"), "up");
    REQUIRE_TEXT(followed("twin.note"), "capital");
    REQUIRE_TEXT(followed("tWin.note"), "exact");
    REQUIRE_CONTAINS(followed("a%00b.note"), "/root/in/a%00b.note");
    REQUIRE_CONTAINS(followed(""), "it is no path");
}

TEST_EACH(references_are_followed_as_exporters_spell_them, ASSET_ROUNDS)
{
    prepare(_i);
    write_file("root/in/My Maps/café.note", "spaced");
    write_file("root/in/100%25.note", "literal");
    write_file("root/in/beside.note", "beside");
    write_file("root/up.note", "up");
    write_file("root/in/tWin.note", "exact");
    write_file("root/in/Twin.note", "capital");
    PLAY(.story = follow_references);
}

static void try_to_leave(void)
{
    char *full = realpath("secret.note", NULL);
    const char *const ways[] = { "../../secret.note",         "..\\..\\SECRET.note",
                                 "%2e%2e/%2e%2e/secret.note", full,
                                 "../../root2/secret.note",   "door/secret.note",
                                 "DOOR/secret.note",          "../../missing.note" };
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++)
        REQUIRE_CONTAINS(followed(ways[i]), "outside the asset roots; allow its folder with --assets");
    require_refusal(full, LUM_ASSET_CONFINED, LUM_ERROR_DENIED, "--assets");
    require_refusal("../secret.note", LUM_ASSET_CONFINED, LUM_ERROR_DENIED, "--assets");
    REQUIRE_TEXT(text_of(loaded("../secret.note")), "secret");
    REQUIRE_TEXT(text_of(loaded(full)), "secret");
    REQUIRE_CONTAINS(followed(full), "outside the asset roots");
    free(full);
}

TEST_EACH(only_the_game_itself_can_name_a_file_outside_the_roots, ASSET_ROUNDS)
{
    prepare(_i);
    write_file("secret.note", "secret");
    write_file("root2/secret.note", "secret");
    output_of("mkdir root/in && ln -s ../.. root/in/door");
    PLAY(.story = try_to_leave);
}

static void load_from_elsewhere(void)
{
    char *full = realpath("away/model.note", NULL);
    const note *model = lum_asset_value(engine, loaded(full), NOTE);
    const note *part = lum_asset_value(engine, model->needs[0], NOTE);
    REQUIRE_TEXT(text_of(part->needs[0]), "skin");
    REQUIRE_CONTAINS(lum_asset_reason(engine, model->needs[1]), "outside the asset roots");
    require_refusal("../away/private.note", LUM_ASSET_CONFINED, LUM_ERROR_DENIED, "--assets");
    free(full);
}

TEST_EACH(folder_of_a_full_path_is_a_root_for_what_that_file_refers_to, ASSET_ROUNDS)
{
    prepare(_i);
    write_file("away/model.note", ">parts/part.note\n>greedy.note");
    write_file("away/parts/part.note", ">../skin.note");
    write_file("away/skin.note", "skin");
    write_file("away/private.note", "private");
    write_file("away/greedy.note", ">../secret.note");
    write_file("secret.note", "secret");
    PLAY(.story = load_from_elsewhere);
}

static void search_two_roots(void)
{
    REQUIRE_TEXT(text_of(loaded("both.note")), "first");
    REQUIRE_TEXT(text_of(loaded("Case.note")), "exact");
    REQUIRE_TEXT(followed("../second.note"), "second");
    require_refusal("none", 0, LUM_ERROR_NOT_FOUND, "/root/none\", \"");
}

TEST(roots_are_searched_in_order)
{
    prepare(1);
    write_file("root/both.note", "first");
    write_file("root/case.note", "folded");
    write_file("more/Case.note", "exact");
    write_file("more/both.note", "second");
    write_file("more/second.note", "second");
    PLAY(.story = search_two_roots, .options = "--fast --assets more");
    REQUIRE_EQUAL(play(&(script){ .options = "--assets more/both.note" }), 1);
    REQUIRE_CONTAINS(captured(), "cannot use \"more/both.note\" as an asset root");
}

enum {
    FILES = 2000
};

static uint64_t reads_to_load(const char *stem, int number)
{
    char name[64];
    const lum_listings *listings = &lum_engine_assets(engine, __func__)->listings;
    const uint64_t before = listings->reads;
    snprintf(name, sizeof name, "TILES/%s%d.NOTE", stem, number);
    REQUIRE_TEXT(text_of(loaded(name)), "found");
    return listings->reads - before;
}

/* A folder that has only just changed is read each time, so this first waits until it is not. */
static void load_in_the_wrong_case(void)
{
    for (int attempt = 0;; attempt++) {
        char name[64];
        const lum_listings *listings = &lum_engine_assets(engine, __func__)->listings;
        const uint64_t before = listings->reads;
        snprintf(name, sizeof name, "TILES/absent%d.note", attempt);
        require_refusal(name, 0, LUM_ERROR_NOT_FOUND, "there is no such file");
        if (listings->reads == before)
            break;
    }
    for (int i = 0; i < FILES; i++)
        REQUIRE_EQUAL(reads_to_load("TILE", i), 0);
    write_file("root/tiles/late1.note", "found");
    REQUIRE(reads_to_load("LATE", 1) > 0);
}

TEST(folder_is_read_once_for_all_names_in_the_wrong_case_and_again_when_it_changes)
{
    prepare(0);
    for (int i = 0; i < FILES; i++) {
        char path[64];
        snprintf(path, sizeof path, "root/tiles/tile%d.note", i);
        write_file(path, "found");
    }
    PLAY(.story = load_in_the_wrong_case);
}
