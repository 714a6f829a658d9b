#!/usr/bin/env bash
# --history, --until and --seek.
# shellcheck source=tests/timeline/fixture.sh
. "$(dirname "$0")/fixture.sh"

ship='u.s.s. one.ship'

# ask OPTION...: of game.replay, which is recorded if need be.
ask() {
    [[ -e game.replay ]] || record game.replay 100
    lumina --log-level warning --replay game.replay "$@" ./probe.so
}

test_history_names_each_system_and_deferred_change() {
    local expected='tick 10 system "steer" 0 -> 1.5
tick 20 system "refit" (deferred) 1.5 -> 2
tick 40 system "steer" 2 -> nan
tick 50 system "refit" (deferred) nan -> absent'
    require_equal "$(ask --history "$ship.speed")" "$expected"
    require_equal "$(ask --workers 3 --chaos 1 --history "$ship.speed")" "$expected"
    require_equal "$("$lumina_run" --replay game.replay --history "$ship.speed" ./probe.so)" "$expected"
}

test_history_takes_an_entity_by_handle_or_index() {
    ask --history "$ship.speed" >by-name
    for entity in 0 0x100000000 4294967296; do
        require_equal "$(ask --history "$entity.ship.speed")" "$(<by-name)"
    done
}

test_history_prints_each_kind_of_field() {
    require_equal "$(ask --ticks 30 --history "$ship.heading")" 'tick 18 system "steer" (0 0 0) -> (0 0.1 0)'
    require_equal "$(ask --ticks 30 --history "$ship.heading.y")" 'tick 18 system "steer" 0 -> 0.1'
    require_equal "$(ask --ticks 30 --history "$ship.heading[0]")" ''
    require_equal "$(ask --ticks 30 --history "$ship.cargo")" $'tick 12 system "steer" [6] 0 -> -4\ntick 12 system "steer" [7] 0 -> 9'
    require_equal "$(ask --ticks 30 --history "$ship.route")" 'tick 13 system "steer" [1][2] 0 -> 3'
    require_equal "$(ask --ticks 30 --history "$ship.route[1]")" 'tick 13 system "steer" (0 0 0) -> (0 0 3)'
    require_equal "$(ask --ticks 30 --history "$ship.route[1].z ")" 'tick 13 system "steer" 0 -> 3'
    require_equal "$(ask --ticks 30 --history "$ship.label")" 'tick 14 system "steer" "" -> "a\x1b[2Jb"'
    require_equal "$(ask --ticks 30 --history "$ship.escort")" 'tick 16 system "steer" 0 -> 0x100000001'
    require_equal "$(ask --history score.is_won)" 'tick 25 system "count" false -> true'
}

test_write_that_no_system_declares_is_blamed_on_the_one_that_made_it() {
    export STRAY=1
    require_equal "$(ask --history score.bonus)" 'tick 30 system "stray" 0 -> 77'
}

test_history_names_physics_and_the_hierarchy() {
    needs_drivers bullet
    export CRATE=1
    ask --ticks 3 --history crate.transform.position.y >lines
    require_equal "$(cut -d ' ' -f 1-3 lines | xargs)" 'tick 1 physics tick 2 physics tick 3 physics'
    require_contains lines 'tick 1 physics 100 -> 99.99'
    require_equal "$(ask --ticks 2 --history lid.lum_global_transform.position | tail -n 1 | cut -d ' ' -f 1-3)" \
        'tick 2 hierarchy'
}

test_history_names_a_command_and_a_load() {
    serve_probe --record game.replay
    local saved
    saved=$(tick)
    ctl save before
    ctl give 3
    ctl step
    ctl load before
    await says "tick $saved total $saved bonus 0 pushes 0" show
    ctl step
    stop
    require_equal "$(ask --history score.bonus)" "tick $((saved + 1)) command \"give\" 0 -> 3
tick $saved load 3 -> 0"
}

test_history_names_the_handler_of_a_message() {
    serve --record town.replay
    (client --set greetings=2) >/dev/null
    stop
    lumina --replay town.replay --history tally.greetings "$town" | grep ^tick >lines
    require_equal "$(cut -d ' ' -f 3- lines)" $'handler "greeting" 0 -> 1\nhandler "greeting" 1 -> 2'
}

