/* The local world in an engine's frames, saves, replays and pictures. */
#include "console/console.h"
#include "render/fixture.h"
#include "render/render.h"
#include "world/raw_access.h"

typedef struct frame_count {
    uint64_t frames;
} frame_count;

typedef struct click {
    int32_t button;
} click;

static lum_component FRAME_COUNT, CLICK;

static lum_world *local(void)
{
    return lum_world_local(the_world());
}

static uint64_t frames_counted(void)
{
    return ((const frame_count *)lum_singleton_read(local(), FRAME_COUNT))->frames;
}

/* What it writes differs in every run. */
static lum_status count_frame(lum_batch *batch)
{
    REQUIRE(batch->engine == engine && batch->tick == lum_world_tick(the_world()));
    ((frame_count *)lum_singleton_write(batch->world, FRAME_COUNT))->frames++;
    const lum_transform now = lum_transform_at(lum_vec3_make((float)(lum_clock_now() % 1000000), 0, 0));
    return STATUS_OF(LUM_SPAWN(batch->world, { LUM_TRANSFORM, &now }).id);
}

static void declare_counter(void)
{
    FRAME_COUNT = LUM_SINGLETON(local(), frame_count, LUM_FIELD(frame_count, frames));
    REQUIRE_OK(lum_system_add(local(), LUM_SYSTEM(.name = "count", .run = count_frame, .stage = LUM_STAGE_RENDER,
                                                  .writes = { FRAME_COUNT })));
}

static void pause_for_three_frames(void)
{
    lum_engine_set_paused(engine, true);
    for (int i = 0; i < 3; i++)
        REQUIRE_OK(lum_coroutine_wait_frame(engine));
    REQUIRE(frames_counted() == 3 && lum_world_tick(the_world()) == 0);
    REQUIRE(lum_entity_create(local()).id);
}

TEST(frames_and_coroutines_write_local_state_in_a_pause_without_a_warning)
{
    prepare(1);
    PLAY(.declare = declare_counter, .story = pause_for_three_frames, .options = "--fast --validate");
    REQUIRE_TEXT(captured(), "");
}

static uint64_t last_hash;

static void spawn_each_tick(lum_batch *batch)
{
    tell("%x ", (unsigned)lum_entity_create(batch->world).id);
}

static void note_hash(void)
{
    WAIT_TICKS(4);
    REQUIRE_OK(lum_world_hash(the_world(), &last_hash));
}

TEST(local_state_changes_no_hash_and_no_replay)
{
    prepare(1);
    PLAY(.tick = spawn_each_tick, .story = note_hash);
    const uint64_t plain = last_hash;
    PLAY(.declare = declare_counter, .tick = spawn_each_tick, .story = note_hash, .options = "--fast --record run");
    REQUIRE(last_hash == plain);
    *story = '\0';
    PLAY(.declare = declare_counter, .tick = spawn_each_tick, .options = "--fast --replay run");
    REQUIRE_TEXT(story, "0 1 2 3 ");
}

TEST(local_state_passes_the_determinism_check)
{
    prepare(1);
    PLAY(.declare = declare_counter, .tick = spawn_each_tick, .options = "--check-determinism --ticks 6");
}

static void require_five_frames(void)
{
    REQUIRE(frames_counted() == 5 && lum_entity_count(local()) == 5);
}

TEST(local_state_goes_on_from_a_save)
{
    prepare(1);
    PLAY(.declare = declare_counter, .options = "--fast --ticks 5 --save game.sav");
    PLAY(.declare = declare_counter, .story = require_five_frames, .options = "--fast --load game.sav");
}

static lum_status send_click(lum_batch *batch)
{
    return lum_world_emit(batch->world, CLICK, &(click){ (int32_t)batch->tick });
}

static lum_status tell_clicks(lum_batch *batch)
{
    size_t count;
    const click *clicks = lum_batch_events(batch, CLICK, &count);
    for (size_t i = 0; i < count; i++)
        tell("%d ", clicks[i].button);
    REQUIRE(lum_world_event_count(batch->world, CLICK.id) == count);
    return LUM_OK;
}

static void declare_clicks(void)
{
    CLICK = LUM_EVENT_TYPE(local(), click, LUM_FIELD(click, button));
    REQUIRE_OK(lum_system_add(
        local(), LUM_SYSTEM(.name = "send", .run = send_click, .stage = LUM_STAGE_FRAME_START, .writes = { CLICK })));
    REQUIRE_OK(lum_system_add(
        local(), LUM_SYSTEM(.name = "hear", .run = tell_clicks, .stage = LUM_STAGE_FRAME_END, .reads = { CLICK })));
}

TEST(local_event_is_heard_once_and_then_freed)
{
    prepare(1);
    PLAY(.declare = declare_clicks, .options = "--fast --ticks 3");
    REQUIRE_TEXT(story, "0 1 2 ");
}

