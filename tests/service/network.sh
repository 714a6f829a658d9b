#!/usr/bin/env bash
# Servers and clients, as processes on loopback.
# shellcheck source=tests/service/server.sh
. "$(dirname "$0")/server.sh"

# The server goes on serving others.
require_service() {
    require_equal "$(client --set greetings=3 | xargs)" 'connected 3 echoes disconnected'
}

client_has() {
    [[ $(ctl --socket client census) == "$1 walkers "* ]]
}

has_converged() {
    local seen
    seen=$(ctl --socket client census) || fail "$(cat client.out server.err)"
    [[ $seen == "$(ctl census)" ]]
}

test_reliable_messages_that_are_sent_while_connecting_arrive_in_order() {
    build_module eager <<'EOF'
typedef struct { int number; } greeting;
static lum_component GREETING;
static lum_status print(lum_engine *engine, lum_peer from, const void *message)
{
    printf("%d\n", ((const greeting *)message)->number);
    return fflush(stdout) == 0 ? LUM_OK : LUM_ERROR_SYSTEM;
}
static lum_status greet(lum_batch *batch)
{
    return lum_net_send(batch->engine, LUM_SERVER, GREETING, &(greeting){ (int)batch->tick });
}
static lum_status declare(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
    GREETING = LUM_EVENT_TYPE(world, greeting, LUM_FIELD(greeting, number));
    lum_message_add(engine, LUM_MESSAGE(.type = GREETING, .on_server = print));
    if (!lum_engine_argument(engine, 0))
        return lum_net_listen(engine, LUM_LISTEN(.address = "0"));
    lum_net_connect(engine, lum_engine_argument(engine, 0));
    lum_net_send(engine, LUM_SERVER, GREETING, &(greeting){ 0 });
    return lum_system_add(world, LUM_SYSTEM(.name = "greet", .run = greet));
}
LUM_MODULE(.name = "eager", .declare = declare);
EOF
    town=./eager.so serve
    lumina eager.so "$(figure port)" &
    await grep -qx 30 server.out
    require_equal "$(head -n 31 server.out)" "$(seq 0 30)"
}

test_run_with_clients_replays_with_no_network() {
    serve --record run.replay --hash --workers 2 --validate --tick-rate 200
    ctl spawn Ann 50
    ctl set churn yes
    clients=()
    for i in 1 2 3; do
        client --set greetings=100 --set "first=${i}000" --record "$i.replay" --hash >"$i.out" &
        clients+=($!)
    done
    wait "${clients[@]}"
    await says 'joined 3 left 3 greetings 300' tally
    port=$(figure port)
    stop

    serve --listen "$port"
    require_status 0 lumina --fast --replay run.replay --listen "$port" --workers 0 "$town"
    require_equal "$(grep -c connected stdout)" 6
    require_contains 2.out '100 echoes'
    require_equal "$(client --fast --replay 2.replay --hash)" "$(<2.out)"
    require_equal "$(ctl tally)" 'joined 0 left 0 greetings 0'
    stop
}

test_replication_converges_through_a_relay_that_drops_and_reorders() {
    serve --tick-rate 200
    ctl spawn Ann 300
    ctl set churn yes
    "$stand_in" relay "$(figure port)" >fates &
    await test -s fates
    port=$(head -n 1 fates)
    client --control client --tick-rate 200 >client.out &
    await has_lines 40 fates dropped
    await has_lines 25 fates reordered
    ctl set churn no
    await has_converged
    [[ $(ctl census) == '300 walkers '* ]]
    require_equal "$(<client.out)" connected
}

# exceeds METRIC LEAST [OPTION...]
exceeds() {
    ctl "${@:3}" metrics | awk -v name="lumina_$1" -v least="$2" '$1 == name && $2 > least { found = 1 } END { exit !found }'
}

