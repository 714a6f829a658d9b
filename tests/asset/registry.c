/* Loading, waiting, depending and collecting. */
#include "asset/fixture.h"

#include "asset/assets.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

static void load_slowly(void)
{
    const lum_asset asset = lum_asset_load(engine, "slow.note");
    REQUIRE_EQUAL(asset.id, lum_asset_load(engine, ".//x/../slow.note").id);
    REQUIRE_TEXT(lum_asset_name(engine, asset), "slow.note");
    REQUIRE_FAILURE(lum_asset_group_wait(engine, &asset, 1, LUM_MILLISECONDS(5)), LUM_ERROR_TIMEOUT, "slow.note");
    REQUIRE_EQUAL(lum_asset_get_state(engine, asset), LUM_ASSET_LOADING);
    REQUIRE(!text_of(asset) && !lum_asset_reason(engine, asset));
    REQUIRE_CONTAINS(lum_error_message(), "\"slow.note\" is still loading");

    const lum_asset group[] = { asset, loaded("a.note"), { 0 }, lum_asset_load(engine, "none"), loaded("b.note") };
    lum_asset_wait(engine, group[3]);
    lum_asset_progress progress = { .size = sizeof progress };
    REQUIRE_OK(lum_asset_group_progress(engine, group, 5, &progress));
    REQUIRE(progress.loading == 1 && progress.ready == 2 && progress.failed == 1 && progress.fraction == 0.75f);

    lum_event_set(gate);
    REQUIRE_FAILURE(lum_asset_group_wait(engine, group, 5, LUM_FOREVER), LUM_ERROR_NOT_FOUND, "\"none\"");
    REQUIRE_TEXT(text_of(asset), "?slow");
    REQUIRE(!lum_asset_image(engine, asset));
    REQUIRE_TEXT(lum_error_message(), "\"slow.note\" is a note, not an image");
    REQUIRE_EQUAL(notes_made, 3);
}

TEST_EACH(handle_comes_at_once_and_a_group_shows_its_progress, ASSET_ROUNDS)
{
    prepare(_i);
    write_file("root/slow.note", "?slow");
    write_file("root/a.note", "a");
    write_file("root/b.note", "b");
    PLAY(.story = load_slowly);
}

static void load_bad_files(void)
{
    require_refusal("missing.png", 0, LUM_ERROR_NOT_FOUND, "/root/missing.png\"");
    require_refusal("a.note/below", 0, LUM_ERROR_NOT_FOUND, "there is no such file");
    require_refusal("empty.png", 0, LUM_ERROR_INVALID, "the file is empty");
    require_refusal("folder.png", 0, LUM_ERROR_INVALID, "it is a folder");
    require_refusal("pipe.wav", 0, LUM_ERROR_INVALID, "it is a pipe");
    require_refusal("/dev/zero", LUM_ASSET_RAW, LUM_ERROR_INVALID, "a device");
    require_refusal("words.txt", 0, LUM_ERROR_INVALID, "unknown format");
    require_refusal("torn.note", 0, LUM_ERROR_INVALID, "the note is torn");
    require_refusal("vast.png", 0, LUM_ERROR_LIMIT, "past the limit of 1 GiB");

    struct rusage before, after;
    getrusage(RUSAGE_SELF, &before);
    require_refusal("large.png", 0, LUM_ERROR_INVALID, "unknown format");
    getrusage(RUSAGE_SELF, &after);
    REQUIRE(after.ru_maxrss - before.ru_maxrss < 256 * 1024);
    REQUIRE_TEXT(text_of(loaded("a.note")), "a");
}

TEST_EACH(bad_file_fails_with_its_name_and_the_cause_and_the_game_goes_on, ASSET_ROUNDS)
{
    prepare(_i);
    output_of("cd root && touch empty.png && mkdir folder.png && mkfifo pipe.wav && echo words >words.txt && "
              "truncate -s 2G vast.png && truncate -s 1000M large.png");
    write_file("root/torn.note", "!");
    write_file("root/a.note", "a");
    PLAY(.story = load_bad_files);
    REQUIRE_CONTAINS(captured(), "cannot load \"torn.note\": the note is torn");
}

