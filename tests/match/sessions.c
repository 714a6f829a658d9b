/* Whole matches of a toy game, over a simulated network. Every confirmed tick is compared among the peers. */
#include "match/lan.h"

#include <stdio.h>

enum {
    MATCHES_IN_A_ROUND = 125
};

static uint32_t pick(uint32_t count)
{
    return lum_random_index(&net.random, count);
}

static void join_all(size_t count)
{
    for (size_t i = 0; i < count; i++)
        join(i);
}

static const lum_match_session *session_of(size_t index)
{
    return net.nodes[index].session;
}

static void set_up_at_random(void)
{
    net.min_players = 1;
    net.max_players = 2 + pick(LUM_MAX_PLAYERS - 1);
    net.input_size = pick(8) ? 1 + pick(4) : LUM_MAX_INPUT_SIZE;
    net.round_trip = LUM_MILLISECONDS(pick(300));
    net.jitter = net.round_trip / (1 + pick(5));
    net.loss = pick(25) / 100.0;
    net.last_tick = 240;
    for (node *each = net.nodes; each < net.nodes + MAX_NODES; each++) {
        each->local_players = pick(5) ? 1 : 2 * pick(2);
        each->input_delay = pick(6);
        each->window = pick(6) ? pick(20) : 0;
        each->speed = 0.97 + pick(7) / 100.0;
    }
    net.nodes[1].local_players = 1;
}

TEST_EACH(a_thousand_matches_with_joins_leaves_and_losses_all_agree, 8)
{
    uint64_t agreements = 0, rollbacks = 0, changes = 0;
    for (uint64_t seed = 0; seed < MATCHES_IN_A_ROUND; seed++) {
        reset_lan((uint64_t)_i * MATCHES_IN_A_ROUND + seed);
        set_up_at_random();
        net.max_players = LUM_MAX(net.max_players, net.nodes[HOST].local_players + 1);
        join_all(2);
        for (int turn = 0; turn < 8; turn++) {
            run_for(LUM_MILLISECONDS(pick(700)));
            const size_t index = 2 + pick(4);
            (net.nodes[index].session ? leave : join)(index);
            net.nodes[pick(6)].input_delay = pick(6);
        }
        run_to_end();
        for (const node *each = net.nodes; each < net.nodes + MAX_NODES; each++)
            REQUIRE(!*each->finding && (!each->ended_by || each->ended_by == LUM_PEER_SERVER_FULL));
        for (size_t tick = 2; tick <= net.last_tick; tick++)
            changes += net.present[tick] != net.present[tick - 1];
        agreements += net.agreements;
        rollbacks += session_of(HOST)->rollback.rollbacks;
    }
    REQUIRE(agreements > 200 * MATCHES_IN_A_ROUND && rollbacks > 5 * MATCHES_IN_A_ROUND &&
            changes > MATCHES_IN_A_ROUND);
    reset_lan(0);
}

TEST(ticks_begin_when_enough_players_are_there)
{
    reset_lan(1);
    join(HOST);
    run_for(LUM_SECONDS(1));
    REQUIRE_EQUAL(net.nodes[HOST].state.tick, 0);
    REQUIRE_EQUAL(lum_session_state(session_of(HOST)), LUM_MATCH_WAITING);
    join(1);
    run_to_end();
    REQUIRE_EQUAL(net.present[1], 3);
    reset_lan(0);
}

TEST(tick_that_is_corrected_and_confirmed_in_one_frame_has_the_corrected_hash)
{
    reset_lan(2);
    net.round_trip = LUM_MILLISECONDS(300);
    for (size_t i = 0; i < 2; i++) {
        net.nodes[i].input_delay = 0;
        net.nodes[i].counts_up = true;
    }
    join_all(2);
    run_to_end();
    run_for(LUM_SECONDS(1));
    REQUIRE(session_of(1) && session_of(1)->agreed_tick == net.last_tick);
    REQUIRE(session_of(1)->rollback.rollbacks > 400);
    reset_lan(0);
}

