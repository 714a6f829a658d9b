#!/usr/bin/env bash
# A saving server is killed a thousand times, with two builds of its module taking turns.
# shellcheck source=tests/bin/realm.sh
. "$(dirname "$0")/../bin/realm.sh"

tap_deadline_seconds=1500

test_1000_kills_lose_nothing_that_a_finished_save_held() {
    kill_in_turns 1000
}

run_tests