static void load_by_content(void)
{
    REQUIRE_TEXT(text_of(loaded("marked.png")), "NOTE");
    REQUIRE_TEXT(text_of(loaded("LOUD.NOTE")), "v 1 2 3");
    require_refusal("image.note", 0, LUM_ERROR_INVALID, "PNG");
    const lum_asset raw = lum_asset_load_with(engine, "marked.png", LUM_ASSET_RAW);
    const lum_asset status = lum_asset_load_with(engine, "/proc/self/status", LUM_ASSET_RAW);
    REQUIRE_OK(lum_asset_group_wait(engine, (lum_asset[]){ raw, status }, 2, LUM_FOREVER));
    REQUIRE(raw.id != loaded("marked.png").id && lum_asset_bytes(engine, raw)->size == 4);
    REQUIRE_CONTAINS(lum_asset_bytes(engine, status)->data, "nonvoluntary_ctxt_switches");
}

TEST_EACH(content_chooses_the_decoder_before_the_extension, ASSET_ROUNDS)
{
    needs_drivers("png");
    prepare(_i);
    write_file("root/marked.png", "NOTE");
    write_file("root/LOUD.NOTE", "v 1 2 3");
    write_file("root/image.note", "\x89PNG\r\n\x1a\n");
    PLAY(.story = load_by_content);
}

static void load_a_tree(void)
{
    const lum_asset top = lum_asset_load(engine, "top.note");
    FRAMES_UNTIL(notes_made == 2);
    WAIT_TICKS(200);
    REQUIRE_EQUAL(lum_asset_get_state(engine, top), LUM_ASSET_LOADING);
    lum_event_set(gate);
    REQUIRE_OK(lum_asset_wait(engine, top));
    const note *value = lum_asset_value(engine, top, NOTE);
    REQUIRE_TEXT(lum_asset_name(engine, value->needs[0]), "in/middle.note");
    REQUIRE_CONTAINS(lum_asset_reason(engine, value->needs[1]), "\"gone.note\", which \"top.note\" refers to");
    REQUIRE_TEXT(text_of(lum_asset_load(engine, "leaf.note")), "?");

    loaded("ring.note");
    REQUIRE_TEXT(text_of(loaded("ring2.note")), ">ring.note\n>ring2.note");
    loaded("chain0.note");
    REQUIRE_EQUAL(lum_asset_get_state(engine, lum_asset_load(engine, "chain200.note")), LUM_ASSET_FAILED);
}

TEST_EACH(asset_is_ready_once_all_that_it_depends_on_has_settled, ASSET_ROUNDS)
{
    prepare(_i);
    write_file("root/top.note", ">in/middle.note\n>gone.note");
    write_file("root/in/middle.note", ">../leaf.note");
    write_file("root/leaf.note", "?");
    write_file("root/ring.note", ">ring2.note");
    write_file("root/ring2.note", ">ring.note\n>ring2.note");
    output_of("for i in $(seq 0 199); do echo \">chain$((i + 1)).note\" >root/chain$i.note; done");
    PLAY(.story = load_a_tree);
}

typedef struct setter {
    lum_asset assets[2];
} setter;

static lum_component SETTER, KEEPERS, THE_SETTER;

static void declare_keepers(void)
{
    typedef setter keepers, the_setter;
    lum_world *world = lum_engine_world(engine);
    SETTER = LUM_COMPONENT(world, setter, LUM_FIELD(setter, assets));
    KEEPERS = LUM_BUFFER_TYPE(world, keepers, LUM_FIELD(keepers, assets));
    THE_SETTER = LUM_SINGLETON(world, the_setter, LUM_FIELD(the_setter, assets));
    lum_asset_load(engine, "declared.note");
}