test_metrics_of_either_side_show_the_round_trip_the_loss_and_the_bytes_by_component() {
    needs promtool
    serve
    ctl spawn Ann 300
    ctl set churn yes
    client --control client --net-sim rtt=100,loss=20 >client.out &
    await grep -q connected client.out
    for side in control client; do
        await exceeds round_trip_seconds 0.09 --socket "$side"
        await exceeds loss_ratio 0.02 --socket "$side"
        await exceeds 'replicated_bytes_total{component="walker"}' 10000 --socket "$side"
        require_status 1 exceeds 'replicated_bytes_total{component="council"}' 10000 --socket "$side"
    done
    ctl metrics | promtool check metrics
}

test_five_losses_in_a_row_do_not_use_up_the_timeout() {
    serve
    "$stand_in" relay "$(figure port)" 5 >fates &
    await test -s fates
    port=$(head -n 1 fates)
    require_service
    require_equal "$(grep -c dropped fates)" 5
}

test_messages_and_replication_get_through_a_simulated_bad_link() {
    serve
    ctl spawn Ann 300
    ctl set churn yes
    bad_link=(--net-sim 'rtt=150,jitter=30,loss=10')
    client --control client "${bad_link[@]}" >client.out &
    require_equal "$(client "${bad_link[@]}" --set greetings=200 | xargs)" 'connected 200 echoes disconnected'
    await grep -q connected client.out
    ctl set churn no
    await has_converged
    require_equal "$(<client.out)" connected
}

test_library_links_nothing_of_tls() {
    needs readelf
    readelf -d "$top_builddir/lib/.libs/liblumina.so" >needed
    require_contains needed libc.so
    ! grep -E 'NEEDED.*(tls|ssl|crypto|ngtcp2)' needed || fail 'it does'
}

test_peers_that_never_greet_keep_no_player_out_and_time_out() {
    serve --set seats=1
    "$stand_in" mutes "$(figure port)" 200 >codes &
    await has_lines 1 codes .
    require_service
    wait $!
    require_equal "$(wc -l <codes) $(grep -cv '^[23]$' codes)" '200 0'
    require_equal "$(ctl tally)" 'joined 1 left 1 greetings 3'
    stop
}

test_only_changes_are_sent_and_a_late_client_gets_everything() {
    serve --tick-rate 500
    ctl spawn Ann 5000
    client --control client --tick-rate 500 >client.out &
    await grep -q connected client.out
    await has_converged
    before=$(figure sent_bytes)
    ctl step 200
    ctl spawn Bo
    ctl resume
    await has_converged
    ((before > 50000 && $(figure sent_bytes) - before < before / 10))
    stop
    wait $!
    require_equal "$(xargs <client.out)" 'connected disconnected'
}

test_handle_finds_an_entity_that_is_replicated_late_or_again() {
    serve --tick-rate 500
    ctl spawn Ann 2
    ctl toggle Ann
    client --control client --tick-rate 500 >client.out &
    await grep -q connected client.out
    for _ in late again; do
        await client_has 1
        ctl toggle Ann
        await has_converged
        ctl toggle Ann
    done
    stop
}

# The server's first entity is not replicated, so the two sides number the rest differently.
test_handles_in_a_message_are_translated_both_ways() {
    serve
    ctl spawn Ann 2
    ctl toggle Ann
    ctl spawn Bo 2
    client --control client >client.out &
    await grep -q connected client.out
    await client_has 3
    ctl --socket client nominate
    wait $!
    require_contains server.out 'the mayor is named, with 0'
    require_contains client.out 'the leader is named, with 0'
    stop
}

test_load_keeps_a_servers_clients_and_parts_a_client() {
    serve --tick-rate 500 --state-dir home
    ctl spawn Ann 30
    ctl save early
    client --control client --tick-rate 500 >client.out &
    await grep -q connected server.out
    ctl set churn yes
    ctl spawn Bo 30
    ctl load early
    await has_lines 2 server.out '^connected'
    await has_converged
    [[ $(ctl census) == '30 walkers '* ]]
    ctl --socket client save mine
    ctl --socket client load mine || true
    wait $!
    require_equal "$(xargs <client.out)" 'connected disconnected'
    stop
}

