#!/usr/bin/env bash
# The control socket, and each command of lumina-ctl.
# shellcheck source=tests/service/server.sh
. "$(dirname "$0")/server.sh"

# require_json FILTER WORD...: the answer is JSON, of which the filter of jq holds.
require_json() {
    needs jq
    { ctl --json "${@:2}" 2>/dev/null || true; } >answer.json
    jq -e "$1" answer.json || fail "$(<answer.json)"
}

test_status_metrics_and_profile_tell_of_the_run() {
    serve --workers 2 --tick-rate 500
    ctl spawn Ann 3
    require_json '.state == "running" and .tick > 0 and .workers == 2 and .entities == 3 and .clients == 0 and .fibers > 0 and
        0 < .tick_p50_ms and .tick_p50_ms <= .tick_p99_ms and .tick_p99_ms <= .tick_max_ms and .memory_bytes > 1e6' status
    require_json 'any(.zones[]; .name == "talk" and .kind == "system") and (.workers | length) == 2' profile
    ctl profile | grep -E '^talk +system +[0-9]+ '
    ctl metrics | grep -Fx 'lumina_entities 3'
    grep -qx lumina-control /proc/"$server"/task/*/comm
    stop
}

test_promtool_accepts_the_metrics() {
    needs promtool
    serve
    ctl metrics >text
    require_contains text 'lumina_tick_seconds{quantile="0.99"} 0.'
    promtool check metrics <text
    stop
}

test_tick_that_is_longer_than_its_period_is_an_overrun() {
    serve --tick-rate 10000
    ctl spawn Ann 20000
    (($(figure overruns) > 0))
    stop
}

test_setting_given_during_a_pause_outlasts_a_stop() {
    serve --state-dir home
    ctl pause
    ctl set floor 7
    stop
    serve --state-dir home
    require_equal "$(ctl get floor)" 7
    stop
}

test_pause_step_and_resume_count_ticks_exactly() {
    serve
    tick=$(ctl pause | cut -d' ' -f2)
    require_status 1 ctl health
    require_contains stderr "ticks do not advance: the game is paused after tick $tick"
    require_equal "$(ctl step)" "tick: $((tick + 1))"
    require_equal "$(ctl step 1000)" "tick: $((tick + 1001))"
    require_equal "$(figure tick) $(figure state)" "$((tick + 1001)) paused"
    require_status 2 ctl step 0
    [[ $(ctl set floor 3) == *'takes effect with its next tick' && $(ctl get floor) == 0 ]]
    ctl resume
    ctl health
    require_equal "$(ctl get floor)" 3
    stop
}

test_settings_are_typed_and_a_bad_value_changes_nothing() {
    serve --tick-rate 1000
    require_equal "$(ctl set Top-Speed 0.1)" 'top_speed: 0.1'
    ctl set wind 1, -2.5 3e2
    ctl set floor -128
    ctl set churn ON
    ctl set motto $'"Zoë" \\ \e[2J'
    for bad in 'top_speed 51' 'top_speed 1,5' 'top_speed nan' 'floor 128' 'floor 1.5' 'seats -1' 'wind 1 2' \
        'wind 1 2 1e39' 'churn maybe' 'motto 0123456789abcdef'; do
        require_status 2 ctl set "${bad%% *}" "${bad#* }"
        require_contains stderr "${bad%% *} takes "
    done
    require_status 2 ctl get topspeed
    require_contains stderr 'unknown setting "topspeed"; did you mean top_speed?'
    require_equal "$(ctl get wind)|$(ctl get motto)" '1 -2.5 300|"Zoë" \ \x1b[2J'
    require_json '[.top_speed, .floor, .churn, .wind, .motto] == [0.1, -128, true, [1, -2.5, 300], "\"Zoë\" \\ \u001b[2J"]' get
    stop
}

test_module_adds_commands_and_entities_can_be_looked_at() {
    serve --tick-rate 1000
    require_equal "$(ctl spawn 'Ann Lee' 2)" 'version 1 has spawned Ann Lee'
    require_json '. == {"lines": ["version 1 has spawned Bo"]}' spawn Bo
    require_json '. == {"error": "0 is too few"}' spawn Cy 0
    require_status 1 ctl spawn Cy 0
    require_status 2 ctl spawn
    require_contains stderr 'usage: spawn NAME [COUNT]'
    require_status 2 ctl spwn
    require_contains stderr 'unknown command "spwn"; did you mean spawn?'
    ctl help | grep -E '^spawn NAME \[COUNT\] +add walkers$'
    ctl help | grep -E '^set top_speed +in metres a tick$'

    ctl entity 'Ann Lee' >ann
    require_contains ann $'walker:\n  x: 0.1'
    require_json '.walker.leader == "0" and .lum_name == null' entity "$(sed -n 's/  leader: //p' ann)"
    require_json '.count == 3 and (.entities | length) == 3' entity
    require_status 1 ctl entity Di
    stop
}

test_what_changes_the_world_replays() {
    serve --tick-rate 1000 --record run.replay --hash --validate
    ctl spawn Ann 40
    ctl set churn yes
    ctl save
    ctl pause
    ctl set top_speed 7
    ctl step 20
    ctl census
    stop
    require_status 0 lumina --fast --replay run.replay --hash "$town"
    require_equal "$(<stdout)" "$(<server.out)"
    require_contains stderr 'console: set top_speed 7'
}

test_log_level_trace_and_save_have_their_effects() {
    mkdir elsewhere
    serve --state-dir home --tick-rate 1000
    require_equal "$(ctl log-level 'Warning, save=debug')" 'warning,save=debug'
    require_status 2 ctl log-level debgu
    require_contains stderr 'did you mean debug?'
    ctl set floor 1
    (cd elsewhere && ctl --socket ../control trace 'a b.json')
    jq -e 'any(.traceEvents[]; .name == "talk")' 'elsewhere/a b.json'
    require_status 1 ctl trace missing/a.json
    tick=$(ctl save 'day 1' | sed -n 's/^tick: //p')
    [[ $(lumina --load 'home/day 1.sav' --ticks 0 --hash "$town") == "tick $tick hash "* ]]
    require_status 2 ctl save ../up
    mkdir home/taken.sav
    require_status 1 ctl save taken
    require_status 1 ctl stop
    require_exit 1
    require_contains server.err "\"day 1\" has tick $tick"
    require_lacks server.err 'set floor'
}

test_reload_replaces_the_commands_or_leaves_them() {
    build_town 1
    town=./town.so serve --tick-rate 1000
    ctl set floor 5
    build_town -1
    require_status 1 ctl reload
    require_contains stderr 'cannot add the command "status": the engine has one of that name; the old code runs on'
    require_equal "$(ctl spawn Ann)" 'version 1 has spawned Ann'
    build_town 2
    ctl reload module
    require_equal "$(ctl spawn Bo) $(ctl get floor)" 'version 2 has spawned Bo 5'
    stop
}

test_status_health_and_dump_answer_while_everything_hangs() {
    serve --workers 2 --watchdog 0
    ctl hang &
    await has_lines 3 server.out stuck
    require_status 1 ctl health
    require_contains stderr 'the game is stalled'
    require_equal "$(figure state) $(figure pending_jobs)" 'stalled 8'
    ctl dump >report
    require_contains report 'a console command'
    require_contains report sleep_for_ever
    require_status 1 ctl --timeout 0.05 get
    require_contains stderr 'has not answered'
}

test_silent_slow_and_endless_clients_hold_up_nobody() {
    serve --tick-rate 1000
    printf 'stat' | "$stand_in" callers control 200 >silent &
    echo dump | "$stand_in" callers control 2 >deaf &
    await grep -q holding silent
    await grep -q holding deaf
    require_equal "$(head -c 60000 /dev/zero | tr '\0' x | "$stand_in" caller control)" 'invalid a line has at most 4095 bytes'
    require_equal "$(printf 'get "floor\n' | "$stand_in" caller control)" 'invalid a quote is not closed'
    require_equal "$(printf 'get\0 floor\n' | "$stand_in" caller control)" 'invalid the line holds a zero byte'
    for line in 'get floor' $'\xef\xbb\xbf GET\t"floor" \r\n'; do
        require_equal "$(printf %s "$line" | "$stand_in" caller control)" $'ok\n0'
    done
    ctl health
    stop
}

test_socket_is_its_owners_and_only_a_stale_one_is_replaced() {
    umask 0
    serve
    require_equal "$(stat -c %a control)" 600
    require_status 1 lumina --control control "$town"
    require_contains stderr 'the control socket "control": another process is listening there'
    kill -KILL "$server"
    require_exit 137
    require_status 1 ctl status
    serve
    stop
    [[ ! -e control ]]

    echo precious >control
    require_status 1 lumina --control control "$town"
    require_equal "$(<control)" precious
    require_status 1 lumina --control "$(printf %0200d 0)" "$town"
    require_contains stderr 'the limit is 107'
}

test_bash_completes_commands_and_settings() {
    serve
    # shellcheck source=contrib/completion/lumina-ctl
    . "$top_srcdir/contrib/completion/lumina-ctl"
    for case in 'st:status step stop' 'sp:spawn' 'set to:top_speed' '--j:--json' 'reload c:config'; do
        read -ra COMP_WORDS <<<"$top_builddir/bin/lumina-ctl --socket control ${case%:*}"
        COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
        LUMINA_SOCKET='' _lumina_ctl - "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}" || true
        require_equal "${COMPREPLY[*]}" "${case#*:}"
    done
    stop
}

run_tests