static void keep_and_let_go(void)
{
    lum_world *world = lum_engine_world(engine);
    const lum_entity entity = lum_entity_create(world);
    lum_entity_set(world, entity, SETTER, &(setter){ { { 0 }, loaded("parent.note") } });
    const setter listed = { { loaded("listed.note") } };
    *(setter *)lum_buffer_write(world, lum_buffer_create(world, KEEPERS, 1, entity), KEEPERS, NULL) = listed;
    /* Each gets its setter before the next wait, which may outlast the time that an unused asset stays. */
    const lum_asset single = loaded("single.note");
    *(setter *)lum_singleton_write(world, THE_SETTER) = (setter){ { single } };
    const lum_asset held = loaded("held.note");
    REQUIRE_OK(lum_asset_hold(engine, held));
    lum_asset_version *pinned = lum_assets_pin(lum_engine_assets(engine, __func__), loaded("pinned.note"));
    const lum_asset dropped = loaded("dropped.note");

    FRAMES_UNTIL(notes_made == 8 && notes_alive == 7);
    WAIT_TICKS(300);
    REQUIRE_OK(lum_scheduler_wait_all(lum_engine_scheduler(engine)));
    REQUIRE_EQUAL(notes_alive, 7);
    REQUIRE_TEXT(pinned->value, "pinned");

    lum_version_unpin(pinned);
    REQUIRE_OK(lum_asset_release(engine, held));
    REQUIRE_FAILURE(lum_asset_release(engine, held), LUM_ERROR_INVALID, "\"held.note\": it is not held");
    lum_entity_destroy(world, entity);
    FRAMES_UNTIL(notes_alive == 2);
    REQUIRE_OK(lum_asset_wait(engine, dropped));
    REQUIRE_TEXT(text_of(dropped), "dropped");
}

TEST_EACH(what_nothing_refers_to_is_collected_and_loads_again_when_used, ASSET_ROUNDS)
{
    prepare(_i);
    output_of("cd root && for n in declared child listed single held pinned dropped; do printf $n >$n.note; done");
    write_file("root/parent.note", ">child.note");
    PLAY(.declare = declare_keepers, .story = keep_and_let_go);
}

static lum_status wait_in_vain(void *unused)
{
    (void)unused;
    REQUIRE_STATUS(lum_asset_wait(engine, lum_asset_load(engine, "slow0.note")), LUM_ERROR_CANCELLED);
    require_refusal("late.note", 0, LUM_ERROR_CANCELLED, "the engine is stopping");
    return LUM_OK;
}

static void leave_in_mid_load(void)
{
    for (int i = 0; i < 100; i++) {
        char name[32];
        snprintf(name, sizeof name, "%s%d.note", i % 2 ? "large" : "slow", i);
        lum_asset_load_with(engine, name, i % 2 ? LUM_ASSET_RAW : 0);
    }
    REQUIRE_OK(lum_job_submit(lum_engine_scheduler(engine), LUM_JOB(.run = wait_in_vain)));
    WAIT_TICKS(2);
}

TEST_EACH(stopping_cancels_loads_in_mid_read_and_ends_every_wait, ASSET_ROUNDS)
{
    prepare(_i);
    output_of(
        "cd root && for i in $(seq 0 2 98); do printf '?' >slow$i.note; truncate -s 4M large$((i + 1)).note; done");
    PLAY(.story = leave_in_mid_load);
    REQUIRE(!strstr(captured(), "cannot load"));
}

static lum_asset from_thread;

static void ask(void)
{
    from_thread = lum_asset_load(engine, "a.note");
}

static void ask_on_a_thread(void)
{
    on_thread("asker", ask);
    REQUIRE_OK(lum_asset_wait(engine, from_thread));
}

TEST_EACH(load_succeeds_after_the_thread_that_asked_has_exited, ASSET_ROUNDS)
{
    prepare(_i);
    write_file("root/a.note", "a");
    PLAY(.story = ask_on_a_thread);
}

enum {
    CROWD = 2000
};

static lum_status load_part_of_crowd(void *handles, size_t begin, size_t end)
{
    for (size_t i = begin; i < end; i++) {
        char name[32];
        snprintf(name, sizeof name, "%zu.note", i % CROWD);
        ((lum_asset *)handles)[i] = lum_asset_load(engine, name);
        REQUIRE_OK(lum_asset_hold(engine, ((lum_asset *)handles)[i]));
        const char *text = text_of(((lum_asset *)handles)[i]);
        REQUIRE(!text || (size_t)atoi(text) == i % CROWD);
    }
    return LUM_OK;
}

static void load_a_crowd(void)
{
    static lum_asset handles[2 * CROWD];
    REQUIRE_OK(lum_parallel_for(lum_engine_scheduler(engine),
                                LUM_FOR(.run = load_part_of_crowd, .data = handles, .count = 2 * CROWD)));
    REQUIRE_OK(lum_asset_group_wait(engine, handles, 2 * CROWD, LUM_FOREVER));
    REQUIRE_EQUAL(notes_made, CROWD);
}

