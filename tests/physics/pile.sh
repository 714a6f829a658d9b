#!/usr/bin/env bash
# The pile example: one result everywhere, its sound, and its trace.
# shellcheck source=tests/support/run.sh
. "$(dirname "$0")/../support/run.sh"

pile() {
    lumina --fast --hash "$@" pile 80
}

test_hash_is_the_same_with_0_1_and_8_workers() {
    needs_drivers bullet
    pile --workers 0 --ticks 240 >expected
    for options in '--workers 1' '--workers 8' '--workers 2 --chaos 3' --validate; do
        # shellcheck disable=SC2086
        pile $options --ticks 240 | cmp - expected
    done
    [[ $(pile --ticks 240 --seed 1) != "$(<expected)" ]]
}

test_falling_pile_goes_on_alike_in_the_process_that_saved_it_and_in_a_new_one() {
    needs_drivers bullet
    build_module saver -I"$top_srcdir/contrib/examples/pile" "$top_srcdir/contrib/examples/pile/props.c" <<'END'
#undef LUM_MODULE
#define LUM_MODULE(...) enum { UNUSED }
#include "pile.c"
static lum_status save_midway(void *engine)
{
    lum_coroutine_wait_ticks(engine, 100);
    lum_snapshot *snapshot = lum_snapshot_create(lum_engine_world(engine));
    lum_status status = lum_snapshot_save(snapshot, lum_engine_scheduler(engine), "falling.sav");
    lum_snapshot_destroy(snapshot);
    return status;
}
static lum_status begin(lum_engine *engine)
{
    lum_coroutine_start(engine, LUM_COROUTINE(.run = save_midway, .data = engine));
    return start(engine);
}
LUM_API const lum_module lum_module_entry = { sizeof(lum_module), LUM_ABI_VERSION, "pile", declare, begin };
END
    lumina --fast --hash --ticks 400 saver.so 80 >expected
    pile --load falling.sav --ticks 300 --workers 0 | cmp - expected
    pile --ticks 400 | cmp - expected
}

test_autosaves_change_nothing() {
    needs_drivers bullet
    require_equal "$(pile --ticks 300 --save pile.sav --autosave 0.25)" "$(pile --ticks 300)"
}

test_it_is_silent_until_something_lands() {
    needs_drivers bullet
    needs sox
    pile --ticks 180 --audio-out pile.wav
    peak() {
        sox pile.wav -n trim "$@" stat 2>&1 | awk '/^Maximum amplitude/ { print int($3 * 1000) }'
    }
    (($(peak 0 0.25) == 0 && $(peak 1 2) > 30))
}

# Its RENDER lasts for as long as any job does.
test_trace_shows_the_step_on_a_worker_while_main_renders() {
    needs_drivers bullet
    needs jq
    build_module busy <<'END'
static lum_status dawdle(lum_batch *batch)
{
    lum_scheduler_statistics jobs = { .size = sizeof jobs };
    while (lum_scheduler_get_statistics(lum_engine_scheduler(batch->engine), &jobs) == LUM_OK && jobs.pending)
        continue;
    return LUM_OK;
}
static lum_status start(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
    for (int i = 0; i < 400; i++)
        LUM_SPAWN(world, { LUM_TRANSFORM, &(lum_transform){ { i % 20, i / 20 }, .scale = { 1, 1, 1 } } },
                  { LUM_COLLIDER, &(lum_collider){ .shape = lum_shape_box(1, 1, 1) } }, { LUM_BODY, NULL });
    return lum_system_add(world, LUM_SYSTEM(.name = "dawdle", .run = dawdle, .stage = LUM_STAGE_RENDER,
                                            .flags = LUM_SYSTEM_MAIN_THREAD));
}
LUM_MODULE(.name = "busy", .start = start);
END
    lumina --fast --workers 1 --ticks 30 --trace trace.json busy.so

    # A step that parks has a zone for each stretch.
    jq -e '(.traceEvents? // .) as $all | def zones($name): [$all[] | select(.name == $name and .ph == "X")];
        def meets($b): .ts < $b.ts + $b.dur and $b.ts < .ts + .dur;
        zones("physics step") as $steps | ($steps | length) >= 30
        and any(zones("RENDER")[]; . as $stage | any($steps[]; meets($stage) and .tid != $stage.tid))
        and all(zones("ANIMATION")[]; . as $stage | all($steps[]; meets($stage) | not))' trace.json
}

test_game_without_a_collider_never_loads_the_driver() {
    LD_DEBUG=files require_status 0 lumina --fast --ticks 3 flock 10
    require_lacks stderr Bullet
}

# Drivers are looked for beside the library, so a copy of that has none.
test_save_with_colliders_opens_without_bullet_and_only_a_tick_fails() {
    needs_drivers bullet
    build_module ball <<'END'
static lum_status start(lum_engine *engine)
{
    const lum_collider ball = { .shape = lum_shape_sphere(1) };
    LUM_SPAWN(lum_engine_world(engine), { LUM_TRANSFORM, NULL }, { LUM_COLLIDER, &ball }, { LUM_BODY, NULL });
    return LUM_OK;
}
LUM_MODULE(.name = "ball", .start = start);
END
    lumina --fast --ticks 5 --hash --save ball.sav ./ball.so >saved
    mkdir bare && cp -P "$top_builddir"/lib/.libs/liblumina.so* bare
    LD_LIBRARY_PATH=$PWD/bare require_status 0 lumina --ticks 0 --hash --load ball.sav ./ball.so
    require_equal "$(<stdout)" "$(<saved)"
    LD_LIBRARY_PATH=$PWD/bare require_status 1 lumina --ticks 1 --load ball.sav ./ball.so
    require_contains stderr 'cannot load the bullet driver'
}

run_tests