test_game_that_takes_any_port_starts_though_its_own_is_taken() {
    serve
    port=$(figure port)
    build_module guest "-DPORT=\"$port\"" <<'END'
static lum_status declare(lum_engine *engine)
{
    return lum_net_listen(engine, LUM_LISTEN(.address = PORT, .flags = LUM_LISTEN_ANY_PORT));
}
LUM_MODULE(.name = "guest", .declare = declare);
END
    require_status 0 lumina --ticks 1 guest.so
    require_contains stderr "port $port cannot be had"
    require_contains stderr 'listening on 127.0.0.1:'
    require_status 1 lumina --ticks 1 --listen "$port" guest.so
}

test_it_listens_on_loopback_unless_told_otherwise() {
    serve
    port=$(figure port)
    require_contains /proc/net/udp "$(printf ' 0100007F:%04X ' "$port")"
    require_status 1 lumina --listen "$port" "$town"
    require_contains stderr "cannot listen on 127.0.0.1:$port"
    stop
    require_status 1 lumina --listen 1234 life
    require_contains stderr 'has not called lum_net_listen'
}

test_full_server_and_other_game_are_refused_with_the_reason() {
    serve --set seats=1
    client >first.out &
    await grep -q connected first.out
    require_equal "$(client | tail -n 1)" 'server full'
    kill $!
    await says 'joined 1 left 1 greetings 0' tally
    build_town 3
    require_equal "$(town=./town.so client 2>refused | tail -n 1)" 'other game'
    require_contains refused 'it has refused this client: other game'
    require_service
    stop
}

test_client_past_a_limit_is_dropped_without_harm_to_the_rest() {
    serve
    client >bystander.out &
    await grep -q connected bystander.out
    require_equal "$(client --set greetings=100000 --set burst=3000 | tail -n 1)" 'too fast'
    require_equal "$(client --set greetings=9 --set first=666666 | tail -n 1)" 'bad message'
    require_equal "$(client --set flood=1 | tail -n 1)" 'bad message'
    for packet in '' 01 0000000000 010001 01000102030405 ffff01020304; do
        require_equal "$("$stand_in" peer "$(figure port)" "$(ctl protocol)" "$packet")" 7
    done
    head -c 1400 /dev/urandom >"/dev/udp/127.0.0.1/$(figure port)"
    require_service
    require_equal "$(figure dropped_clients) $(<bystander.out)" '9 connected'
    require_contains server.err 'it sends more messages a second than the limit'
    stop
}

test_client_that_stands_still_is_too_slow_or_times_out() {
    serve --tick-rate 500
    for case in '8:too slow' '0:timed out'; do
        client >client.out &
        await grep -q connected client.out
        kill -STOP $!
        ctl set flood "${case%:*}"
        await grep -q "${case#*:}" server.out
        ctl set flood 0
        kill -KILL $!
        rm client.out
    done
    require_service
    stop
}

test_game_hears_that_the_peers_of_a_save_have_gone() {
    serve --state-dir home
    client >client.out &
    await grep -q connected server.out
    stop
    serve --state-dir home
    require_equal "$(ctl tally)" 'joined 1 left 1 greetings 0'
    stop
}

test_reload_keeps_the_clients_unless_the_protocol_changes() {
    build_town 1
    town=./town.so serve
    ctl spawn Ann 20
    client --control client >client.out &
    await grep -q connected client.out
    build_town 2
    ctl reload
    ctl spawn Bo 5
    await has_converged
    require_service
    build_town 3
    ctl reload
    wait $!
    require_equal "$(xargs <client.out)" 'connected other game'
    stop
}

run_tests