TEST(correction_that_arrives_while_the_window_is_full_is_made)
{
    reset_lan(3);
    net.max_players = net.min_players = 3;
    net.nodes[1].counts_up = true;
    join_all(3);
    run_for(LUM_SECONDS(1));

    /* Node 2 stops the match. Node 1 is slower to notice, so its inputs go on coming. */
    net.nodes[2].next_frame = LUM_FOREVER;
    net.nodes[1].next_frame += 20 * TICK_PERIOD;
    run_for(19 * TICK_PERIOD);
    const uint64_t position = session_of(HOST)->rollback.position, rollbacks = session_of(HOST)->rollback.rollbacks;
    REQUIRE(session_of(HOST)->is_stalled);
    run_for(LUM_MILLISECONDS(500));
    REQUIRE(session_of(HOST)->is_stalled && session_of(HOST)->rollback.rollbacks > rollbacks);
    REQUIRE(session_of(HOST)->rollback.position <= position + 2);
    reset_lan(0);
}

TEST(player_who_leaves_or_falls_silent_does_so_in_the_same_tick_for_all)
{
    reset_lan(4);
    net.max_players = net.min_players = 4;
    net.round_trip = LUM_MILLISECONDS(120);
    net.loss = 0.3;
    join_all(4);
    run_for(LUM_SECONDS(6));
    leave(2);
    net.nodes[3].next_frame = LUM_FOREVER;
    run_for(LUM_SECONDS(12));
    leave(3);
    run_to_end();
    REQUIRE_EQUAL(net.present[1], 15);
    REQUIRE_EQUAL(__builtin_popcount(net.present[net.last_tick]), 2);
    REQUIRE_EQUAL(net.nodes[1].confirmed, net.last_tick);
    reset_lan(0);
}

TEST(player_who_comes_back_has_the_same_seat_and_a_newcomer_another)
{
    reset_lan(5);
    net.max_players = 4;
    join_all(2);
    run_for(LUM_SECONDS(1));
    leave(1);
    run_for(LUM_SECONDS(1));
    join(2);
    run_for(LUM_SECONDS(1));
    join(1);
    net.nodes[1].session->seats = 2;
    run_for(LUM_SECONDS(1));
    REQUIRE_EQUAL(session_of(2)->seats, 4);
    REQUIRE_EQUAL(session_of(1)->seats, 2);
    reset_lan(0);
}

TEST_EACH(clocks_converge_without_stalls, 3)
{
    reset_lan(6);
    net.last_tick = 3600;
    net.round_trip = LUM_MILLISECONDS(150);
    net.jitter = LUM_MILLISECONDS(20);
    net.nodes[0].counts_up = net.nodes[1].counts_up = true;
    net.nodes[_i % 2].speed = _i < 2 ? 0.97 : 1;
    join_all(2);
    if (_i == 2) {
        run_for(LUM_SECONDS(1));
        net.nodes[1].next_frame = net.nodes[1].next_tick += LUM_SECONDS(1);
    }
    run_for(LUM_SECONDS(10));
    const uint64_t stalls = session_of(0)->stalls + session_of(1)->stalls;
    const uint64_t before[] = { session_of(0)->rollback.repeated_ticks, session_of(1)->rollback.repeated_ticks };
    run_to_end();
    const uint64_t hosts = session_of(0)->rollback.repeated_ticks - before[0],
                   clients = session_of(1)->rollback.repeated_ticks - before[1];
    REQUIRE_EQUAL(session_of(0)->stalls + session_of(1)->stalls, stalls);
    REQUIRE(hosts < 2 * clients && clients < 2 * hosts);
    REQUIRE(net.now < LUM_SECONDS(64));
    reset_lan(0);
}

TEST(change_of_the_input_delay_loses_and_doubles_no_input)
{
    reset_lan(7);
    net.round_trip = LUM_MILLISECONDS(80);
    net.loss = 0.1;
    net.nodes[0].counts_up = net.nodes[1].counts_up = true;
    join_all(2);
    while (net.nodes[1].confirmed < net.last_tick) {
        net.nodes[pick(2)].input_delay = pick(12);
        run_for(LUM_MILLISECONDS(200));
    }
    for (size_t tick = 1; tick <= net.last_tick; tick++)
        REQUIRE(net.inputs[tick][0] == (uint8_t)tick && net.inputs[tick][1] == (uint8_t)tick);
    reset_lan(0);
}

