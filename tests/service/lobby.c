/* A game in which an operator's commands stand for a menu: it hosts, joins and leaves while it runs. It prints the
 * events of its peers, and the number of each poster, which is an unreliable message of the largest size. */
#include <lumina.h>

#include <stdio.h>
#include <string.h>
#include <unistd.h>

typedef struct poster {
    uint8_t bytes[65536];
} poster;

static lum_component POSTER;

static lum_status print_event(lum_engine *engine, lum_peer from, const void *message)
{
    (void)engine;
    dprintf(STDOUT_FILENO, "%s %s\n", from.id == LUM_SERVER.id ? "server" : "client",
            lum_peer_event_text(((const lum_peer_event *)message)->kind));
    return LUM_OK;
}

static lum_status print_poster(lum_engine *engine, lum_peer from, const void *message)
{
    const poster *taken = message;
    (void)engine, (void)from;
    LUM_ASSERT(memcmp(taken->bytes, taken->bytes + 1, sizeof taken->bytes - 1) == 0);
    dprintf(STDOUT_FILENO, "poster %d\n", *taken->bytes);
    return LUM_OK;
}

static const char *password_of(const lum_console_call *call)
{
    return call->count > 1 ? call->words[1] : NULL;
}

static lum_status host(lum_console_call *call)
{
    return lum_net_listen(call->engine, LUM_LISTEN(.address = call->words[0], .password = password_of(call)));
}

static lum_status join(lum_console_call *call)
{
    return lum_net_join(call->engine, LUM_JOIN(.address = call->words[0], .password = password_of(call)));
}

static lum_status leave(lum_console_call *call)
{
    return lum_net_close(call->engine);
}

static lum_status post(lum_console_call *call)
{
    static poster next;
    memset(next.bytes, *next.bytes + 1, sizeof next.bytes);
    return lum_net_send(call->engine, LUM_SERVER, POSTER, &next);
}

static lum_status show_address(lum_console_call *call)
{
    char address[LUM_NET_ADDRESS_SIZE];
    const lum_status status = lum_net_get_address(call->engine, address);
    lum_console_print(call, "%s", address);
    return status;
}

static lum_status show_round_trip(lum_console_call *call)
{
    lum_net_statistics statistics = { .size = sizeof statistics };
    const lum_status status = lum_net_get_statistics(call->engine, &statistics);
    lum_console_print(call, "%d", (int)(statistics.round_trip / LUM_MILLISECONDS(1)));
    return status;
}

static lum_status declare(lum_engine *engine)
{
    POSTER = LUM_EVENT_TYPE(lum_engine_world(engine), poster, LUM_FIELD(poster, bytes));
    lum_message_add(engine, LUM_MESSAGE(.type = LUM_PEER_EVENT, .on_server = print_event, .on_client = print_event));
    lum_message_add(engine, LUM_MESSAGE(.type = POSTER, .on_server = print_poster, .flags = LUM_MESSAGE_UNRELIABLE));
    lum_console_add(engine, LUM_CONSOLE_COMMAND(.name = "host", .usage = "ADDRESS [PASSWORD]", .run = host));
    lum_console_add(engine, LUM_CONSOLE_COMMAND(.name = "join", .usage = "ADDRESS [PASSWORD]", .run = join));
    lum_console_add(engine, LUM_CONSOLE_COMMAND(.name = "leave", .run = leave));
    lum_console_add(engine, LUM_CONSOLE_COMMAND(.name = "post", .run = post));
    lum_console_add(engine, LUM_CONSOLE_COMMAND(.name = "peek", .run = show_address));
    lum_console_add(engine,
                    LUM_CONSOLE_COMMAND(.name = "address", .run = show_address, .flags = LUM_CONSOLE_READ_ONLY));
    return lum_console_add(engine,
                           LUM_CONSOLE_COMMAND(.name = "rtt", .run = show_round_trip, .flags = LUM_CONSOLE_READ_ONLY));
}

LUM_MODULE(.name = "lobby", .declare = declare);
