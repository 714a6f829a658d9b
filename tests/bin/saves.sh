#!/usr/bin/env bash
# --save, --load, --hash and --seed.
# shellcheck source=tests/support/run.sh
. "$(dirname "$0")/../support/run.sh"

# build_dice [FLAG...]: a game that adds up random numbers, and prints its arguments and its sum.
build_dice() {
    build_module dice "$@" <<'END'
#ifndef SUM
#define SUM uint32_t
#endif
typedef struct { SUM sum; } score;
static lum_component SCORE;
static lum_status roll(lum_batch *batch)
{
    lum_random random = lum_batch_random(batch, (lum_entity){ 0 });
    ((score *)lum_singleton_write(batch->world, SCORE))->sum += lum_random_index(&random, 1000);
    return getenv("BREAK") ? LUM_ERROR_FAILED : LUM_OK;
}
static lum_status declare(lum_engine *engine)
{
    SCORE = LUM_SINGLETON(lum_engine_world(engine), score, LUM_FIELD(score, sum));
    return lum_system_add(lum_engine_world(engine), LUM_SYSTEM(.name = "roll", .run = roll, .writes = { SCORE }));
}
static lum_status start(lum_engine *engine)
{
    LUM_LOG_INFO("dice", "new world");
    return lum_buffer_create(lum_engine_world(engine), LUM_BYTES, 100000, (lum_entity){ 0 }).id ? LUM_OK : lum_error_status();
}
static lum_status stop(lum_engine *engine)
{
    score *total = lum_singleton_write(lum_engine_world(engine), SCORE);
    printf("%s %lld\n", lum_engine_argument(engine, 0) ?: "-", (long long)total->sum);
    total->sum = 0;
    return LUM_OK;
}
LUM_MODULE(.name = "dice", .declare = declare, .start = start, .stop = stop);
END
}

test_run_that_is_saved_and_loaded_ends_like_one_that_is_not() {
    build_dice
    lumina --fast --seed 5 --tick-rate 30 --ticks 100 --hash dice.so first >whole
    grep -Eqx 'tick 100 hash [0-9a-f]{16}' whole
    lumina --fast --seed 5 --tick-rate 30 --ticks 40 --save 'my game.sav' dice.so first
    require_status 0 lumina --fast --ticks 30 --load 'my game.sav' --save 'my game.sav' dice.so
    require_lacks stderr 'new world'
    lumina --fast --seed 5 --tick-rate 30 --ticks 30 --load 'my game.sav' --hash dice.so | cmp - whole
    [[ $(lumina --ticks 0 --load 'my game.sav' dice.so other) == other\ * ]]
}

test_seed_is_fixed_unless_given() {
    build_dice
    require_equal "$(lumina --fast --ticks 9 --hash dice.so)" "$(lumina --fast --ticks 9 --hash --seed 0 dice.so)"
    [[ $(lumina --fast --ticks 9 --hash dice.so) != "$(lumina --fast --ticks 9 --hash --seed 0xffffffffffffffff dice.so)" ]]
}

test_conflicting_seed_or_tick_rate_is_a_wrong_call() {
    build_dice
    lumina --seed 5 --ticks 0 --save a.sav dice.so
    require_status 2 lumina --seed 0 --load a.sav dice.so
    require_contains stderr '--seed 0 conflicts with "a.sav", whose seed is 5'
    require_status 2 lumina --tick-rate 30 --load a.sav dice.so
    require_contains stderr '--tick-rate 30 conflicts with "a.sav", whose tick rate is 60'
}

test_save_loads_after_a_field_widens_but_not_if_it_no_longer_fits() {
    build_dice
    lumina --fast --ticks 100 --save a.sav dice.so >expected
    build_dice -DSUM=double
    lumina --ticks 0 --load a.sav dice.so | cmp - expected
    build_dice -DSUM=uint8_t
    require_status 1 lumina --ticks 0 --load a.sav dice.so
    require_contains stderr 'which uint8_t cannot hold'
}

# require_refusal FILE CAUSE: the file is not loaded, nor overwritten.
require_refusal() {
    cp "$1" before
    require_status 1 lumina --ticks 0 --load "$1" --save "$1" dice.so
    require_contains stderr "cannot load \"$1\": $2"
    cmp "$1" before
}

test_damaged_or_foreign_save_is_refused_with_its_cause() {
    build_dice
    lumina --ticks 0 --save good.sav dice.so
    lumina --ticks 0 --save life.sav life "$top_srcdir/contrib/examples/life/acorn.rle"
    : >empty.sav
    head -c -7 good.sav >short.sav
    cp good.sav flipped.sav
    printf x | dd of=flipped.sav bs=1 seek=5000 conv=notrunc status=none
    require_refusal empty.sav 'it is empty'
    require_refusal dice.c 'it is not a Lumina save'
    require_refusal short.sav 'it is truncated: 7 bytes are missing'
    require_refusal flipped.sav 'it is damaged: its checksum is wrong'
    require_refusal life.sav 'it is a save of "life", not of "dice"'
    require_status 1 lumina --load absent.sav dice.so
    require_contains stderr '"absent.sav": No such file'
}

test_place_that_cannot_take_a_save_is_refused_before_the_game_starts() {
    build_dice
    for path in absent/a.sav . dice.c/a.sav; do
        require_status 1 lumina --save "$path" dice.so
        require_contains stderr "cannot save to \"$path\""
        require_lacks stderr 'new world'
    done
}

test_failed_run_saves_beside_the_previous_save() {
    build_dice
    lumina --ticks 0 --save a.sav dice.so
    cp a.sav before
    BREAK=1 require_status 1 lumina --fast --ticks 5 --hash --save a.sav dice.so
    require_contains stderr '"a.sav" is left as it was, and the world is in "a.failed.sav"'
    cmp a.sav before
    lumina --ticks 0 --hash --load a.failed.sav dice.so | cmp - stdout
    BREAK=1 require_status 1 lumina --fast --ticks 5 --save /dev/null dice.so
    require_contains stderr 'nothing is written to "/dev/null"'
}

# save_within KIB: saves while no file may grow past that size.
save_within() {
    ulimit -c 0 -f "$1"
    "$lumina_run" --headless --fast --ticks 5 --load a.sav --save a.sav dice.so
}

test_previous_save_survives_a_full_disk_and_a_death_in_mid_save() {
    build_dice
    lumina --fast --ticks 7 --hash --save a.sav dice.so >expected
    for disposition in '' -; do
        # Ignored, the signal leaves a write that fails; otherwise it kills the writer.
        # shellcheck disable=SC2064
        trap "$disposition" XFSZ
        if (save_within 50) 2>stderr; then
            fail 'the save fitted'
        fi
        [[ -n $disposition ]] || require_contains stderr 'a.sav'
        lumina --ticks 0 --hash --load a.sav dice.so | cmp - expected
    done
}

run_tests
