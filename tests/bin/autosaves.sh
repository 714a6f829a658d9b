#!/usr/bin/env bash
# What the autosaves keep through rollbacks, failures, new worlds and kills.
# shellcheck source=tests/bin/realm.sh
. "$(dirname "$0")/realm.sh"

# serve TICKS MODULE [OPTION...]: it saves every tenth tick.
serve() {
    lumina --fast --tick-rate 10 --state-dir home --autosave 1 --ticks "$1" "${@:3}" "$2"
}

# The numbers and endings of the autosaves, the oldest first.
autosaves() {
    printf '%s\n' home/autosave-*.sav | sed 's/^home.autosave-//; s/\.sav$//' | sort -n | paste -sd ' '
}

test_rollback_to_an_older_build_loses_nothing_when_the_newer_one_returns() {
    build_realm new -DNEW
    build_realm old
    printf lion >banner.txt
    serve 25 new.so
    mv banner.txt away
    require_status 0 serve 200 old.so
    require_contains stderr 'the saved purse has no place in this build; later saves keep it'
    serve 100 old.so
    mv away banner.txt
    require_equal "$(serve 5 new.so)" 'realm 1, age 330, taxes 30, lion'
    [[ $(autosaves) != *kept* ]]
}

test_last_autosave_from_before_a_migration_or_of_the_first_format_is_kept() {
    build_realm new -DNEW
    build_realm later -DNEW -DVERSION=1
    serve 15 new.so
    serve 50 later.so
    serve 50 later.so
    require_equal "$(autosaves)" '2.kept 12 13 14'
    require_equal "$(lumina --ticks 0 --load home/autosave-2.kept.sav new.so)" 'realm 1, age 15, taxes 15'
    require_status 1 serve 1 new.so
    require_contains stderr 'realm was saved at version 1, and this build has only version 0'
    require_equal "$(autosaves)" '2.kept 12 13 14'

    rm -r home
    mkdir home
    cp "$top_srcdir/tests/released/1.0/ants.sav" home/autosave-7.sav
    build_module ants -w <"$top_srcdir/tests/released/1.0/module.c"
    lumina --fast --state-dir home --autosave 0.1 --ticks 100 ants.so
    cmp home/autosave-7.kept.sav "$top_srcdir/tests/released/1.0/ants.sav"
}

test_new_world_leaves_the_earlier_one_and_a_loop_of_short_ones_does_not_push_it_out() {
    build_realm old
    export XDG_DATA_HOME=$PWD
    ln -s lumina/saves/realm home
    lumina --fast --autosave 1 --ticks 500 old.so
    echo torn >home/autosave-10.sav
    NUMBER=2 require_status 0 lumina --fast --autosave 1 --ticks 290 old.so
    require_contains stderr '"autosave-9" is kept as'
    require_equal "$(autosaves)" '9.kept 10.kept 13 14 15'
    require_equal "$(lumina --resume --ticks 0 old.so)" 'realm 2, age 290'
    for _ in {1..25}; do
        NUMBER=3 lumina --fast --autosave 1 --ticks 1 old.so
    done
    require_equal "$(find home/ -name '*.kept.sav' | wc -l)" 16
    require_equal "$(lumina --ticks 0 --load home/autosave-9.kept.sav old.so)" 'realm 1, age 500'
    require_equal "$(lumina --ticks 0 --load home/autosave-15.kept.sav old.so)" 'realm 2, age 290'
}

test_autosave_that_cannot_be_loaded_is_passed_over_and_kept() {
    build_realm new -DNEW
    build_realm later -DNEW -DVERSION=1
    serve 25 new.so
    lumina --ticks 0 --load home/autosave-3.sav --save home/autosave-4.sav later.so
    lumina --ticks 0 --save home/autosave-5.sav flock 1
    cp home/autosave-4.sav before
    require_status 0 serve 50 new.so
    require_contains stdout 'age 75'
    require_contains stderr 'it is a save of "flock", not of "realm"; trying the autosave before it'
    require_contains stderr 'has only version 0; trying the autosave before it'
    require_contains stderr 'resuming after tick 25'
    require_equal "$(autosaves)" '4.kept 5.kept 9 10 11'
    cmp before home/autosave-4.kept.sav
}

test_newer_build_finds_its_world_after_an_older_one_has_had_to_fall_back() {
    build_realm new -DNEW
    build_realm later -DNEW -DVERSION=1
    serve 10 new.so
    serve 90 later.so --autosave 1000
    for age in 30 50; do
        require_equal "$(serve 20 new.so)" "realm 1, age $age, taxes $age"
    done
    require_equal "$(autosaves)" '2.kept 3.skipped 7 8 9'
    cp -R home longer
    require_status 0 serve 5 later.so
    require_contains stdout 'age 105'
    require_contains stderr 'is ahead of the newer autosaves'
    require_equal "$(autosaves)" '2.kept 3.kept 7.kept 8.kept 9.kept 10'

    rm -r home
    mv longer home
    serve 60 new.so
    require_equal "$(serve 0 later.so)" 'realm 1, age 110, taxes 110'
    [[ -f home/autosave-3.kept.sav ]]
}

test_state_folder_begins_a_new_world_if_it_is_told_not_to_resume() {
    build_realm old
    serve 25 old.so
    require_equal "$(NUMBER=2 serve 5 old.so --resume=no)" 'realm 2, age 5'
    require_equal "$(autosaves)" '1 2 3.kept 4'
}

test_game_that_loads_its_autosave_falls_back_too() {
    build_realm new -DNEW
    build_realm later -DNEW -DVERSION=1
    sed 's/return lum_entity_set_name/lum_engine_load(engine, LUM_AUTOSAVE); &/' new.c | build_module continues -DNEW
    serve 25 new.so
    lumina --ticks 0 --load home/autosave-3.sav --save home/autosave-4.sav later.so
    mkdir -p "$XDG_DATA_HOME/lumina/saves"
    mv home "$XDG_DATA_HOME/lumina/saves/realm"
    require_status 0 lumina --fast --ticks 2 continues.so
    require_contains stdout 'age 27'
    require_contains stderr 'cannot load "autosave-4": realm was saved at version 1'
}

test_failed_run_saves_at_exit_and_no_number_of_them_pushes_out_a_good_save() {
    build_realm old
    serve 25 old.so
    for first in 26 59 92; do
        FAIL_AT=$first require_status 1 serve 33 old.so
        require_contains stdout "age $((first + 32))"
    done
    require_equal "$(autosaves)" '1 2 3 14.failed 15.failed 16.failed'
    require_equal "$(serve 25 old.so)" 'realm 1, age 149'
    require_equal "$(autosaves)" '17 18 19'
}

test_stop_that_never_returns_does_not_cost_the_last_autosave() {
    build_realm old
    CRASH_IN_STOP=1 require_status 9 serve 25 old.so
    require_equal "$(serve 0 old.so)" 'realm 1, age 25'
}

test_kills_with_two_builds_taking_turns_lose_nothing_that_a_finished_save_held() {
    kill_in_turns 30
}

run_tests