static lum_status count_local_entities(lum_batch *batch)
{
    (void)batch;
    lum_entity_count(local());
    return LUM_OK;
}

static void declare_parallel_reader(void)
{
    REQUIRE_OK(
        lum_system_add(the_world(), LUM_SYSTEM(.name = "hud", .run = count_local_entities, .stage = LUM_STAGE_RENDER)));
}

TEST(frame_system_off_the_main_thread_is_refused_the_local_world)
{
    prepare(1);
    REQUIRE_EQUAL(play(&(script){ .declare = declare_parallel_reader, .options = "--fast --ticks 1" }), 1);
    REQUIRE_CONTAINS(captured(), "system \"hud\" calls lum_entity_count on the local world off the main thread");
}

static lum_status peek_in_command(lum_console_call *call)
{
    (void)call;
    REQUIRE_FAILURE(STATUS_OF(lum_entity_create(local()).id), LUM_ERROR_WRONG_PLACE, "on the local world in a tick");
    tell("refused");
    return LUM_OK;
}

static void declare_command(void)
{
    REQUIRE_OK(lum_console_add(engine, LUM_CONSOLE_COMMAND(.name = "peek", .run = peek_in_command)));
}

static void give_command(void)
{
    REQUIRE_OK(lum_console_post(lum_console_of(engine), "peek"));
    WAIT_TICKS(2);
}

TEST(recorded_console_command_is_refused_the_local_world)
{
    prepare(1);
    PLAY(.declare = declare_command, .story = give_command);
    REQUIRE_TEXT(story, "refused");
}

static lum_status wait_in_batch(lum_batch *batch)
{
    return lum_coroutine_wait_frame(batch->engine);
}

static void wait_inside_local_query(void)
{
    lum_system_run(local(), LUM_SYSTEM(.run = wait_in_batch));
}

TEST(coroutine_that_waits_inside_a_local_query_stops_the_run_with_a_reason)
{
    prepare(1);
    REQUIRE_EQUAL(play(&(script){ .story = wait_inside_local_query }), 1);
    REQUIRE_CONTAINS(captured(), "a coroutine waits inside lum_system_run");
}

static lum_status break_down(lum_batch *batch)
{
    (void)batch;
    return lum_fail(LUM_ERROR_FAILED, "no menu");
}

static void declare_failure(void)
{
    REQUIRE_OK(lum_system_add(local(), LUM_SYSTEM(.name = "menu", .run = break_down, .stage = LUM_STAGE_RENDER)));
}

TEST(failure_of_a_local_system_fails_the_run)
{
    prepare(1);
    REQUIRE_EQUAL(play(&(script){ .declare = declare_failure, .options = "--fast --ticks 1" }), 1);
    REQUIRE_CONTAINS(captured(), "system \"menu\" failed: no menu");
}

static lum_entity put_local(lum_component component, const void *value, float x, float y, float z, float scale)
{
    const lum_transform transform = { { x, y, z }, LUM_QUAT_IDENTITY, .scale = { scale, scale, scale } };
    const lum_entity entity = LUM_SPAWN(local(), { LUM_TRANSFORM, &transform }, { component, value });
    REQUIRE(entity.id);
    return entity;
}

static void show_an_icon(void)
{
    const lum_entity icon = put_local(LUM_SPRITE, &(lum_sprite){ .image = loaded("icon.note") }, 0, 0, 0, 1);
    REQUIRE_OK(lum_entity_set_name(local(), icon, "icon"));
}

static void read_the_icon(void)
{
    const lum_sprite *icon = lum_entity_read(local(), lum_entity_find(local(), "icon"), LUM_SPRITE);
    REQUIRE_OK(lum_asset_wait(engine, icon->image));
    REQUIRE_TEXT(text_of(icon->image), "NOTE icon");
}

TEST(save_names_the_assets_that_only_local_state_refers_to)
{
    prepare(1);
    write_file("root/icon.note", "NOTE icon");
    PLAY(.story = show_an_icon, .options = "--fast --save game.sav");
    PLAY(.story = read_the_icon, .options = "--fast --load game.sav");
}

static void outlast_an_unused_asset(void)
{
    show_an_icon();
    loaded("unused.note");
    FRAMES_UNTIL(notes_alive < 2);
    WAIT_TICKS(300);
    REQUIRE_OK(lum_scheduler_wait_all(lum_engine_scheduler(engine)));
    REQUIRE_EQUAL(notes_alive, 1);
}

TEST(asset_that_only_local_state_refers_to_is_not_collected)
{
    prepare(1);
    write_file("root/icon.note", "NOTE icon");
    write_file("root/unused.note", "NOTE unused");
    PLAY(.story = outlast_an_unused_asset);
}

static lum_status pan(lum_batch *batch)
{
    lum_transform *transforms = lum_batch_write(batch, LUM_TRANSFORM);
    transforms->position.x += 1;
    return LUM_OK;
}

