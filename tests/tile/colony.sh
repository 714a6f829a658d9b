#!/usr/bin/env bash
# The colony example, which has a map, its collider and paths.
# shellcheck source=tests/support/run.sh
. "$(dirname "$0")/../support/run.sh"

orientations=(orthogonal isometric staggered hexagonal)

test_miners_bring_ore_home_and_boulders_break_rock_in_a_replay_of_each_orientation() {
    needs_drivers bullet
    for orientation in "${orientations[@]}"; do
        lumina --fast --validate --ticks 700 --record game.replay colony "$orientation"
        for goal in 'colony.ore > 3' 'colony.broken > 9'; do
            lumina --replay game.replay --until "$goal" colony "$orientation"
        done
    done
}

test_it_is_deterministic_and_rolls_back_exactly() {
    needs_drivers bullet
    lumina --check-determinism --ticks 150 colony isometric
    lumina --check-rollback --ticks 150 colony hexagonal
}

test_it_goes_on_alike_from_a_save() {
    needs_drivers bullet
    lumina --fast --ticks 200 --save half.sav colony
    require_equal "$(lumina --fast --ticks 200 --hash --load half.sav colony)" "$(lumina --fast --ticks 400 --hash colony)"
}

test_unknown_orientation_is_refused() {
    require_status 2 lumina --ticks 1 colony round
    require_contains stderr 'usage:'
}

run_tests
