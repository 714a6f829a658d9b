#!/usr/bin/env bash
# --record, --replay and the black box.
# shellcheck source=tests/support/run.sh
. "$(dirname "$0")/../support/run.sh"

# build_noisy [FLAG...]: a game that goes by what the kernel's dice post to it, by when a file loads, and by physics. A
# coroutine takes a snapshot now and then. With CRASH_AT in the environment it crashes at that tick.
build_noisy() {
    needs_drivers bullet
    echo one >note.txt
    build_module noisy "$@" <<'END'
#include <sys/random.h>
#ifndef BONUS
#define BONUS 0
#endif
typedef struct { uint32_t value; lum_asset note; } roll;
typedef struct { uint64_t sum; lum_asset note; } score;
static lum_component ROLL, SCORE;
static lum_status throw_dice(void *engine)
{
    while (lum_coroutine_wait_frame(engine) == LUM_OK) {
        roll next = { 0 };
        if (getrandom(&next.value, 4, 0) != 4)
            return LUM_ERROR_FAILED;
        if (!getenv("QUIET"))
            next.note = lum_asset_load_with(engine, "note.txt", LUM_ASSET_RAW);
        lum_input_post(lum_engine_input(engine), ROLL, &next);
        if (next.value % 16 == 0)
            lum_snapshot_destroy(lum_snapshot_create(lum_engine_world(engine)));
    }
    return LUM_OK;
}
static lum_status add_up(lum_batch *batch)
{
    size_t count;
    const roll *rolls = lum_batch_events(batch, ROLL, &count);
    score *total = lum_singleton_write(batch->world, SCORE);
    for (size_t i = 0; i < count; i++) {
        total->sum += rolls[i].value;
        total->note = rolls[i].note;
    }
    const lum_bytes *note = lum_asset_bytes(batch->engine, total->note);
    total->sum += (note ? note->size : 0) + (batch->tick >= 40 ? BONUS : 0);
    if (getenv("CRASH_AT") && batch->tick == (uint64_t)atoi(getenv("CRASH_AT"))) {
        LUM_LOG_INFO("noisy", "the sum is %llu", (unsigned long long)total->sum);
        abort();
    }
    return LUM_OK;
}
static lum_status declare(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
    ROLL = LUM_EVENT_TYPE(world, roll, LUM_FIELD(roll, value), LUM_FIELD(roll, note));
    SCORE = LUM_SINGLETON(world, score, LUM_FIELD(score, sum), LUM_FIELD(score, note));
    lum_coroutine_start(engine, LUM_COROUTINE(.run = throw_dice, .data = engine));
    return lum_system_add(world, LUM_SYSTEM(.name = "add up", .run = add_up, .reads = { ROLL }, .writes = { SCORE }));
}
static lum_status start(lum_engine *engine)
{
    for (int i = 0; i < 4; i++)
        LUM_SPAWN(lum_engine_world(engine), { LUM_TRANSFORM, &(lum_transform){ { i * 0.1f, i }, .scale = { 1, 1, 1 } } },
                  { LUM_COLLIDER, &(lum_collider){ .shape = lum_shape_box(1, 1, 1) } },
                  { LUM_BODY, &(lum_body){ i ? LUM_BODY_DYNAMIC : LUM_BODY_STATIC, LUM_BODY_NEVER_SLEEPS } });
    return LUM_OK;
}
LUM_MODULE(.name = "noisy", .declare = declare, .start = start);
END
}

test_replay_comes_to_the_same_hashes_on_any_workers_at_any_speed() {
    build_noisy
    lumina --tick-rate 1000 --ticks 200 --hash --record 'my run.replay' noisy.so >expected
    [[ $(lumina --tick-rate 1000 --ticks 200 --hash noisy.so) != "$(<expected)" ]]
    export QUIET=1 # so that only the recording knows the asset's name
    for options in '--fast --workers 0' '--fast --workers 8' '--fast --chaos 5 --record again.replay' '--workers 1'; do
        # shellcheck disable=SC2086
        require_status 0 lumina $options --hash --replay 'my run.replay' noisy.so
        cmp stdout expected
        require_contains stderr '200 ticks have been replayed, up to tick 200; every hash is the same'
        require_lacks stderr recorded
    done
    lumina --fast --hash --replay /dev/stdin noisy.so < <(cat again.replay) | cmp - expected
    [[ $(lumina --fast --hash --ticks 7 --replay again.replay noisy.so) == 'tick 7 hash '* ]]
}

test_another_build_or_asset_is_a_warning_and_another_hash_names_its_tick() {
    build_noisy
    lumina --fast --ticks 60 --record run.replay noisy.so
    echo two >note.txt
    require_status 0 lumina --fast --replay run.replay noisy.so
    require_contains stderr '"note.txt" has changed since this was recorded'
    build_noisy -DBONUS=1
    require_status 1 lumina --fast --replay run.replay noisy.so
    require_contains stderr 'was recorded with another build of the module'
    require_contains stderr 'the replay first differs at tick 40:'
}

has_grown() {
    (($(stat -c %s "$1" 2>/dev/null || echo 0) > $2))
}

test_recording_that_is_killed_or_cut_anywhere_replays_to_its_last_whole_tick() {
    build_noisy
    "$lumina_run" --headless --fast --record run.replay noisy.so &
    await has_grown run.replay 20000
    kill -KILL $!
    wait $! || true
    require_status 0 lumina --fast --replay run.replay noisy.so
    require_contains stderr 'every hash is the same'
    for size in 19000 19031 19062; do
        head -c "$size" run.replay >cut.replay
        require_status 0 lumina --fast --replay cut.replay noisy.so
        require_contains stderr 'every hash is the same'
        cat stderr >>all
    done
    require_contains all '"cut.replay" is cut off, after tick'
}

