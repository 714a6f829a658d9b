#!/usr/bin/env bash
# The timeline of a running game, through lumina-ctl: rewind, seek, step, history and loop.
# shellcheck source=tests/timeline/fixture.sh
. "$(dirname "$0")/fixture.sh"

# plain_hash TICK: at the tick rate of serve_probe.
plain_hash() {
    lumina --fast --log-level error --tick-rate 2000 --ticks "$1" --hash ./probe.so
}

# serve_replay OPTION...
serve_replay() {
    "$lumina_run" --headless --control control --replay game.replay "$@" ./probe.so >server.out 2>server.err &
    server=$!
    await grep -qs 'paused after tick' server.err
}

test_rewind_and_step_give_the_states_that_the_game_had() {
    has_driver bullet && export CRATE=1
    serve_probe --timeline 16
    local end
    end=$(tick)
    require_equal "$(ctl rewind)" "tick: $((end - 1))"
    require_equal "$(ctl rewind 0.05s)" "tick: $((end - 101))"
    for target in 49 0 16 15 "$end" 33; do
        ctl seek "$target"
        require_equal "$(ctl show hash)" "$(plain_hash "$target")"
    done
    ctl step $((end - 33 + 10))
    require_equal "$(ctl show hash)" "$(plain_hash $((end + 10)))"
    require_equal "$(ctl rewind 99999999)" 'tick: 0'
    stop
}

test_step_repeats_the_recorded_input_and_resume_gives_it_up() {
    serve_probe --timeline 16 --record game.replay --hash
    local before
    before=$(tick)
    ctl push
    ctl give 3
    ctl step 20
    ctl seek "$before"
    ctl step 5
    require_equal "$(ctl show)" "tick $((before + 5)) total $((before + 5)) bonus 3 pushes 1"
    ctl seek "$before"
    ctl resume
    await has_passed $((before + 50))
    ctl pause
    [[ $(ctl show) == *' bonus 0 pushes 0' ]]
    ctl rewind 40
    [[ $(ctl show) == *' bonus 0 pushes 0' ]]
    ctl give 8
    ctl step 2
    [[ $(ctl show) == *' bonus 8 pushes 0' ]]
    require_status 1 ctl seek $(($(tick) + 1))
    require_contains stderr 'is not in the timeline'
    stop
    require_equal "$(lumina --fast --replay game.replay --hash ./probe.so)" "$(<server.out)"
}

test_seek_logs_nothing_twice_and_new_ticks_after_it_have_their_effects() {
    serve_probe --timeline 16
    ctl seek 90
    ctl seek 101
    ctl seek 90
    ctl give 1
    ctl step 20
    stop
    require_equal "$(grep -c 'tick 100 has total' server.err)" 2
    require_contains server.err 'console: give'
}

test_history_leaves_the_game_as_it_was() {
    serve_probe --timeline 16
    ctl give 4
    ctl step 7
    local state end
    state=$(ctl show hash)
    end=$(tick)
    require_equal "$(ctl history score.bonus)" "tick $((end - 6)) command \"give\" 0 -> 4"
    require_equal "$(ctl history score.bonus 6)" "no change since tick $((end - 6))"
    require_equal "$(ctl history score.total 2 | cut -d ' ' -f 2 | xargs)" "$((end - 1)) $end"
    require_equal "$(ctl history 0.ship.speed | sed -n 1p)" 'tick 10 system "steer" 0 -> 1.5'
    require_equal "$(ctl --json history score.is_won)" \
        '{"changes":[{"tick":25,"writer":"system \"count\"","from":"false","to":"true"}],"since":0}'
    require_equal "$(ctl show hash)" "$state"
    require_status 2 ctl history score.bonsu
    require_contains stderr 'did you mean bonus?'
    stop
}

test_timeline_crosses_a_load_both_ways() {
    serve_probe --timeline 16
    local saved
    saved=$(tick)
    ctl save before
    ctl give 3
    ctl step 30
    ctl load before
    await says "tick $saved total $saved bonus 0 pushes 0" show
    ctl step 5
    require_equal "$(ctl history score.bonus | cut -d ' ' -f 3-)" $'command "give" 0 -> 3\nload 3 -> 0'
    ctl rewind 7
    require_equal "$(ctl show)" "tick $((saved + 28)) total $((saved + 28)) bonus 3 pushes 0"
    ctl step 4
    require_equal "$(ctl show)" "tick $((saved + 2)) total $((saved + 2)) bonus 0 pushes 0"
    stop
}

test_game_that_stops_in_its_past_saves_all_that_was_played() {
    serve_probe --timeline 16 --hash
    local state
    state=$(ctl show hash)
    ctl loop 10 20
    stop
    require_equal "$(<server.out)" "$state"
}

test_edited_asset_does_not_change_the_past() {
    build_module reader <<'EOF'
typedef struct { int digit; } level;
static lum_component LEVEL;
static lum_status read_level(lum_batch *batch)
{
    const lum_bytes *bytes = lum_asset_bytes(batch->engine, lum_asset_load_with(batch->engine, "level", LUM_ASSET_RAW));
    ((level *)lum_singleton_write(batch->world, LEVEL))->digit = bytes ? *(const char *)bytes->data - '0' : 0;
    return LUM_OK;
}
static lum_status declare(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
    LEVEL = LUM_SINGLETON(world, level, LUM_FIELD(level, digit));
    lum_setting_add(engine, LUM_SETTING(.singleton = LEVEL, .field = "digit"));
    return lum_system_add(world, LUM_SYSTEM(.name = "read", .run = read_level, .writes = { LEVEL }));
}
LUM_MODULE(.name = "reader", .declare = declare);
EOF
    echo 1 >level
    launch "$lumina_run" --headless --control control --timeline 16 --watch --tick-rate 100 ./reader.so
    await says 1 get digit
    ctl step 40
    ctl resume
    echo 2 >level
    await says 2 get digit
    ctl pause
    require_equal "$(ctl history level.digit | cut -d ' ' -f 3-)" 'system "read" 1 -> 2'
    stop
}

