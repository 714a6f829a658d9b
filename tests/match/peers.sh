#!/usr/bin/env bash
# Matches of tally.c, as processes on loopback.
# shellcheck source=tests/service/server.sh
. "$(dirname "$0")/../service/server.sh"

slow_link=(--net-sim 'rtt=60,jitter=10,loss=5')
declare -A processes

build_tally() {
    build_module "${1:-tally}" "${@:2}" <"$top_srcdir/tests/match/tally.c"
}

# start NAME OPTION... -- ARG...: in the background, with the socket NAME.
start() {
    local name=$1 options=()
    while [[ $2 != -- ]]; do
        options+=("$2")
        shift
    done
    [[ -e tally.so ]] || build_tally
    XDG_DATA_HOME=$PWD/$name.data "$lumina_run" --headless --workers 0 --control "$name" --report-dir "$name.reports" \
        "${options[@]}" "${module:-./tally.so}" "${@:3}" >"$name.out" 2>"$name.err" &
    processes[$name]=$!
}

# start_host OPTION...: with $players of its own; sets $address.
start_host() {
    start host --tick-rate 200 "$@" -- host 0 "${players:-1}"
    await grep -qs 'players join at' host.err
    address=$(sed -n 's/.*players join at //p' host.err)
}

# start_client NAME OPTION...
start_client() {
    start "$@" -- join "$address" "${players:-1}"
}

# require_end NAME STATUS
require_end() {
    local status=0
    wait "${processes[$1]}" || status=$?
    ((status == $2)) || fail "line ${BASH_LINENO[0]}: $1 exited $status, not $2:" "$(head -n 20 "$1.out" "$1.err")"
}

# require_agreement NAME...: they end, with one line of --hash.
require_agreement() {
    for name; do
        require_end "$name" 0
        require_contains "$name.out" ' hash '
        require_equal "$(<"$name.out")" "$(<"$1.out")"
    done
}

stop_each() {
    for name; do
        ctl --socket "$name" stop
        require_end "$name" 0
    done
}

# shown NAME FIGURE
shown() {
    ctl --socket "$1" show 2>/dev/null | sed -n "s/^$2: //p"
}

# shows NAME FIGURE VALUE
shows() {
    [[ $(shown "$1" "$2") == "$3" ]]
}

# exceeds NAME FIGURE VALUE
exceeds() {
    (($(shown "$1" "$2") + 0 > $3))
}

test_players_of_a_dedicated_host_agree_and_each_recording_replays_alone() {
    export MIN_PLAYERS=3
    players=0 start_host --ticks 300 --hash --record host.replay
    players=2 start_client pair --ticks 300 --hash --record pair.replay "${slow_link[@]}"
    start_client single --ticks 300 --hash --record single.replay --input-delay 0 --rollback-window 30
    require_agreement host pair single
    for name in host pair single; do
        require_status 0 lumina --fast --replay "$name.replay" --hash ./tally.so
        require_equal "$(<stdout)" "$(<host.out)"
        require_contains stderr '300 ticks have been replayed, up to tick 300; every hash is the same'
    done
    require_status 0 lumina --replay single.replay --check-rollback ./tally.so
}

test_players_join_late_watch_leave_and_come_back() {
    export PLAYS_ON=1
    ZOOM=1 start_host --record host.replay
    ZOOM=2 start_client guest "${slow_link[@]}"
    await shows host present 3
    players=0 start_client watcher
    await shows watcher state 3
    await shows watcher present 3
    require_equal "$(shown guest local) $(shown watcher local) $(shown guest zoom)" '2 0 2'
    ctl --socket guest join
    await shows host present 1
    await shows guest present 2
    ctl --socket guest join "$address"
    await shows watcher present 3
    await shows guest local 2
    stop_each host
    await shows guest present 2
    stop_each guest watcher
    require_status 1 grep desync host.err guest.err watcher.err
}

# An update of replication may have 16 MiB.
test_world_of_more_than_16_mib_can_be_joined() {
    export MIN_PLAYERS=2
    BALLAST_MIB=17 start_host --ticks 10 --hash
    start_client guest --ticks 10 --hash
    require_agreement host guest
}

test_match_that_is_full_refuses_a_player_who_keeps_its_own_world() {
    players=4 start_host
    await shows host present 15
    ctl --socket host give
    await shows host bonus 5
    PLAYS_ON=1 start_client late
    await grep -qs 'could not join its host, and goes on alone: server full' late.err
    await shows late present 1
    require_equal "$(shown late bonus)" 0
    stop_each late host
}

test_check_plays_alone() {
    build_tally
    for role in host join; do
        MIN_PLAYERS=2 require_status 0 lumina --check-rollback --ticks 30 ./tally.so "$role" 0
        require_contains stdout 'rollback is exact: 30 ticks'
        MIN_PLAYERS=2 require_status 0 lumina --check-determinism --ticks 30 ./tally.so "$role" 0
        require_contains stdout 'deterministic: 30 ticks'
    done
}