TEST(window_of_zero_is_lockstep)
{
    reset_lan(8);
    net.round_trip = LUM_MILLISECONDS(100);
    net.nodes[0].window = net.nodes[1].window = net.nodes[1].input_delay = 0;
    join_all(2);
    run_to_end();
    REQUIRE_EQUAL(session_of(0)->rollback.repeated_ticks + session_of(1)->rollback.repeated_ticks, 0);
    REQUIRE_EQUAL(net.agreements, net.last_tick);
    reset_lan(0);
}

TEST_EACH(desync_is_reported_on_both_sides_within_a_second_with_its_first_tick, 2 * LUM_HASH_PERIOD)
{
    char expected[64];
    reset_lan((uint64_t)_i);
    net.max_players = net.min_players = 3;
    net.round_trip = LUM_MILLISECONDS(100);
    net.nodes[2].wrong_tick = 100 + (uint64_t)_i;
    join_all(3);
    while (net.nodes[2].state.tick < net.nodes[2].wrong_tick)
        run_for(TICK_PERIOD);
    const lum_time began = net.now;
    run_to_end();
    snprintf(expected, sizeof expected, "desync at tick %d: the sums are 1 apart", 100 + _i);
    REQUIRE_CONTAINS(net.nodes[2].finding, expected);
    REQUIRE_CONTAINS(net.nodes[HOST].finding, expected);
    REQUIRE(net.nodes[HOST].found_at - began < LUM_SECONDS(1));
    REQUIRE_EQUAL(net.nodes[2].ended_by, LUM_PEER_DESYNC);
    REQUIRE(!*net.nodes[1].finding && net.nodes[1].confirmed == net.last_tick);
    reset_lan(0);
}

TEST(game_whose_rollbacks_outlast_a_frame_slows_and_does_not_spiral)
{
    reset_lan(9);
    net.round_trip = LUM_MILLISECONDS(150);
    net.nodes[0].counts_up = true;
    net.nodes[1].tick_cost = LUM_MILLISECONDS(12);
    join_all(2);
    run_to_end();
    REQUIRE(net.nodes[1].most_ticks_in_a_frame <= 12 + LUM_HASH_PERIOD + 15);
    REQUIRE(net.now < LUM_SECONDS(30));
    reset_lan(0);
}

TEST(late_joiner_gets_a_large_world_over_a_long_time_while_the_others_play_on)
{
    reset_lan(10);
    net.max_players = 3;
    net.last_tick = 1200;
    net.input_size = LUM_MAX_INPUT_SIZE;
    net.round_trip = LUM_MILLISECONDS(160);
    net.nodes[0].counts_up = net.nodes[1].counts_up = true;
    join_all(2);
    run_for(LUM_SECONDS(2));
    const uint64_t stalls = session_of(HOST)->stalls;
    net.snapshot_size = 100 << 20;
    join(2);
    run_to_end();
    REQUIRE(net.present[300] == 3 && net.present[net.last_tick] == 7);
    REQUIRE_EQUAL(session_of(HOST)->stalls, stalls);
    reset_lan(0);
}

TEST(dedicated_host_and_spectator_never_guess)
{
    reset_lan(11);
    net.round_trip = LUM_MILLISECONDS(100);
    net.nodes[HOST].local_players = net.nodes[3].local_players = 0;
    join_all(4);
    run_to_end();
    REQUIRE_EQUAL(net.present[net.last_tick], 3);
    REQUIRE_EQUAL(session_of(HOST)->rollback.rollbacks + session_of(3)->rollback.rollbacks, 0);
    REQUIRE(session_of(1)->rollback.rollbacks && net.nodes[3].confirmed == net.last_tick && net.now < LUM_SECONDS(12));
    reset_lan(0);
}
