#!/usr/bin/env bash
# The example "duel".
# shellcheck source=tests/service/server.sh
. "$(dirname "$0")/../service/server.sh"

test_two_bots_on_a_bad_link_print_the_same_hash() {
    needs_drivers bullet
    bash "$top_srcdir/tests/soaks/duel.sh" 400 --fast
}

test_it_is_a_game_without_a_connection_too() {
    needs_drivers bullet
    lumina --fast --ticks 1500 --record alone.replay duel --bot
    lumina --replay alone.replay --history rink.goals duel >goals
    require_contains goals 'system "score" (0 0) -> '
    require_status 0 lumina --check-determinism --ticks 100 duel --bot
}

test_wrong_arguments_are_refused() {
    require_status 2 lumina duel --host
    require_contains stderr 'duel [--host PORT | --join HOST:PORT] [--bot]'
}

test_it_has_under_300_lines() {
    (($(wc -l <"$top_srcdir/contrib/examples/duel/duel.c") < 300))
}

run_tests
