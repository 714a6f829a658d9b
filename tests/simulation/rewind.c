/* A game makes random changes of every kind. With wrong guesses and rewinds, it must go as it does straight through. */
#include "simulation/fixture.h"

#include "module/main_queue.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    SEEDS = 2 * WORKER_ROUNDS,
    TICKS = 300, /* several collections of assets */
    SLOTS = 48,
    CROWD = 700,
    FILES = 12,  /* of which two are missing */
    CHANGES = 6, /* in a tick */
};

typedef struct nudge {
    uint64_t seed;
} nudge;

typedef struct mass {
    uint64_t value;
} mass;

typedef struct cell {
    uint32_t value;
} cell;

typedef struct noise {
    uint64_t value;
} noise;

typedef struct game {
    lum_entity entities[SLOTS], voices[SLOTS];
    lum_buffer buffers[SLOTS];
    lum_asset assets[FILES];
    uint64_t seen; /* a digest of all that the calls have answered */
} game;

static lum_component NUDGE, MASS, CELL, NOISE, GAME, MARKED;
static lum_asset TONE;
static uint64_t posted_digest, posted_count;

static void see(game *state, uint64_t value)
{
    state->seen = state->seen * 1000003 + value;
}

static lum_status note_post(void *value)
{
    posted_digest = posted_digest * 1000003 + *(const uint64_t *)value;
    posted_count++;
    return LUM_OK;
}

static lum_status spawn_crowd(lum_world *world, size_t count)
{
    lum_lifetime lifetimes[CROWD];
    for (size_t i = 0; i < count; i++)
        lifetimes[i] = (lum_lifetime){ .seconds = 0.05 * (1 + i % 7) };
    return lum_entity_create_many(world, (lum_part[]){ { MASS, NULL }, { LUM_LIFETIME, lifetimes } }, 2, NULL, count);
}

static lum_status change_entity(lum_world *world, game *state, lum_random *random, uint32_t slot)
{
    lum_entity *own = &state->entities[slot];
    const lum_entity other = state->entities[lum_random_index(random, SLOTS)];
    const mass value = { lum_random_bits(random) };
    char name[16];
    snprintf(name, sizeof name, "name %u", lum_random_index(random, SLOTS));
    if (!lum_entity_alive(world, *own))
        return STATUS_OF((*own = LUM_SPAWN(world, { MASS, &value }, { LUM_TRANSFORM, &LUM_TRANSFORM_IDENTITY })).id);
    switch (lum_random_index(random, 8)) {
    case 0:
        return lum_entity_destroy(world, *own);
    case 1:
        return lum_entity_set(world, *own, MASS, &value);
    case 2:
        return lum_entity_has(world, *own, MARKED) ? lum_entity_remove(world, *own, MARKED)
                                                   : lum_entity_set(world, *own, MARKED, NULL);
    case 3:
        return lum_entity_set_parent(world, *own, other);
    case 4:
        see(state, lum_entity_find(world, name).id);
        return lum_entity_set_name(world, *own, name);
    case 5:
        return lum_entity_set(world, *own, LUM_LIFETIME, &(lum_lifetime){ .seconds = 0.2 });
    case 6:
        ((lum_transform *)lum_entity_write(world, *own, LUM_TRANSFORM))->position.x += 1;
        return LUM_OK;
    default:
        return spawn_crowd(world, lum_random_index(random, CROWD));
    }
}

static lum_status change_buffer(lum_world *world, game *state, lum_random *random, uint32_t slot)
{
    lum_buffer *own = &state->buffers[slot];
    size_t count = 0;
    if (!own->id || !lum_buffer_read(world, *own, CELL, &count))
        return STATUS_OF((*own = lum_buffer_create(world, CELL, 5000, state->entities[slot])).id);
    const uint32_t choice = lum_random_index(random, 8);
    if (choice == 0)
        return lum_buffer_destroy(world, *own, CELL);
    if (choice == 1)
        return lum_buffer_resize(world, *own, CELL, 1 + lum_random_index(random, 9000));
    ((cell *)lum_buffer_write_range(world, *own, CELL, lum_random_index(random, count), 1))->value += choice;
    return LUM_OK;
}

