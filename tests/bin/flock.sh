#!/usr/bin/env bash
# The flock example, whose hash covers parallel births and deaths. tests/soaks/flock.sh has the same at full size.
# shellcheck source=tests/support/run.sh
. "$(dirname "$0")/../support/run.sh"

birds=${LUMINA_TEST_BIRDS:-600}
ticks=${LUMINA_TEST_TICKS:-200}

fly() {
    lumina --fast --hash "$@" flock "$birds"
}

test_hash_is_the_same_with_any_number_of_workers() {
    fly --workers 0 --ticks "$ticks" >expected
    grep -Eq '^generation [1-9][0-9]* population [1-9]' expected
    for options in '--workers 1' '--workers 2' '--workers 16' '--workers 2 --chaos 1' '--workers 16 --chaos 2'; do
        # shellcheck disable=SC2086
        fly $options --ticks "$ticks" | cmp - expected
    done
    [[ $(fly --ticks "$ticks" --seed 1) != "$(<expected)" ]]
}

test_half_a_run_a_save_and_the_other_half_give_the_same_hash() {
    fly --ticks $((ticks / 2)) --workers 2 --save half.sav
    require_equal "$(fly --ticks $((ticks / 2)) --workers 0 --load half.sav)" "$(fly --ticks "$ticks")"
}

test_validation_finds_nothing_and_changes_nothing() {
    require_equal "$(fly --ticks 20 --validate)" "$(fly --ticks 20)"
}

test_count_that_is_not_one_is_a_wrong_call() {
    for count in 0 -3 ten 1000001; do
        require_status 2 lumina --ticks 0 flock "$count"
        require_contains stderr 'COUNT is from 1 to'
    done
}

run_tests
