#!/usr/bin/env bash
# --check-determinism, on a game with one planted fault at a time.
# shellcheck source=tests/support/run.sh
. "$(dirname "$0")/../support/run.sh"

build_ants() {
    build_module ants <<'END'
#include <stdatomic.h>
typedef struct { uint32_t age; lum_vec3 home; lum_entity child; } ant;
typedef struct { float level; lum_buffer marks; } tide;
typedef struct { uint32_t height; } wave;
static lum_component ANT, TIDE, WAVE;
static _Atomic uint32_t counter;
static bool has(lum_engine *engine, const char *fault)
{
    return strcmp(lum_engine_argument(engine, 0), fault) == 0;
}
static lum_status live(lum_batch *batch)
{
    ant *ants = lum_batch_write(batch, ANT);
    for (size_t i = 0; i < batch->count; i++) {
        ants[i].age++;
        if (batch->tick % 9 == 0 && i == 0)
            ants[i].child = LUM_SPAWN(batch->world, { ANT, NULL }, { LUM_LIFETIME, &(lum_lifetime){ .seconds = 0.2 } });
        if (batch->tick >= 5 && has(batch->engine, "static"))
            ants[i].home.y = (float)counter++;
    }
    if (batch->tick == 6 && has(batch->engine, "spawn") && counter++ == 0)
        lum_entity_destroy(batch->world, batch->entities[0]);
    return LUM_OK;
}
static lum_status flow(lum_batch *batch)
{
    tide *sea = lum_singleton_write(batch->world, TIDE);
    if (batch->tick == 7 && has(batch->engine, "rand"))
        sea->level = (float)rand();
    if (has(batch->engine, "outside"))
        sea->level = (float)++counter;
    if (batch->tick == 1)
        sea->marks = lum_buffer_create(batch->world, LUM_BYTES, 3, (lum_entity){ 0 });
    if (has(batch->engine, "buffer"))
        ((uint8_t *)lum_buffer_write(batch->world, sea->marks, LUM_BYTES, NULL))[2] = ++counter;
    if (has(batch->engine, "event"))
        lum_world_emit(batch->world, WAVE, &(wave){ ++counter });
    if (has(batch->engine, "events") && ++counter > 20)
        lum_world_emit(batch->world, WAVE, &(wave){ 0 });
    if (has(batch->engine, "component") && ++counter > 20)
        lum_entity_set(batch->world, lum_entity_find(batch->world, "ant 3"), LUM_PERSISTENT, NULL);
    if (batch->tick == 3 && has(batch->engine, "quit"))
        lum_engine_quit(batch->engine, 0);
    return LUM_OK;
}
static lum_status declare(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
    ANT = LUM_COMPONENT(world, ant, LUM_FIELD(ant, age), LUM_FIELD(ant, home), LUM_FIELD(ant, child));
    TIDE = LUM_SINGLETON(world, tide, LUM_FIELD(tide, level), LUM_FIELD(tide, marks));
    WAVE = LUM_EVENT_TYPE(world, wave, LUM_FIELD(wave, height));
    lum_system_add(world, LUM_SYSTEM(.name = "flow", .run = flow, .writes = { TIDE, WAVE, LUM_BYTES }));
    return lum_system_add(world, LUM_SYSTEM(.name = "live", .run = live, .reads = { WAVE }, .writes = { ANT }, .batch_size = 2));
}
static lum_status start(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
    for (int i = 0; i < 40; i++) {
        char name[16];
        snprintf(name, sizeof name, "ant %d", i);
        lum_entity_set_name(world, LUM_SPAWN(world, { ANT, &(ant){ .age = has(engine, "start") ? getpid() : 0 } }), name);
    }
    if (has(engine, "late"))
        lum_system_add(world, LUM_SYSTEM(.name = "late", .run = flow, .writes = { TIDE, WAVE, LUM_BYTES }));
    return LUM_OK;
}
static lum_status stop(lum_engine *engine)
{
    puts("stopped");
    return LUM_OK;
}
LUM_MODULE(.name = "ants", .declare = declare, .start = start, .stop = stop);
END
}

