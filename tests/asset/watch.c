/* --watch. */
#include "asset/fixture.h"

static lum_asset watched;
static int changes;

static bool says(const char *text)
{
    return text_of(watched) && strcmp(text_of(watched), text) == 0;
}

static void count_changes(lum_batch *batch)
{
    size_t count;
    lum_batch_events(batch, LUM_ASSET_CHANGED, &count);
    changes += (int)count;
}

static void name_the_file(void)
{
    watched = lum_asset_load(engine, "in/a.note");
}

static void edit_in_every_way(void)
{
    FRAMES_UNTIL(changes == 1);
    REQUIRE(lum_asset_reason(engine, watched));
    write_file("root/in/a.note", "appeared");
    FRAMES_UNTIL(says("appeared") && changes >= 2);
    write_file("root/in/a.note", "in place");
    FRAMES_UNTIL(says("in place"));
    output_of("cd root/in && printf renamed >.a.swp && mv a.note a.note~ && mv .a.swp a.note");
    FRAMES_UNTIL(says("renamed"));

    write_file("root/in/a.note", "!");
    FRAMES_UNTIL(strstr(captured(), "the note is torn; the old version stays"));
    REQUIRE(says("renamed"));

    output_of("rm -r root/in && mkdir root/in && printf anew >root/in/A.NOTE");
    FRAMES_UNTIL(says("anew"));
    output_of("mkdir far && printf linked >far/b && ln -s ../../far/b root/in/new && mv root/in/new root/in/a.note");
    FRAMES_UNTIL(says("linked"));
    write_file("far/b", "behind the link");
    FRAMES_UNTIL(says("behind the link") && notes_alive == 1);
}

TEST_EACH(changed_file_reloads_however_it_is_saved_and_a_broken_one_does_not, ASSET_ROUNDS)
{
    prepare(_i);
    PLAY(name_the_file, NULL, count_changes, edit_in_every_way, "--fast --watch");
}

static void replace_each_folder(void)
{
    static const char *const ways[] = {
        "rm -r top/real/art/in && mkdir top/real/art/in",
        "rm -r top/real/art && mkdir -p top/real/art/in",
        "rm -r top/real && mkdir -p top/real/art/IN && ln -s IN top/real/art/in",
        "mv top/real old && mkdir -p new/art/in && mv new top/real",
        "rm -r top && mkdir -p top/real/art/in && ln -s real top/current",
        "mkdir -p top/next/art/in && ln -sfn next top/current",
        "mkdir -p far/art/in && rm top/current && ln -s \"$PWD/far\" top/current",
        "rm -r far && mkdir -p far/art/in",
    };
    watched = lum_asset_load_with(engine, "in/a.note", LUM_ASSET_CONFINED);
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++) {
        output_of(ways[i]);
        write_file("top/current/art/in/a.note", ways[i]);
        FRAMES_UNTIL(says(ways[i]));
        write_file("top/current/art/in/a.note", "edited");
        FRAMES_UNTIL(says("edited"));
    }
}

TEST_EACH(asset_reloads_after_any_folder_or_link_on_its_way_is_replaced, WORKER_ROUNDS)
{
    prepare(_i);
    write_file("top/real/art/in/a.note", "first");
    output_of("ln -s real top/current");
    PLAY(.story = replace_each_folder, .options = "--fast --watch --assets top/current/art");
}

static void link_the_file(void)
{
    watched = loaded("a.note");
    output_of("printf soft >soft && rm root/a.note && ln -s ../soft root/a.note");
    FRAMES_UNTIL(says("soft"));
    output_of("printf hard >hard && rm root/a.note && ln hard root/a.note");
    FRAMES_UNTIL(says("hard"));
}

TEST(asset_reloads_when_a_new_link_takes_its_files_place)
{
    prepare(1);
    write_file("root/a.note", "first");
    PLAY(.story = link_the_file, .options = "--fast --watch");
}

static void hold_across_a_reload(void)
{
    watched = loaded("a.note");
    REQUIRE_OK(lum_asset_hold(engine, watched));
    const char *old = text_of(watched);
    write_file("root/a.note", "new");
    FRAMES_UNTIL(says("new"));
    WAIT_TICKS(200);
    REQUIRE_TEXT(old, "old");
    REQUIRE_OK(lum_asset_release(engine, watched));
    FRAMES_UNTIL(says("new") && notes_alive == 1);
}

TEST_EACH(holder_keeps_the_version_that_it_has_read, WORKER_ROUNDS)
{
    prepare(_i);
    write_file("root/a.note", "old");
    PLAY(.story = hold_across_a_reload, .options = "--fast --watch");
}

static float red_of_model(void)
{
    const lum_model_data *model = lum_asset_model(engine, watched);
    return model->materials[model->meshes[0].material].base_color.x;
}

static void edit_a_material(void)
{
    watched = loaded("a.obj");
    REQUIRE(red_of_model() == 0.25f);
    write_file("root/a.mtl", "newmtl m\nKd 0.5 0 0\n");
    FRAMES_UNTIL(red_of_model() == 0.5f);
}

TEST(model_reloads_when_one_of_its_other_files_changes)
{
    needs_drivers("model");
    prepare(1);
    write_file("root/a.obj", "mtllib a.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    write_file("root/a.mtl", "newmtl m\nKd 0.25 0 0\n");
    PLAY(.story = edit_a_material, .options = "--fast --watch");
}
