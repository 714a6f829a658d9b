/* level large|small|autosave [OPTION...]: prints the figure of one round, for workloads/physics_level.cpp. It is a
 * program of its own because the shared library does not export checkpoints. */
#include "replay/recorder.h"
#include "simulation/checkpoint.h"

#include <lumina.h>

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    AWAKE = 10,
    MOST_SLEEPERS = 5000,
    SETTLING_TICKS = 300,
    CHECKPOINT_TICKS = 1400, /* they end before the black box restarts */
    AUTOSAVE_TICKS = 4000,
    RING = 9,
};

/* A floor of unit cubes whose top is at 0. Sleepers take the even columns of every third row. */
typedef struct layout {
    int columns, rows;
    bool has_sleepers;
} layout;

static const layout large = { 200, 150, true }, small = { 20, 20, false }, *level;
static const float box_size = 0.8f;
static lum_entity awake[AWAKE], sleepers[MOST_SLEEPERS];
static size_t awake_count, sleeper_count;
static double frame_start, dearest;

static void require(bool condition, const char *complaint)
{
    if (condition)
        return;
    fprintf(stderr, "level: %s\n", complaint ? complaint : lum_error_message());
    _Exit(EXIT_FAILURE);
}

static lum_entity spawn(lum_world *world, lum_vec3 place, float size, const lum_body *body)
{
    const lum_transform transform = lum_transform_at(place);
    const lum_collider collider = { .shape = lum_shape_box(size, size, size) };
    const lum_entity entity = LUM_SPAWN(world, { LUM_TRANSFORM, &transform }, { LUM_COLLIDER, &collider });
    require(entity.id && (!body || lum_entity_set(world, entity, LUM_BODY, body) == LUM_OK), NULL);
    return entity;
}

/* One in each tenth of the rows, and one in each tenth of the columns, in an odd column. */
static bool is_place_of_awake(int column, int row)
{
    const int band = level->rows / AWAKE;
    return row % band == band / 2 && column == (row / band * 3 % AWAKE * level->columns / AWAKE | 1);
}

static lum_status start(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
    for (int row = 0; row < level->rows; row++) {
        for (int column = 0; column < level->columns; column++) {
            const lum_vec3 above = { (float)column, box_size / 2 + 0.1f, (float)row };
            spawn(world, (lum_vec3){ above.x, -0.5f, above.z }, 1, NULL);
            if (is_place_of_awake(column, row))
                awake[awake_count++] = spawn(world, above, box_size, &(lum_body){ .flags = LUM_BODY_NEVER_SLEEPS });
            else if (level->has_sleepers && column % 2 == 0 && row % 3 == 0)
                sleepers[sleeper_count++] = spawn(world, above, box_size, &(lum_body){ 0 });
        }
    }
    return LUM_OK;
}

static void require_landed(lum_world *world, const lum_entity *boxes, size_t count, bool are_asleep)
{
    for (size_t i = 0; i < count; i++) {
        const lum_transform *transform = lum_entity_read(world, boxes[i], LUM_TRANSFORM);
        const lum_body *body = lum_entity_read(world, boxes[i], LUM_BODY);
        require(fabsf(transform->position.y - box_size / 2) < 0.02f, "a box does not rest on the floor");
        require(body->is_asleep == are_asleep, are_asleep ? "a sleeper is awake" : "an awake box has fallen asleep");
    }
}

static void require_settled(lum_world *world)
{
    require(awake_count == AWAKE && sleeper_count == (level->has_sleepers ? MOST_SLEEPERS : 0), "boxes are missing");
    require_landed(world, awake, awake_count, false);
    require_landed(world, sleepers, sleeper_count, true);
}

/* The mean, in microseconds. */
static double tick_with_checkpoint(lum_engine *engine)
{
    lum_checkpoint *ring[RING] = { NULL };
    require((ring[0] = lum_simulation_checkpoint(engine->simulation)), NULL); /* the first copies everything */
    const lum_time began = lum_clock_now();
    for (size_t i = 1; i <= CHECKPOINT_TICKS; i++) {
        require(lum_engine_step(engine, 1) == LUM_OK, NULL);
        lum_checkpoint_destroy(ring[i % RING]);
        require((ring[i % RING] = lum_simulation_checkpoint(engine->simulation)), NULL);
    }
    const lum_time spent = lum_clock_now() - began;

    require(lum_simulation_rewind(engine->simulation, ring[(CHECKPOINT_TICKS + 1) % RING]) == LUM_OK, NULL);
    require(lum_world_tick(engine->world) == SETTLING_TICKS + CHECKPOINT_TICKS + 1 - RING, "a checkpoint is wrong");
    for (size_t i = 0; i < RING; i++)
        lum_checkpoint_destroy(ring[i]);
    return (double)spent / 1e3 / CHECKPOINT_TICKS;
}

static double thread_milliseconds(void)
{
    struct timespec used = { 0 };
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (double)used.tv_sec * 1e3 + (double)used.tv_nsec / 1e6;
}

static lum_status begin_frame(lum_batch *batch)
{
    (void)batch;
    frame_start = thread_milliseconds();
    return LUM_OK;
}

static lum_status end_frame(lum_batch *batch)
{
    if (batch->tick > SETTLING_TICKS)
        dearest = fmax(dearest, thread_milliseconds() - frame_start);
    return LUM_OK;
}

/* Between these two is all of a frame but the wait for the disk, which only a stepped run has. */
static lum_status declare_stopwatch(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
    lum_system_add(world, LUM_SYSTEM(.name = "begin frame", .run = begin_frame, .stage = LUM_STAGE_FRAME_START,
                                     .flags = LUM_SYSTEM_MAIN_THREAD));
    return lum_system_add(world, LUM_SYSTEM(.name = "end frame", .run = end_frame, .stage = LUM_STAGE_FRAME_END,
                                            .flags = LUM_SYSTEM_MAIN_THREAD));
}

/* In milliseconds of the main thread's processor time. */
static double dearest_tick(lum_engine *engine)
{
    lum_save_info newest;
    size_t count;
    require(lum_engine_step(engine, AUTOSAVE_TICKS) == LUM_OK &&
                lum_engine_list_saves(engine, &newest, 1, &count) == LUM_OK,
            NULL);
    require(count && strcmp(newest.slot, "autosave-7") == 0 &&
                newest.length > lum_entity_count(engine->world) * sizeof(lum_collider),
            "an autosave is missing or short");
    const lum_segment *segment = atomic_load(&lum_recorder_of(engine)->box.current);
    require(segment && segment->snapshot.preface.tick == UINT64_C(2) * LUM_BLACK_BOX_TICKS,
            "the black box has not restarted twice");
    return dearest;
}

int main(int argc, char **argv)
{
    require(argc > 1, "give large, small or autosave, and then options of lumina-run");
    const bool autosaves = strcmp(argv[1], "autosave") == 0;
    level = strcmp(argv[1], "small") == 0 ? &small : &large;
    const lum_module module = { sizeof module, LUM_ABI_VERSION, "level", autosaves ? declare_stopwatch : NULL, start,
                                NULL };
    lum_engine *engine = lum_engine_create(LUM_ENGINE(.argc = argc - 1, .argv = argv + 1, .module = &module));
    require(engine && lum_engine_start(engine) == LUM_OK && lum_engine_step(engine, SETTLING_TICKS) == LUM_OK, NULL);
    require_settled(engine->world);
    printf("%f\n", autosaves ? dearest_tick(engine) : tick_with_checkpoint(engine));
    require_settled(engine->world);
    const int status = lum_engine_stop(engine);
    lum_engine_destroy(engine);
    return status;
}
