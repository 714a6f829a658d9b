#!/usr/bin/env bash
# The options that look into a run: the log, the trace, the profile and the schedule.
# shellcheck source=tests/support/run.sh
. "$(dirname "$0")/../support/run.sh"

build_game() {
    build_module game <<'END'
typedef struct { float x; } position;
typedef struct { float x; } velocity;
static lum_component POSITION, VELOCITY;
static lum_status work(lum_batch *batch)
{
    LUM_ZONE("a \"zone\"\n");
    if (batch->data && batch->tick == 5) {
        LUM_LOG_DEBUG("ai", "thinking");
        LUM_LOG_DEBUG("audio", "listening");
        usleep(60000);
    }
    if (batch->data && lum_engine_argument(batch->engine, 0))
        ((position *)lum_batch_read(batch, POSITION))->x++;
    return LUM_OK;
}
static lum_status declare(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
    POSITION = LUM_COMPONENT(world, position, LUM_FIELD(position, x));
    VELOCITY = LUM_COMPONENT(world, velocity, LUM_FIELD(velocity, x));
    lum_system_add(world, LUM_SYSTEM(.name = "steer", .run = work, .data = "", .reads = { POSITION }, .writes = { VELOCITY }));
    lum_system_add(world, LUM_SYSTEM(.name = "move", .run = work, .reads = { VELOCITY }, .writes = { POSITION }));
    return lum_system_add(world, LUM_SYSTEM(.name = "look\x1b", .run = work));
}
static lum_status start(lum_engine *engine)
{
    return LUM_SPAWN(lum_engine_world(engine), { POSITION }, { VELOCITY }).id ? LUM_OK : lum_error_status();
}
LUM_MODULE(.name = "game", .declare = declare, .start = start);
END
}

test_schedule_shows_groups_and_what_keeps_systems_apart() {
    build_game
    require_equal "$(lumina --print-schedule --ticks 0 game.so | sed -n '/UPDATE/,/move/p')" 'stage UPDATE
  group 1
    "steer"
    "look\x1b"
  group 2
    "move", after "steer": reads velocity, which that writes'
}

test_validation_finds_a_write_through_a_read_only_column() {
    build_game
    require_status 0 lumina --validate --fast --ticks 2 game.so
    require_status 1 lumina --validate --fast --ticks 2 game.so cheat
    require_contains stderr 'system "steer" writes position through a read-only pointer'
}

test_levels_go_by_category_and_reach_every_sink() {
    needs jq
    build_game
    require_status 0 lumina --log-level info,audio=debug --log-file text.log --log-json json.log --fast --ticks 5 game.so
    require_contains stderr 'audio: listening'
    require_lacks stderr thinking
    cmp stderr text.log
    require_equal "$(jq -r .message json.log)" listening
}

test_trace_is_json_with_frames_stages_systems_and_zones() {
    needs jq
    build_game
    lumina --trace 'my trace.json' --fast --ticks 7 game.so
    for name in frame UPDATE steer $'look\e'; do
        require_equal "$(jq --arg name "$name" '[.traceEvents[] | select(.name == $name and .ph == "X")] | length' 'my trace.json')" 7
    done
    require_equal "$(jq '[.traceEvents[] | select(.name == "a \"zone\"\n")] | length' 'my trace.json')" 21
}

test_trace_around_a_slow_frame_is_kept() {
    needs jq
    build_game
    lumina --trace-slow 50 --report-dir slow --fast --ticks 9 game.so
    jq -es 'any(.[].traceEvents[]; .name == "steer" and .dur >= 60000)' slow/*.json
}

test_profile_has_systems_zones_and_workers() {
    build_game
    require_status 0 lumina --profile --workers 2 --fast --ticks 7 game.so
    grep -Eq 'calls +total +median +p99 +worst' stdout
    grep -Eq '^steer +system +7 ' stdout
    grep -Eq '^a "zone"\\n +zone +21 ' stdout
    require_equal "$(grep -Ec '^[01] +[0-9.]+% ' stdout)" 2
}

test_file_that_cannot_be_opened_fails_the_run_before_it_starts() {
    build_game
    for option in --trace --log-file --log-json; do
        require_status 1 lumina "$option" game.c/out game.so
        require_contains stderr game.c/out
    done
}

run_tests