test_until_stops_at_the_first_tick_that_meets_it() {
    ask --until 'score.total >= 17' --hash >lines
    require_equal "$(<lines)" "tick 17 system \"count\" 16 -> 17
$(hash_at 17)"
    local condition
    for condition in "$ship.speed>1:10" "$ship.speed == nan:40" "$ship.heading.y = 0.1:18" "$ship.heading != 0:18" \
        "$ship.cargo < -3:12" 'score.is_won == true:25' "$ship.label != \"\":14" " score.total  >  0x10 :17" \
        "$ship.serial == 18446744073709551614:18"; do
        require_equal "$(ask --until "${condition%:*}" | cut -d ' ' -f 2)" "${condition##*:}"
    done
    require_equal "$(ask --until 'score.total < 5')" 'tick 0 already 0'
}

test_until_that_is_never_met_fails() {
    require_status 1 ask --until "$ship.serial == 18446744073709551615"
    require_contains stderr 'has not been met, up to tick 100'
    QUIT_TICK=60 require_status 1 ask --until 'score.total > 80'
    require_contains stderr 'has not been met, up to tick 60'
}

test_until_nan_names_the_writer_and_passes_over_what_was_nan_from_the_start() {
    export UNKNOWN=1
    require_status 0 ask --until nan
    require_equal "$(<stdout)" "tick 40 system \"steer\" $ship.speed -> nan"
    require_contains stderr 'score.unknown is NaN already'
}

test_seek_gives_the_state_of_that_tick() {
    record game.replay 100
    for tick in 0 1 37 100; do
        require_equal "$(ask --seek "$tick" --hash)" "$(hash_at "$tick")"
    done
    require_equal "$(ask --seek 37 --ticks 5 --hash)" "$(hash_at 42)"
    require_equal "$(ask --seek 37 --ticks 0 --hash)" "$(hash_at 37)"
    require_equal "$(ask --seek 20 --history "$ship.speed" | head -n 1)" 'tick 40 system "steer" 2 -> nan'
    require_equal "$(lumina --replay <(cat game.replay) --seek 37 --hash ./probe.so)" "$(hash_at 37)"
    require_status 1 ask --seek 101
    require_contains stderr '--seek 101: the replay has ended, at tick 100'
}

test_misspelt_path_gets_the_nearest_names() {
    local status path hint
    while IFS='|' read -r status path hint; do
        require_status "$status" ask --history "$path"
        require_contains stderr "$hint"
    done <<EOF
2|scor.total|there is no singleton "scor"; did you mean score?
2|score.totl|did you mean total?
2|score|name a field of score, which has total, bonus
2|0.shp.speed|there is no component "shp"; did you mean ship?
2|0.transfrom.position|did you mean transform?
2|ship.speed|an entity goes before it
2|0.ship.heading.w|only speed, heading[3], cargo[8]
2|0.ship.cargo[8]|has no field "cargo[8]"
2|.|there is no singleton
1|u.s.s. on.ship.speed|did you mean u.s.s. one?
2|$(printf '%0600d' 0)|at most 511 bytes
EOF
}

test_recording_of_a_crash_is_questioned_and_compared_without_crashing() {
    record whole.replay 60
    export CRASH=1
    require_status 134 record game.replay 60
    require_equal "$(ask --history score.total | tail -n 1)" 'tick 44 system "count" 43 -> 44'
    require_equal "$(ask --diff whole.replay)" 'the recordings agree for 44 ticks; "whole.replay" goes on'
}

test_wrong_calls_are_refused() {
    require_status 2 lumina --history score.total life
    require_contains stderr '--history needs --replay FILE'
    require_status 2 ask --until score.total
    require_contains stderr 'a condition is nan, or a field'
    require_status 2 ask --until 'score.total > 1,5'
    require_contains stderr 'a point goes before its fraction'
    require_status 2 ask --until "$ship.label < a"
    require_status 2 ask --seek 3 --check-rollback
}

test_report_of_a_late_crash_leads_to_the_guilty_system_in_two_commands() {
    require_status 139 lumina --fast faults corruption
    require_contains stderr 'in tick 600, stage UPDATE, system "census"'
    local box=(state/lumina/reports/*.replay)
    require_equal "$(lumina --replay "${box[0]}" --until nan faults)" 'tick 301 system "drive" mule.cart.speed -> nan'
    require_status 0 lumina --replay "${box[0]}" --history mule.cart.mass faults
    require_equal "$(<stdout)" 'tick 30 system "unload" 120 -> 0'
    require_contains stderr 'the recording ends within tick 600, system "census"'

    # The systems before the crash have run in its tick, and a plain replay still crashes.
    require_equal "$(lumina --replay "${box[0]}" --history ox.cart.mile faults | tail -n 1 | cut -d ' ' -f 1-4)" \
        'tick 600 system "drive"'
    require_status 139 lumina --fast --replay "${box[0]}" faults
}

run_tests