static lum_status change_asset(game *state, lum_random *random)
{
    char path[16];
    const uint32_t index = lum_random_index(random, FILES);
    snprintf(path, sizeof path, "file%u", index);
    const lum_asset asset = lum_asset_load_with(engine, path, LUM_ASSET_RAW);
    see(state, lum_asset_get_state(engine, asset));
    state->assets[index] = lum_random_index(random, 4) ? (lum_asset){ 0 } : asset;
    return lum_random_index(random, 3) ? lum_asset_release(engine, asset) : lum_asset_hold(engine, asset);
}

static lum_status change_voice(lum_world *world, game *state, lum_random *random, uint32_t slot)
{
    lum_entity *own = &state->voices[slot % 8];
    if (!lum_entity_alive(world, *own))
        return STATUS_OF((*own = lum_sound_play(engine, LUM_PLAY(.sound = TONE, .delay = slot % 3 * 0.05))).id);
    return lum_random_index(random, 3) ? lum_voice_set_pitch(engine, *own, lum_random_between(random, 0.5f, 2))
                                       : lum_voice_stop(engine, *own, 0.1f);
}

static lum_status change(lum_world *world, game *state, lum_random *random)
{
    const uint32_t slot = lum_random_index(random, SLOTS), kind = lum_random_index(random, 40);
    if (kind < 20)
        return change_entity(world, state, random, slot);
    if (kind < 28)
        return change_buffer(world, state, random, slot);
    if (kind < 30)
        return change_asset(state, random);
    if (kind < 34)
        return change_voice(world, state, random, slot);
    if (kind < 37)
        return lum_world_emit(world, NOISE, &(noise){ slot });
    if (kind == 37)
        return slot ? lum_world_set_time_scale(world, 0.5 + slot % 3) : lum_world_change_level(world, 1);
    return lum_engine_post(engine, LUM_COMMAND(.run = note_post, .data = &state->seen, .data_size = sizeof(uint64_t)));
}

static lum_status make_changes(lum_batch *batch)
{
    size_t count;
    const nudge *input = lum_batch_events(batch, NUDGE, &count);
    REQUIRE_EQUAL(count, 1);
    lum_random random = lum_world_random(batch->world, input->seed);
    game *state = lum_singleton_write(batch->world, GAME);
    see(state, lum_control_down(engine, LUM_KEY_F2));
    for (int i = 0; i < CHANGES; i++)
        see(state, change(batch->world, state, &random));
    lum_error_message();
    return LUM_OK;
}

/* It comes first, and so reads in one tick what the tick before has emitted. */
static lum_status hear(lum_batch *batch)
{
    size_t count;
    const noise *noises = lum_batch_events(batch, NOISE, &count);
    game *state = lum_singleton_write(batch->world, GAME);
    for (size_t i = 0; i < count; i++)
        see(state, noises[i].value);
    lum_batch_events(batch, LUM_VOICE_ENDED, &count);
    see(state, count);
    return LUM_OK;
}

/* What it does depends on the chunks' stamps, and it spawns at the barrier. */
static lum_status follow_changes(lum_batch *batch)
{
    lum_transform *poses = lum_batch_write(batch, LUM_TRANSFORM);
    for (size_t i = 0; i < batch->count; i++)
        poses[i].position.y += 1;
    return STATUS_OF(LUM_SPAWN(batch->world, { LUM_LIFETIME, &(lum_lifetime){ .seconds = 0.1 } }).id);
}

