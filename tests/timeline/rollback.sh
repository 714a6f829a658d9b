#!/usr/bin/env bash
# --check-rollback.
# shellcheck source=tests/timeline/fixture.sh
. "$(dirname "$0")/fixture.sh"

# require_exact TICKS MODULE...: and the check has no effect on the run.
require_exact() {
    require_status 0 lumina --check-rollback --ticks "$1" --hash "${@:2}"
    require_contains stdout "rollback is exact: $1 ticks agree when run again from 8 ticks before"
    require_equal "$(tail -n 1 stdout)" "$(lumina --fast --ticks "$1" --hash "${@:2}" | tail -n 1)"
}

test_every_example_passes() {
    needs_drivers bullet model png sndfile pango
    require_exact 30 cube
    require_exact 30 life "$top_srcdir/contrib/examples/life/acorn.rle"
    require_exact 20 flock 500
    require_exact 20 sprites 500
    require_exact 150 pile 30
    require_exact 400 islands --bot
    require_exact 100 --listen 0 arena --bot
    printf 'v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n' >triangle.obj
    require_exact 20 view triangle.obj
    require_exact 100 duel --bot
    require_exact 320 faults corruption
}

test_replay_is_checked_with_its_input() {
    PUSH_TICK=7 record game.replay 70
    require_status 0 "$lumina_run" --check-rollback --replay game.replay ./probe.so
    require_contains stdout 'rollback is exact: 70 ticks'
}

# build_hider STATEMENT: which the system "hide" runs for its entity, from tick 12 on.
build_hider() {
    build_module hider "-DHIDDEN=$1" <<'EOF'
typedef struct { int first, hidden; } counter;
typedef struct { int sum; } echo;
static lum_component COUNTER, ECHO;
static lum_status hide(lum_batch *batch)
{
    static int calls;
    counter *own = lum_batch_write(batch, COUNTER);
    if (batch->tick >= 12) {
        HIDDEN;
    }
    return own ? LUM_OK : LUM_ERROR_FAILED;
}
static lum_status copy(lum_batch *batch)
{
    counter *own = lum_batch_write(batch, COUNTER);
    ((echo *)lum_batch_write(batch, ECHO))->sum += own->first = own->hidden;
    return LUM_OK;
}
static lum_status declare(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
    ECHO = LUM_COMPONENT(world, echo, LUM_FIELD(echo, sum));
    COUNTER = LUM_COMPONENT(world, counter, LUM_FIELD(counter, first), LUM_FIELD(counter, hidden));
    lum_system_add(world, LUM_SYSTEM(.name = "hide", .run = hide, .writes = { COUNTER }));
    return lum_system_add(world, LUM_SYSTEM(.name = "copy", .run = copy, .writes = { COUNTER, ECHO }));
}
static lum_status start(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
    return lum_entity_set_name(world, LUM_SPAWN(world, { COUNTER, NULL }, { ECHO, NULL }), "bob");
}
LUM_MODULE(.name = "hider", .declare = declare, .start = start);
EOF
}

test_state_in_a_static_is_named_with_its_tick_system_and_field() {
    build_hider 'own->hidden = ++calls'
    require_status 1 lumina --check-rollback ./hider.so
    require_equal "$(<stdout)" ''
    require_contains stderr \
        'rollback is not exact: tick 12, system "hide": counter.hidden of entity "bob" is 1 in the first run and 2 when run again'
}

test_state_that_shows_only_after_later_ticks_is_found() {
    build_hider 'own->hidden = calls; calls |= batch->tick == 19'
    require_status 1 lumina --check-rollback ./hider.so
    require_contains stderr 'tick 12, system "hide": counter.hidden of entity "bob" is 0 in the first run and 1'
}

test_deferred_change_that_depends_on_a_static_is_named() {
    build_hider 'if (!calls++) lum_entity_remove(batch->world, batch->entities[0], ECHO)'
    require_status 1 lumina --check-rollback ./hider.so
    require_contains stderr 'tick 12, system "hide" (deferred): echo of entity "bob" is absent in the first run and present'
}

run_tests