TEST_EACH(many_jobs_load_each_of_many_files_once_with_few_descriptors, ASSET_ROUNDS)
{
    prepare(_i);
    output_of("cd root && for i in $(seq 0 1999); do echo $i >$i.note; done");
    REQUIRE(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 64, 64 }) == 0);
    PLAY(.story = load_a_crowd);
}

static void make_assets(void)
{
    uint8_t pixels[8] = { 1, 2, 3, 4, 5, 6, 7, 8 };
    lum_asset_load(engine, "a.note");
    const lum_asset image = lum_asset_create(
        engine, LUM_ASSET(.name = "dot", .image = LUM_IMAGE_DATA(.width = 2, .height = 1, .pixels = pixels)));
    const lum_asset sound = lum_asset_create(
        engine, LUM_ASSET(.name = "tick", .sound = LUM_SOUND_DATA(.rate = 8000, .channel_count = 1, .frame_count = 2,
                                                                  .samples = (float[]){ 0.5f, __builtin_nanf("") })));
    const lum_asset text = lum_asset_create(engine, LUM_ASSET(.name = "a.note", .bytes = ">b.note", .byte_count = 7));
    pixels[7] = 0;
    REQUIRE_EQUAL(lum_asset_image(engine, image)->pixels[7], 8);
    REQUIRE(lum_asset_sound(engine, sound)->samples[0] == 0.5f && lum_asset_sound(engine, sound)->samples[1] == 0);
    REQUIRE_TEXT(text_of(((const note *)lum_asset_value(engine, text, NOTE))->needs[0]), "b");
}

static void use_made_assets(void)
{
    WAIT_TICKS(200);
    REQUIRE_TEXT(text_of(lum_asset_load(engine, "a.note")), ">b.note");
    REQUIRE(lum_asset_image(engine, lum_asset_load(engine, "./dot")));
    REQUIRE(!lum_asset_create(engine, LUM_ASSET(.name = "late", .bytes = "", .flags = LUM_ASSET_RAW)).id);
    REQUIRE_TEXT(lum_error_message(), "lum_asset_create belongs in the module's declare function");
}

static void make_a_bad_asset(void)
{
    lum_asset_create(engine, LUM_ASSET(.name = "flat", .image = LUM_IMAGE_DATA(.width = 2)));
}

TEST_EACH(asset_from_memory_is_ready_at_once_and_stands_in_for_a_file, ASSET_ROUNDS)
{
    prepare(_i);
    write_file("root/a.note", "from the disk");
    write_file("root/b.note", "b");
    PLAY(.declare = make_assets, .story = use_made_assets);
    REQUIRE_EQUAL(play(&(script){ .declare = make_a_bad_asset }), 1);
    REQUIRE_CONTAINS(captured(), "declare failed: cannot make \"flat\": an image needs a width, a height");
}

static void misuse(void)
{
    REQUIRE(!lum_asset_load(engine, "").id && !lum_asset_load(engine, NULL).id && !lum_asset_load(NULL, "a").id);
    REQUIRE(!lum_asset_load_with(engine, "a", 1 << 9).id && !lum_asset_name(engine, (lum_asset){ 5 }));
    REQUIRE_EQUAL(lum_asset_get_state(engine, (lum_asset){ 0 }), LUM_ASSET_FAILED);
    REQUIRE_FAILURE(lum_asset_wait(engine, (lum_asset){ 5 }), LUM_ERROR_NOT_FOUND, "no asset has the handle 0x5");
    REQUIRE_STATUS(lum_asset_hold(engine, (lum_asset){ 0 }), LUM_ERROR_NOT_FOUND);
    REQUIRE(!lum_asset_value(engine, loaded("a.note"), (lum_asset_type){ UINT64_MAX }));
    static char path[5000];
    REQUIRE(!lum_asset_load(engine, memset(path, 'x', sizeof path - 1)).id);
    REQUIRE_CONTAINS(lum_error_message(), "past the limit of 4095 bytes");
}

TEST(wrong_calls_are_refused)
{
    prepare(1);
    write_file("root/a.note", "a");
    PLAY(.story = misuse);
}