static void declare_pan(void)
{
    REQUIRE_OK(lum_system_add(local(), LUM_SYSTEM(.name = "pan", .run = pan, .stage = LUM_STAGE_RENDER,
                                                  .writes = { LUM_TRANSFORM }, .with = { LUM_CAMERA })));
}

static void place_both_worlds(void)
{
    stage_flat_on();
    put(LUM_MODEL, &(lum_model){ .mesh = LUM_CUBE, .material = unlit("red", LUM_RGB(0xff0000), 0) }, 0, 0, 0, 1);
    const lum_model green = { .mesh = LUM_CUBE, .material = unlit("green", LUM_RGB(0x00ff00), 0) };
    const lum_entity camera = put_local(LUM_CAMERA, &(lum_camera){ .height = HEIGHT / 10.0f }, 0, 0, 20, 1);
    REQUIRE_OK(lum_entity_set_parent(local(), put_local(LUM_MODEL, &green, 0, 3, -20, 1), camera));
    put_local(LUM_SPRITE, &(lum_sprite){ .tint = LUM_RGB(0x0000ff) }, 40, 0, 0, 10);
}

static void pause_until_third_frame(void)
{
    lum_engine_set_paused(engine, true);
    for (int i = 0; i < 2; i++)
        REQUIRE_OK(lum_coroutine_wait_frame(engine));
}

static bool is_mostly(int x, int y, int shift)
{
    return (pixel(x, y) >> shift & 255) > 200;
}

TEST(local_camera_moves_in_a_pause_and_sees_the_models_and_sprites_of_both_worlds)
{
    prepare(1);
    LOOK(.declare = declare_pan, .start = place_both_worlds, .story = pause_until_third_frame,
         .options = "--fast --offscreen");
    REQUIRE(is_mostly(WIDTH / 2 - 30, HEIGHT / 2, 16));
    REQUIRE_PIXEL(WIDTH / 2, HEIGHT / 2, 0, 0);
    REQUIRE(is_mostly(WIDTH / 2, HEIGHT / 2 - 30, 8));
    REQUIRE_PIXEL(WIDTH / 2 - 10, HEIGHT / 2 - 30, 0, 0);
    REQUIRE_PIXEL(WIDTH / 2 + 40, HEIGHT / 2, 0x0000ff, 0);
}

static lum_entity runner;
static int frames_between_ticks;

static void spawn_runner(void)
{
    runner = put(LUM_MODEL, NULL, 0, 0, 0, 1);
    REQUIRE_FAILURE(lum_entity_get_drawn_transform(engine, runner, &(lum_transform){ 0 }), LUM_ERROR_WRONG_PLACE,
                    "lum_entity_get_drawn_transform");
}

static void move_runner(lum_batch *batch)
{
    transform_of(runner)->position.x = (float)batch->tick;
}

static lum_status follow_runner(lum_batch *batch)
{
    lum_transform drawn;
    REQUIRE_OK(lum_entity_get_drawn_transform(engine, runner, &drawn));
    const float share = batch->tick > 1 ? lum_engine_render(engine, __func__)->share : 1;
    REQUIRE(fabsf(drawn.position.x - ((float)batch->tick - 1 + share)) < 1e-3f);
    REQUIRE_STATUS(lum_entity_get_drawn_transform(engine, (lum_entity){ 0 }, &drawn), LUM_ERROR_NOT_FOUND);
    frames_between_ticks += share < 0.9f;
    if (frames_between_ticks == 3)
        lum_engine_quit(engine, 0);
    return LUM_OK;
}

static void declare_follower(void)
{
    REQUIRE_OK(lum_system_add(local(), LUM_SYSTEM(.name = "follow", .run = follow_runner, .stage = LUM_STAGE_RENDER)));
}

TEST(drawn_transform_lies_between_two_ticks_as_the_picture_does)
{
    needs_drivers("vulkan");
    prepare(1);
    PLAY(.declare = declare_follower, .start = spawn_runner, .tick = move_runner,
         .options = "--offscreen --size 16x16 --tick-rate 20");
    REQUIRE_EQUAL(frames_between_ticks, 3);
}

static void mix_up_entities(void)
{
    const lum_entity own = LUM_SPAWN(local(), { LUM_TRANSFORM, NULL });
    const lum_asset sound = lum_asset_load(engine, "none.wav");
    REQUIRE_FAILURE(STATUS_OF(lum_sound_play(engine, LUM_PLAY(.sound = sound, .emitter = own)).id),
                    LUM_ERROR_WRONG_PLACE, "local");
    REQUIRE_FAILURE(lum_entity_get_drawn_transform(engine, own, &(lum_transform){ 0 }), LUM_ERROR_WRONG_PLACE, "local");
}

TEST(calls_of_the_engine_refuse_a_local_entity)
{
    prepare(1);
    PLAY(.story = mix_up_entities);
}