test_desync_names_its_tick_and_field_on_both_sides_and_each_keeps_a_replay() {
    export MIN_PLAYERS=2
    start_host
    WRONG_TICK=77 start_client odd "${slow_link[@]}"
    require_end odd 3
    require_contains odd.out 'ended: desync'
    await grep -q 'desync at' host.err
    stop_each host
    for name in host odd; do
        require_contains "$name.err" 'desync at tick 77: tally.bonus is 0 on the host and 1 on the client'
        require_equal "$(WRONG_TICK=77 lumina --replay "$name".reports/*.replay --history tally.bonus ./tally.so)" \
            'tick 77 system "add" 0 -> 1'
    done
}

# require_refusal TEXT: of a client that has been started as "other".
require_refusal() {
    require_end other 3
    require_contains other.out 'ended: other game'
    require_contains other.err "$1"
    await grep -qF "$1" host.err
}

test_peer_that_differs_is_refused_by_name() {
    build_tally wider -DWIDER
    local cause
    for cause in version system type; do
        VERSION=1 start_host
        case $cause in
        version) VERSION=2 start_client other && require_refusal 'version is "2" on the client, and "1" on the host' ;;
        system) VERSION=1 EXTRA_SYSTEM=1 start_client other && require_refusal 'the client has system "extra", and the host has not' ;;
        type) VERSION=1 module=./wider.so start_client other && require_refusal 'type "tally" is not the same' ;;
        esac
        stop_each host
        rm host.err
    done
}

test_another_build_only_warns() {
    export MIN_PLAYERS=2
    build_tally rebuilt -O0
    start_host --ticks 50 --hash
    module=./rebuilt.so start_client other --ticks 50 --hash
    require_agreement host other
    require_contains other.err 'the host runs another build'
}

test_asset_counts_as_loaded_in_one_tick_and_another_file_is_refused_by_name() {
    export WANTS_ASSET=1 MIN_PLAYERS=2
    mkdir same changed
    echo one | tee level >same/level
    echo two >changed/level
    start_host
    start_client guest --assets same "${slow_link[@]}"
    await exceeds guest ready 0
    await shows host ready "$(shown guest ready)"
    start_client other --assets changed
    require_refusal 'asset "level" is not the same as the host'
    stop_each guest host
    require_lacks guest.err desync

    rm host.err
    start_host
    start_client other --assets changed
    require_refusal 'asset "level" is not the same as the host'
    stop_each host
}

test_saves_and_a_quit_are_of_confirmed_ticks() {
    export MIN_PLAYERS=2 SAVE_TICK=60 QUIT_TICK=150
    start_host --hash --record host.replay "${slow_link[@]}"
    start_client guest --hash --save final.sav
    require_agreement host guest
    require_contains host.out 'tick 150 hash'
    for save in final.sav {host,guest}.data/lumina/saves/tally/slot.sav; do
        lumina --load "$save" --ticks 0 --hash ./tally.so alone >loaded
        require_equal "$(lumina --replay host.replay --seek "$(cut -d ' ' -f 2 loaded)" --hash ./tally.so)" "$(<loaded)"
    done
}

test_crash_on_a_guess_replays() {
    export MIN_PLAYERS=2
    start_host
    CRASH_ON_GUESS=1 start_client guest "${slow_link[@]}"
    require_end guest 134
    stop_each host
    local place
    place=$(grep -m 1 -o 'in tick [0-9]*, stage UPDATE, system "add"' guest.err)
    CRASH_ON_GUESS=1 require_status 134 lumina --fast --replay guest.reports/*.replay ./tally.so
    require_contains stderr "$place"
}

test_black_box_restarts_at_a_confirmed_tick() {
    export MIN_PLAYERS=2
    start_host --fast --record host.replay
    start_client guest --fast
    await has_ticks guest 2000
    ctl --socket guest dump >/dev/null
    stop_each guest host
    lumina --replay guest.reports/*.replay --ticks 0 --hash ./tally.so >first
    (($(cut -d ' ' -f 2 first) > 1700))
    require_equal "$(lumina --replay host.replay --seek "$(cut -d ' ' -f 2 first)" --hash ./tally.so)" "$(<first)"
}

has_ticks() {
    (($(ctl --socket "$1" status 2>/dev/null | sed -n 's/^tick: //p') + 0 > $2))
}

test_only_the_host_changes_a_match_and_nobody_loads_or_rewinds_it() {
    export MIN_PLAYERS=2
    start_host --timeline 16
    start_client guest
    await shows guest present 3
    ctl --socket host save before
    ctl --socket host give
    await shows guest bonus 5
    require_status 1 ctl --socket guest give
    require_contains stderr 'only the host'
    require_status 1 ctl --socket host rewind
    ctl --socket host load before
    await grep -q 'while hosting or joining a match' host.err
    shows host bonus 5
    stop_each guest host
    require_lacks guest.err desync
}

run_tests
