/* Every call by which a tick reaches the outside, when that tick is confirmed late, run again, or taken back. */
#include "simulation/fixture.h"

#include "audio/audio.h"
#include "module/coroutine.h"
#include "module/main_queue.h"
#include "net/net.h"
#include "save/saves.h"
#include "ui/ui.h"

#include <stdlib.h>

typedef struct greeting {
    lum_entity from;
} greeting;

static lum_component GREETING;
static void (*in_tick)(void);
static _Atomic int commands_run;

static lum_status count_command(void *data)
{
    commands_run += data ? *(const int *)data : 1;
    return LUM_OK;
}

static lum_status run(lum_batch *batch)
{
    (void)batch;
    if (in_tick)
        in_tick();
    return LUM_OK;
}

static lum_status declare(lum_engine *own)
{
    GREETING = LUM_EVENT_TYPE(own->world, greeting, LUM_FIELD(greeting, from));
    REQUIRE_OK(lum_message_add(own, LUM_MESSAGE(.type = GREETING)));
    return lum_system_add(own->world, LUM_SYSTEM(.name = "run", .run = run, .flags = LUM_SYSTEM_MAIN_THREAD));
}

static void start(void (*function)(void))
{
    enter_scratch_directory();
    setenv("XDG_DATA_HOME", output_of("pwd"), 1);
    in_tick = function;
    start_module(MODULE(.declare = declare), "--workers 1 --no-pin");
    lum_engine_draw_list(engine, __func__)->is_wanted = true;
}

#define STATE(name) (lum_engine_##name(engine, __func__))
#define EFFECT(name, call, count)  \
    static void emit_##name(void)  \
    {                              \
        call;                      \
    }                              \
    static long count_##name(void) \
    {                              \
        return count;              \
    }

/* One that only sets a value is undone as it is counted, so that a repeat shows. */
#define SETTING(name, call, place, rest)  \
    EFFECT(name, call, ({                 \
               static long seen;          \
               seen += (place) != (rest); \
               (place) = (rest);          \
               seen;                      \
           }))

static long count_saves(void)
{
    static long seen;
    return seen += atomic_exchange(&lum_saves_of(engine)->request_count, 0);
}

static long count_coroutines(void)
{
    return (long)lum_coroutines_of(engine)->generation->coroutine_set.alive;
}

static const uint8_t pixel[4];
#define PIXEL LUM_IMAGE_DATA(.width = 1, .height = 1, .pixels = pixel)

EFFECT(post, lum_engine_post(engine, LUM_COMMAND(.run = count_command, .data = &(int){ 1 }, .data_size = sizeof(int))),
       (lum_main_queue_run(engine), commands_run))
EFFECT(render, lum_render_submit(engine, LUM_COMMAND(.run = count_command)), (lum_render_flush(engine), commands_run))
EFFECT(coroutine, lum_coroutine_start(engine, LUM_COROUTINE(.run = count_command)), count_coroutines())
EFFECT(save, lum_engine_save(engine, "slot"), count_saves())
EFFECT(load, lum_engine_load(engine, "slot"), count_saves())
EFFECT(delete, lum_engine_delete_save(engine, "slot"), count_saves())
EFFECT(texture, lum_texture_create(engine, LUM_TEXTURE(.name = "dot", .image = PIXEL)),
       (long)lum_draw_list_count_made(STATE(draw_list)))
EFFECT(size, lum_window_set_size(engine, 64, 48), STATE(window)->settings.resizes)
SETTING(send, lum_net_send(engine, LUM_SERVER, GREETING, &(greeting){ 0 }), STATE(net)->outbox.length, 0)
SETTING(connect, lum_net_connect(engine, "127.0.0.1:9"), STATE(net)->outbox.length, 0)
SETTING(disconnect, lum_net_disconnect(engine, LUM_SERVER), STATE(net)->outbox.length, 0)
SETTING(preview, lum_engine_set_save_preview(engine, "title", PIXEL), lum_saves_of(engine)->has_preview, false)
SETTING(quit, lum_engine_quit(engine, 7), engine->status, 0)
SETTING(pause, lum_engine_set_paused(engine, true), engine->paused, false)
SETTING(gain, lum_bus_set_gain(engine, LUM_BUS_MASTER, 0.5f), STATE(audio)->buses.buses[0].gain, 1)
SETTING(room, lum_audio_set_room(engine, 3, 0.5f), STATE(audio)->buses.decay, 1.5f)
SETTING(title, lum_window_set_title(engine, "new"), *STATE(window)->settings.title, 't')
SETTING(overlay, lum_ui_set_overlay(engine, true), STATE(ui)->shows_overlay, false)
SETTING(control, lum_control_set(engine, LUM_KEY_F2, 1), STATE(controls)->live.count, 0)
SETTING(action, lum_action_add(engine, LUM_ACTION(.name = "jump")), STATE(controls)->actions.count, 0)

#define ENTRY(name)                      \
    {                                    \
#name, emit_##name, count_##name \
    }
static const struct {
    const char *name;
    void (*emit)(void);
    long (*count)(void);
} effects[] = {
    ENTRY(post), ENTRY(render), ENTRY(coroutine), ENTRY(save),       ENTRY(load),    ENTRY(delete), ENTRY(texture),
    ENTRY(size), ENTRY(send),   ENTRY(connect),   ENTRY(disconnect), ENTRY(preview), ENTRY(quit),   ENTRY(pause),
    ENTRY(gain), ENTRY(room),   ENTRY(title),     ENTRY(overlay),    ENTRY(control), ENTRY(action),
};

#define REQUIRE_COUNT(expected)                                                                    \
    do {                                                                                           \
        const long count_ = effects[_i].count();                                                   \
        if (count_ != (expected))                                                                  \
            ck_abort_msg("%s has happened %ld times, not %d", effects[_i].name, count_, expected); \
    } while (0)