test_file_that_is_no_whole_replay_is_refused_with_its_cause() {
    lumina --fast --ticks 50 --record good --save save flock 3 >/dev/null
    refuses() {
        require_status 1 lumina --fast --replay "$1" flock
        require_contains stderr "cannot replay \"$1\": $2"
    }
    refuses missing 'No such file'
    refuses . 'it cannot be read: Is a directory'
    refuses /dev/null 'it is empty'
    refuses /dev/zero 'it is not a Lumina replay'
    refuses save 'it is not a Lumina replay'
    head -c 300 good >short
    refuses short 'it is truncated or damaged'
    { head -c -290 good && printf '\377\377' && tail -c 288 good; } >flipped # the last entry's size
    require_status 0 lumina --fast --replay flipped flock
    require_contains stderr 'is cut off'
    { head -c -10 good && printf damage && tail -c 4 good; } >damaged
    refuses damaged 'it is damaged, in the entry at byte'
    require_status 1 lumina --replay good sprites
    require_contains stderr 'it is a save of "flock", not of "sprites"'
    require_status 2 lumina --replay good --record ./good flock
    require_status 2 lumina --replay good --load save flock
    lumina --fast --replay good flock
}

test_recording_that_cannot_be_written_fails_the_run_but_lets_it_finish() {
    require_status 1 lumina --fast --ticks 5 --hash --record /dev/full --save kept.sav flock 3
    require_contains stderr 'cannot record to "/dev/full": No space left on device'
    require_contains stdout 'tick 5 hash'
    test -s kept.sav
    require_status 1 lumina --record nowhere/run.replay flock 3
    require_contains stderr 'cannot record to "nowhere/run.replay"'
}

# Runs the command that the report in stderr gives, with more options, and expects this status.
replay_report() {
    local command
    command=$(sed -n 's/^replay with: lumina-run //p' stderr)
    [[ -n $command ]] || fail "$(<stderr)"
    mv stderr first
    mkdir -p elsewhere
    require_status "$1" bash -c "cd elsewhere && exec '$lumina_run' ${*:2} $command"
}

test_crash_replays_at_the_same_tick_in_the_same_function() {
    export ASAN_OPTIONS=handle_segv=0 TSAN_OPTIONS="${TSAN_OPTIONS-} handle_segv=0"
    require_status 139 lumina faults crash
    replay_report 139
    for report in first stderr; do
        require_contains "$report" 'tick 30, stage UPDATE, system "misbehave"'
        grep -A 6 '^crash:' "$report" | grep -c fault_
    done
}

test_crash_after_an_overrun_of_a_buffer_replays_in_the_same_system() {
    export ASAN_OPTIONS=handle_segv=0 TSAN_OPTIONS="${TSAN_OPTIONS-} handle_segv=0"
    build_module sloppy <<'END'
typedef struct { uint8_t height; } tile;
static lum_component TILE;
static lum_status dig(lum_batch *batch)
{
    if (batch->tick < 3)
        return LUM_OK;
    const size_t count = (size_t)1 << atoi(lum_engine_argument(batch->engine, 0));
    const lum_buffer ground = lum_buffer_create(batch->world, TILE, count, (lum_entity){ 0 });
    volatile tile *tiles = lum_buffer_write(batch->world, ground, TILE, NULL);
    for (size_t i = 0; i < 64; i++)
        tiles[count + i].height = 0xff;
    return *(volatile lum_status *)batch->data;
}
static lum_status declare(lum_engine *engine)
{
    TILE = LUM_BUFFER_TYPE(lum_engine_world(engine), tile, LUM_FIELD(tile, height));
    return lum_system_add(lum_engine_world(engine), LUM_SYSTEM(.name = "dig", .run = dig, .writes = { TILE }, .data = (void *)8));
}
LUM_MODULE(.name = "sloppy", .declare = declare);
END
    for bits in 23 26; do
        require_status 139 lumina --fast --workers 0 --report-dir "reports-$bits" sloppy.so "$bits"
        require_status 139 lumina --fast --workers 0 --replay "reports-$bits"/*.replay sloppy.so
        require_contains stderr 'tick 3, stage UPDATE, system "dig"'
    done
}

test_deadlock_replays_at_the_same_tick_in_the_same_function() {
    require_status 134 lumina --fast --watchdog 0.5 --on-hang abort faults deadlock
    replay_report 134 --watchdog 0.5 --on-hang abort
    for report in first stderr; do
        require_contains "$report" 'tick 30, stage UPDATE, system "misbehave"'
        grep -A 8 '^deadlock:' "$report" | grep -c fault_save
    done
}

test_black_box_begins_at_the_last_checkpoint_and_has_every_input_since() {
    mkdir "the game's folder"
    cd "the game's folder"
    build_noisy
    cd ..
    export CRASH_AT=1900
    require_status 134 lumina --fast --report-dir $'odd\tplace' "the game's folder/noisy.so"
    replay_report 134
    require_equal "$(grep -o -m 1 'the sum is .*' stderr)" "$(grep -o -m 1 'the sum is .*' first)"
    CRASH_AT=0 require_status 0 lumina --fast --replay odd*/*.replay ./*/noisy.so
    require_contains stderr '100 ticks have been replayed, up to tick 1900'
}

test_hash_is_the_same_with_the_black_box_or_a_recording_as_with_neither() {
    needs_drivers bullet
    lumina --fast --ticks 1850 --hash --no-black-box pile 12 >expected
    lumina --fast --ticks 1850 --hash --record run.replay pile 12 | cmp - expected
    require_status 134 lumina --fast --no-black-box --watchdog 0.5 --on-hang abort faults deadlock
    require_lacks stderr 'replay with'
    require_equal "$(find state -name '*.replay')" ''
}

run_tests
