/* A player's inputs, from a client's log to the server's queue. */
#include "replication/input_stream.h"
#include "support/test.h"
#include "world/world.h"

typedef struct press {
    uint32_t number;
    float lean;
} press;

static lum_world *world;
static const lum_type *type;
static lum_input_history client;
static lum_input_queue server;

static void start(void)
{
    REQUIRE(world = lum_world_create(NULL));
    type = lum_world_type(world, LUM_EVENT_TYPE(world, press, LUM_FIELD(press, number), LUM_FIELD(press, lean)));
    client.size = type->packed_size;
}

static void give(press input)
{
    memcpy(lum_input_history_add(&client, 100 + (double)client.count)->sent, &input, sizeof input);
}

static lum_status send_packet(bool arrives)
{
    lum_vector packet = { 0 };
    lum_input_history_put(&client, &(lum_writer){ .bytes = &packet });
    const lum_status status =
        arrives ? lum_input_queue_take_packet(&server, type, &(lum_reader){ packet.bytes, packet.length, false })
                : LUM_OK;
    lum_vector_free(&packet);
    return status;
}

static uint32_t next_number(void)
{
    press input;
    lum_input_queue_advance(&server, 60);
    return ((press *)memcpy(&input, server.current.packed, sizeof input))->number;
}

TEST(each_input_is_applied_once_and_in_order_though_two_packets_in_three_are_lost)
{
    start();
    uint32_t last = 0, repeats = 0;
    for (uint32_t i = 1; i <= 600; i++) {
        give((press){ i, 0 });
        REQUIRE_OK(send_packet(i % 3 == 0));
        const uint32_t number = next_number();
        REQUIRE(number == last + 1 || number == last);
        REQUIRE(!number || lum_queued_input_shown_time(&server.current) == 99 + number);
        repeats += last && number == last;
        last = number;
    }
    REQUIRE(last >= 595 && repeats == 0);
    lum_world_destroy(world);
}

TEST(client_that_sends_faster_gets_no_more_than_one_input_a_tick_applied)
{
    start();
    uint32_t last = 0, applied = 0;
    for (uint32_t i = 1; i <= 1000; i++) {
        give((press){ i, 0 });
        REQUIRE_OK(send_packet(true));
        const uint32_t number = i % 10 ? last : next_number();
        applied += number != last;
        last = number;
    }
    REQUIRE(applied == 100 && last > 1000 - LUM_INPUT_WINDOW);
    lum_world_destroy(world);
}

TEST(silent_clients_input_is_held_for_half_a_second_and_then_released)
{
    start();
    for (int i = 0; i < 3; i++)
        give((press){ 7, 0 });
    REQUIRE_OK(send_packet(true));
    int held = 0;
    while (next_number() == 7)
        held++;
    REQUIRE_EQUAL(held, 3 + 30);
    lum_world_destroy(world);
}

TEST(queue_that_a_stall_has_lengthened_shortens_without_losing_a_press)
{
    start();
    uint32_t presses = 0, seen = 0;
    for (uint32_t i = 1; i <= 600; i++) {
        const bool is_pressed = i % 4 == 0 && i < 550;
        presses += is_pressed;
        give((press){ is_pressed, 0 });
        REQUIRE_OK(send_packet(true));
        seen += i > 20 ? next_number() : 0;
    }
    REQUIRE_EQUAL(seen, presses);
    REQUIRE_EQUAL(server.newest - server.applied, 2);
    lum_world_destroy(world);
}

TEST(input_that_is_not_finite_or_a_packet_that_is_damaged_is_refused)
{
    start();
    give((press){ 1, NAN });
    REQUIRE_FAILURE(send_packet(true), LUM_ERROR_INVALID, "press.lean that is not finite");
    REQUIRE_FAILURE(lum_input_queue_take_packet(&server, type, &(lum_reader){ "\x40\x40", 2, false }),
                    LUM_ERROR_INVALID, "too many inputs");
    REQUIRE_FAILURE(lum_input_queue_take_packet(&server, type, &(lum_reader){ "\1\1\1\1", 4, false }),
                    LUM_ERROR_INVALID, "ends too soon");
    REQUIRE_EQUAL(server.newest, 0);
    lum_world_destroy(world);
}