# finds FAULT PATTERN
finds() {
    require_status 1 "$lumina_run" --check-determinism --ticks 40 ants.so "$1"
    grep -E "not deterministic: $2" stderr || fail "$(<stderr)"
    require_equal "$(wc -l <stderr)" 1
    require_lacks stdout deterministic
}

test_sound_game_passes_though_its_new_handles_are_provisional_within_a_stage() {
    build_ants
    require_status 0 "$lumina_run" --check-determinism --ticks 40 ants.so none
    require_equal "$(<stdout)" $'stopped\ndeterministic: 40 ticks agree serially, shuffled, and across a save after tick 20'
    require_equal "$(<stderr)" ''
}

test_each_planted_fault_is_named_with_its_tick_its_system_its_field_and_both_values() {
    build_ants
    finds static 'tick 5, system "live": ant.home\[1\] of entity "ant [0-9]+" is [0-9]+ in the serial run and [0-9]+ in the shuffled run'
    finds rand 'tick 7, system "flow": tide.level is [0-9.e+]+ in the serial run and [0-9.e+]+ in the shuffled run'
    finds outside 'tick 21, system "flow": tide.level is 21 in the serial run and 1 in the restored run'
    finds start "tick 0, the module's start: ant.age of entity \"ant 0\" is [0-9]+ in the serial run and [0-9]+ in"
    finds spawn 'tick 6, system "live": entity "ant [0-9]+" is alive in the serial run and absent in the shuffled run'
    finds late 'in tick 21 the serial run has come to "late", and the restored run to .*; add systems in declare'
}

test_fault_is_found_in_a_buffer_in_an_event_and_in_the_set_of_components() {
    build_ants
    finds buffer 'tick 21, system "flow": .* of element 2 of buffer [0-9]+ is 21 in the serial run and 1 in the restored run'
    finds event 'tick 21, system "flow": wave.height of event [0-9]+ is 21 in the serial run and 1 in the restored run'
    finds events 'tick 21, system "flow": the number of wave events is 1 in the serial run and 0 in the restored run'
    finds component 'tick 21, .*persistent of entity "ant 3" is present in the serial run and absent in the restored run'
}

test_run_that_ends_before_its_save_does_not_pass() {
    build_ants
    require_status 1 "$lumina_run" --check-determinism ants.so quit
    require_contains stderr 'the run has ended after 3 ticks, before a restored one could be compared'
}

test_examples_pass_with_physics_and_from_a_recording() {
    needs_drivers bullet
    lumina --check-determinism --ticks 30 flock 700
    lumina --fast --ticks 120 --record pile.replay pile 20
    require_status 0 lumina --check-determinism --ticks 120 --replay pile.replay pile
    require_contains stdout 'deterministic: 120 ticks'
}

test_hashes_of_a_recording_are_still_compared_after_the_save() {
    local step
    for step in 1 2; do
        build_module counter -DSTEP="$step" <<'END'
typedef struct { int32_t value; } count;
static lum_component COUNT;
static lum_status add(lum_batch *batch)
{
    ((count *)lum_singleton_write(batch->world, COUNT))->value += batch->tick < 30 ? 1 : STEP;
    return LUM_OK;
}
static lum_status declare(lum_engine *engine)
{
    COUNT = LUM_SINGLETON(lum_engine_world(engine), count, LUM_FIELD(count, value));
    return lum_system_add(lum_engine_world(engine), LUM_SYSTEM(.name = "add", .run = add, .writes = { COUNT }));
}
LUM_MODULE(.name = "counter", .declare = declare);
END
        [[ -e run.replay ]] || lumina --fast --ticks 40 --record run.replay counter.so
    done
    require_status 1 lumina --check-determinism --ticks 40 --replay run.replay counter.so
    require_contains stderr 'the replay first differs at tick 30:'
}

run_tests