test_headless_game_keeps_no_history_unless_asked() {
    serve_probe
    for command in rewind 'seek 3' 'history score.total' 'loop 5'; do
        read -ra words <<<"$command"
        require_status 1 ctl "${words[@]}"
        require_contains stderr 'start it with --timeline MIB'
    done
    stop
}

has_clients() {
    [[ $(figure clients) == "$1" ]]
}

test_server_with_clients_refuses_to_rewind() {
    serve --timeline 16
    client --log-level error >client.out &
    local player=$!
    await has_clients 1
    require_status 1 ctl rewind
    require_contains stderr 'with clients'
    require_equal "$(figure state)" running
    kill "$player"
    await has_clients 0
    ctl rewind
    stop
}

test_module_keeps_a_command_of_its_own_with_a_name_of_the_timeline() {
    build_probe -DOWN_HISTORY
    serve_probe
    require_equal "$(ctl history)" "$(ctl show)"
    require_equal "$(ctl help | grep -c '^history')" 1
    stop
}

# has_total TOTAL: in a line of tick 100.
has_total() {
    has_lines 2 server.err "tick 100 has total $1 and pushes 5"
}

test_loop_plays_the_same_state_and_input_under_each_new_build() {
    has_driver bullet && export CRATE=1
    PUSH_TICK=95 serve_probe --timeline 16 --watch --fast
    require_equal "$(ctl loop 90 110 | xargs)" 'from: 90 to: 110'
    await has_total 100
    require_status 1 ctl give 1
    require_contains stderr '"loop off" ends it'
    build_probe -DSTRIDE=3
    await has_total 120
    build_probe -DSTRIDE=7 -DEXTRA=shield
    await has_total 160
    ctl loop off

    # What came before the loop is still as it was, and the game goes on with the new build.
    ctl seek 85 | grep -q 'only checkpoints'
    require_equal "$(ctl show)" 'tick 80 total 80 bonus 0 pushes 0'
    ctl step 2
    require_equal "$(ctl show)" 'tick 82 total 94 bonus 0 pushes 0'
    ctl resume
    await has_passed 300
    stop
}

test_physics_goes_on_exactly_from_a_rewind_to_before_a_reload() {
    needs_drivers bullet
    export CRATE=1
    serve_probe --timeline 16
    ctl reload module
    ctl seek 64
    ctl step 96
    require_equal "$(ctl show hash)" "$(plain_hash 160)"
    stop
}

test_replay_is_sought_both_ways_and_waits_at_its_end() {
    export QUIT_TICK=300
    record game.replay 300
    serve_replay --until 'score.total == 50'
    require_equal "$(tick)" 50
    for target in 280 3 299 120; do
        ctl seek "$target"
        require_equal "$(ctl show hash)" "$(hash_at "$target")"
    done
    require_equal "$(ctl step 1000)" 'tick: 300'
    require_status 1 ctl seek 301
    require_equal "$(ctl rewind 2)" 'tick: 298'
    stop
    require_contains server.err 'every hash is the same'
}

test_new_build_is_tried_on_a_replay() {
    PUSH_TICK=95 record game.replay 200
    serve_replay --seek 90 --watch
    ctl loop 90 110
    build_probe -DSTRIDE=3
    await has_total 120
    ctl loop off
    ctl seek 90
    require_equal "$(ctl step 1000)" 'tick: 200'
    require_equal "$(ctl show)" 'tick 200 total 420 bonus 0 pushes 5'
    stop
}

test_replay_that_is_far_larger_than_the_budget_is_sought_in() {
    export BALLAST_KIB=200
    record game.replay 3000
    serve_replay --seek 3000 --timeline 1
    for target in 1 2999 1500 20; do
        ctl seek "$target"
        require_equal "$(ctl show hash)" "$(hash_at "$target")"
    done
    stop
    require_lacks server.err 'cannot be rewound'
}

test_live_history_keeps_half_a_minute_within_its_budget() {
    export BALLAST_KIB=200
    build_probe
    launch "$lumina_run" --headless --control control --timeline 2 --tick-rate 30 ./probe.so
    ctl step 12000
    local end first
    end=$(tick)
    first=$(ctl rewind 99999 | cut -d ' ' -f 2)
    ((first > 0 && first <= end - 900))
    require_equal "$(ctl show hash)" "$(lumina --fast --tick-rate 30 --ticks "$first" --hash ./probe.so)"
    stop
}

test_live_history_ends_after_five_minutes() {
    serve_probe --timeline 16 --tick-rate 10
    ctl step 4000
    local end first
    end=$(tick)
    first=$(ctl rewind 99999 | cut -d ' ' -f 2)
    ((first <= end - 3000 && first > end - 3040))
    stop
}

test_world_that_outgrows_the_budget_runs_on_without_history() {
    export BALLAST_KIB=600
    serve_probe --timeline 1
    require_status 1 ctl rewind
    require_contains stderr 'cannot be rewound any more'
    stop
    require_contains server.err 'do not fit in 1 MiB; raise --timeline'
}

run_tests
