#!/usr/bin/env bash
# --diff.
# shellcheck source=tests/timeline/fixture.sh
. "$(dirname "$0")/fixture.sh"

# require_diff STATUS LINE [OTHER]: of a.replay.
require_diff() {
    require_status "$1" "$lumina_run" --replay a.replay --diff "${3:-b.replay}" ./probe.so
    require_equal "$(<stdout)" "$2"
}

test_recordings_of_one_game_agree() {
    record a.replay 60
    record b.replay 60 --workers 0
    require_diff 0 'the recordings agree for 60 ticks'
    record b.replay 70
    require_diff 0 'the recordings agree for 60 ticks; "b.replay" goes on'
    record b.replay 45
    require_diff 0 'the recordings agree for 45 ticks; "a.replay" goes on'
}

test_recordings_of_two_builds_part_at_the_field_whichever_build_compares_them() {
    record a.replay 60
    build_probe -DBUG_TICK=33
    record b.replay 60
    require_diff 1 'the recordings part at tick 33: u.s.s. one.ship.heading differs'
    build_probe -DSTRIDE=2
    require_diff 1 'the recordings part at tick 33: u.s.s. one.ship.heading differs'
    record b.replay 60
    require_diff 1 'the recordings part at tick 1: score.total differs'
}

test_one_of_very_many_differences_is_found() {
    build_module crowd <<'EOF'
typedef struct { float still, moving; } walker;
static lum_component WALKER;
static lum_status walk(lum_batch *batch)
{
    walker *walkers = lum_batch_write(batch, WALKER);
    const float step = batch->tick >= 5 && getenv("FASTER") ? 2 : 1;
    for (size_t i = 0; i < batch->count; i++)
        walkers[i].moving += step;
    return LUM_OK;
}
static lum_status declare(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
    WALKER = LUM_COMPONENT(world, walker, LUM_FIELD(walker, still), LUM_FIELD(walker, moving));
    return lum_system_add(world, LUM_SYSTEM(.name = "walk", .run = walk, .writes = { WALKER }));
}
static lum_status start(lum_engine *engine)
{
    for (int i = 0; i < 20000; i++)
        LUM_SPAWN(lum_engine_world(engine), { WALKER, NULL });
    return LUM_OK;
}
LUM_MODULE(.name = "crowd", .declare = declare, .start = start);
EOF
    lumina --fast --ticks 25 --record a.replay ./crowd.so
    FASTER=1 lumina --fast --ticks 25 --record b.replay ./crowd.so
    require_status 1 lumina --replay a.replay --diff b.replay ./crowd.so
    [[ $(<stdout) == 'the recordings part at tick 5'*': 0x1'*'.walker.moving differs' ]] || fail "$(<stdout)"
}

test_different_input_is_told_as_that() {
    record a.replay 60
    PUSH_TICK=21 record b.replay 60
    require_diff 1 'their inputs differ at tick 21: in the events of push'
    PUSHES_HARD=1 PUSH_TICK=21 record a.replay 60
    require_diff 1 'their inputs differ at tick 21: in the events of push'
    record b.replay 60 --seed 4
    require_diff 1 'their inputs differ: the seeds are 0 and 4'
}

test_different_starts_are_told_with_their_values() {
    record a.replay 60
    UNKNOWN=1 record b.replay 60
    require_diff 1 'the recordings part at tick 0: score.unknown is 0 in "a.replay" and nan in "b.replay"'
}

test_recordings_that_begin_at_different_ticks_are_compared_where_they_meet() {
    record a.replay 60
    record other.replay 20 --save world.sav
    PUSH_TICK=44 record b.replay 40 --load world.sav
    require_diff 1 'their inputs differ at tick 44: in the events of push'
    mv a.replay whole.replay
    mv b.replay a.replay
    require_diff 1 'their inputs differ at tick 44: in the events of push' whole.replay
    require_diff 1 'the recordings have no tick in common' other.replay
}

test_other_that_is_no_replay_is_refused() {
    record a.replay 5
    require_diff 1 '' probe.so
    require_contains stderr 'cannot compare with "probe.so": it is not a Lumina replay'
    require_diff 1 '' absent
    require_contains stderr 'cannot compare with "absent"'
}

run_tests