TEST_EACH(effect_happens_once_when_its_tick_is_confirmed_however_often_that_runs, LUM_COUNT_OF(effects))
{
    start(effects[_i].emit);
    lum_checkpoint *before = checkpoint();
    step();
    rewind_to(before);
    step();
    REQUIRE_COUNT(0);
    confirm();
    REQUIRE_COUNT(1);
    rewind_to(before);
    step();
    confirm();
    REQUIRE_COUNT(1);
    lum_checkpoint_destroy(before);
    lum_engine_destroy(engine);
}

TEST_EACH(effect_of_a_mispredicted_tick_never_happens, LUM_COUNT_OF(effects))
{
    start(effects[_i].emit);
    lum_checkpoint *before = checkpoint();
    step();
    rewind_to(before);
    in_tick = NULL;
    step();
    confirm();
    REQUIRE_COUNT(0);
    lum_checkpoint_destroy(before);
    lum_engine_destroy(engine);
}

static void post_tick_number(void)
{
    const int bit = 1 << lum_world_tick(engine->world);
    lum_engine_post(engine, LUM_COMMAND(.run = count_command, .data = (void *)&bit, .data_size = sizeof bit));
}

TEST(confirming_lets_out_the_ticks_up_to_that_one_alone)
{
    start(post_tick_number);
    for (int i = 0; i < 3; i++)
        step();
    lum_simulation_confirm(engine->simulation, 2);
    REQUIRE_EQUAL(count_post(), 2 + 4);
    lum_simulation_confirm(engine->simulation, 4);
    REQUIRE_EQUAL(count_post(), 2 + 4 + 8);
    step();
    REQUIRE_EQUAL(count_post(), 2 + 4 + 8 + 16);
    step();
    lum_engine_destroy(engine);
    REQUIRE_EQUAL(commands_run, 2 + 4 + 8 + 16);
}

static void post_from_a_thread(void)
{
    on_thread("outsider", emit_post);
}

TEST(what_another_thread_does_during_a_tick_is_not_held)
{
    start(post_from_a_thread);
    step();
    REQUIRE_EQUAL(count_post(), 1);
    lum_engine_destroy(engine);
}

static int guess;

static void log_lines(void)
{
    LUM_LOG_INFO("test", "always");
    LUM_LOG_INFO("test", "always");
    LUM_LOG_INFO("test", "guess %d", guess);
}

TEST(tick_that_runs_again_logs_only_what_is_new)
{
    start(log_lines);
    capture_start();
    lum_checkpoint *before = checkpoint();
    step();
    REQUIRE_TEXT(captured(), "always\nalways\nguess 0");
    rewind_to(before);
    guess = 1;
    lum_simulation_confirm(engine->simulation, 1);
    step();
    REQUIRE_TEXT(captured(), "guess 1");
    rewind_to(before);
    step();
    LUM_LOG_INFO("test", "between");
    step();
    REQUIRE_TEXT(captured(), "between\nalways\nalways\nguess 1");
    lum_checkpoint_destroy(before);
    lum_engine_destroy(engine);
}

static void draw_lines(void)
{
    for (int i = 0; i <= guess; i++)
        lum_draw_line(engine, (lum_vec3){ 0 }, (lum_vec3){ 1, 1, 1 }, LUM_RGB(0xffffff));
}

TEST(only_the_last_run_of_a_tick_is_drawn)
{
    start(draw_lines);
    lum_checkpoint *before = checkpoint();
    guess = 4;
    step();
    rewind_to(before);
    guess = 0;
    step();
    REQUIRE_EQUAL(LUM_ITEM_COUNT(&STATE(draw_list)->of_tick.lines, lum_gpu_vertex), 2);
    lum_checkpoint_destroy(before);
    lum_engine_destroy(engine);
}

static lum_status greet_or_fail(lum_batch *batch)
{
    if (guess)
        return lum_fail(LUM_ERROR_FAILED, "a wrong guess");
    const greeting hello = { LUM_SPAWN(batch->world, { LUM_PERSISTENT, NULL }) };
    return batch->tick == 1 ? lum_net_send(engine, LUM_SERVER, GREETING, &hello) : LUM_OK;
}

static lum_status declare_greeter(lum_engine *own)
{
    declare(own);
    return lum_system_add(own->world, LUM_SYSTEM(.name = "greet", .run = greet_or_fail));
}

TEST(held_message_names_the_entity_that_its_system_has_spawned)
{
    start_module(MODULE(.declare = declare_greeter), "--workers 1 --no-pin");
    step();
    lum_snapshot *state = lum_snapshot_create(engine->world);
    engine->world->outside_tick = false;
    REQUIRE_OK(lum_snapshot_restore(state, engine->world)); /* which forgets every provisional handle */
    confirm();
    greeting sent;
    memcpy(&sent, STATE(net)->outbox.bytes + STATE(net)->outbox.length - sizeof sent, sizeof sent);
    REQUIRE(lum_entity_alive(engine->world, sent.from));
    lum_snapshot_destroy(state);
    lum_engine_destroy(engine);
}

TEST(failure_in_a_mispredicted_tick_does_not_fail_the_run)
{
    capture_start();
    start_module(MODULE(.declare = declare_greeter), "--workers 1 --no-pin");
    lum_checkpoint *before = checkpoint();
    guess = 1;
    step();
    REQUIRE_CONTAINS(captured(), "a wrong guess");
    rewind_to(before);
    guess = 0;
    step();
    lum_checkpoint_destroy(before);
    REQUIRE_EQUAL(lum_engine_stop(engine), 0);
    lum_engine_destroy(engine);
}