static lum_status declare(lum_engine *own)
{
    lum_world *world = own->world;
    NUDGE = LUM_EVENT_TYPE(world, nudge, LUM_FIELD(nudge, seed));
    NOISE = LUM_EVENT_TYPE(world, noise, LUM_FIELD(noise, value));
    MASS = LUM_COMPONENT(world, mass, LUM_FIELD(mass, value));
    CELL = LUM_BUFFER_TYPE(world, cell, LUM_FIELD(cell, value));
    MARKED = LUM_TAG(world, "marked");
    GAME = LUM_SINGLETON(world, game, LUM_FIELD(game, entities), LUM_FIELD(game, voices), LUM_FIELD(game, buffers),
                         LUM_FIELD(game, assets), LUM_FIELD(game, seen));
    TONE = add_tone("tone", 0.3);
    lum_system_add(world,
                   LUM_SYSTEM(.name = "hear", .run = hear, .reads = { NOISE, LUM_VOICE_ENDED }, .writes = { GAME }));
    lum_system_add(
        world, LUM_SYSTEM(.name = "change", .run = make_changes, .reads = { NUDGE }, .flags = LUM_SYSTEM_MAIN_THREAD));
    return lum_system_add(
        world, LUM_SYSTEM(.name = "follow", .run = follow_changes, .writes = { LUM_TRANSFORM }, .changed = { MASS }));
}

static void start(int round)
{
    posted_digest = posted_count = 0;
    start_module(MODULE(.declare = declare), "%s --no-pin --seed %d --assets .", workers(round % WORKER_ROUNDS), round);
}

static void stop(void)
{
    confirm();
    REQUIRE_EQUAL(lum_engine_stop(engine), 0);
    lum_engine_destroy(engine);
}

static uint64_t hash(void)
{
    uint64_t value;
    REQUIRE_OK(lum_world_hash(engine->world, &value));
    return value;
}

static record make_record(uint64_t seed)
{
    REQUIRE_OK(lum_input_post(engine->input, NUDGE, &(nudge){ seed }));
    REQUIRE_OK(lum_control_set(engine, LUM_KEY_F2, seed / 5 % 2));
    return gather_record();
}

static record records[TICKS];
static uint64_t hashes[TICKS + 1];
static lum_checkpoint *checkpoints[TICKS + 1];

static void run_straight(int round)
{
    start(round);
    for (int tick = 0; tick < TICKS; tick++) {
        hashes[tick] = hash();
        step_with(records[tick] = make_record(tick));
        confirm();
    }
    hashes[TICKS] = hash();
    stop();
}

/* It also gathers live input, and so lets the assets load and be collected as that timeline has it. */
static void guess_wrong(lum_random *random)
{
    for (uint32_t left = 1 + lum_random_index(random, 8); left; left--) {
        const record wrong = make_record(lum_random_bits(random));
        step_with(wrong);
        free(wrong.bytes);
        if (lum_random_index(random, 2))
            lum_checkpoint_destroy(checkpoint());
    }
}

static void run_with_rewinds(int round)
{
    start(round);
    lum_random random = lum_world_random(engine->world, 1);
    for (uint32_t tick = 0;; tick++) {
        if (!checkpoints[tick])
            checkpoints[tick] = checkpoint();
        const uint32_t choice = lum_random_index(&random, 200);
        if (choice < 20)
            guess_wrong(&random);
        if (choice < 30)
            rewind_to(checkpoints[tick -= LUM_MIN(tick, choice ? choice % 6 : 70)]);
        if (hash() != hashes[tick])
            ck_abort_msg("with seed %d the run differs after tick %u", round, tick);
        if (tick == TICKS)
            break;
        if (choice % 7 == 0)
            lum_simulation_confirm(engine->simulation, tick - LUM_MIN(tick, choice % 4));
        step_with(records[tick]);
    }
    for (int tick = 0; tick <= TICKS; tick++)
        lum_checkpoint_destroy(checkpoints[tick]);
    stop();
}

TEST_EACH(run_with_wrong_guesses_and_rewinds_matches_a_straight_one, SEEDS)
{
    enter_scratch_directory();
    capture_start();
    output_of("for i in 0 1 2 3 4 5 6 7 8 9; do echo $i >file$i; done");
    run_straight(_i);
    const uint64_t digest = posted_digest, count = posted_count;
    REQUIRE(count > TICKS / 10);
    run_with_rewinds(_i);
    REQUIRE_EQUAL(posted_count, count);
    REQUIRE_EQUAL(posted_digest, digest);
    for (int tick = 0; tick < TICKS; tick++)
        free(records[tick].bytes);
}
