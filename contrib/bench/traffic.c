/* traffic: prints the kilobytes a second that a client of a match of four sends and receives, for
 * workloads/rollback.cpp. Each player is a process. */
#include <lumina.h>

#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    PLAYERS = 4,
    TICK_RATE = 60,
    FIRST_COUNTED = 60,
    LAST_COUNTED = 240,
    TICKS_OF_A_MOVE = 6,
};

typedef struct pad {
    int8_t x, y;
    uint16_t buttons;
} pad;

static int own_number, addresses[2]; /* a pipe, from the host to the clients */
static char address[LUM_NET_ADDRESS_SIZE];

static void require(bool condition)
{
    if (condition)
        return;
    fprintf(stderr, "traffic: player %d has failed: %s\n", own_number, lum_error_message());
    _Exit(EXIT_FAILURE);
}

static lum_status sample(lum_engine *engine, uint32_t local, uint32_t player, void *input)
{
    static uint32_t samples;
    const uint32_t move = (samples++ + player) / TICKS_OF_A_MOVE;
    (void)engine, (void)local;
    *(pad *)input = (pad){ (int8_t)(move % 100), (int8_t)player, (uint16_t)move };
    return LUM_OK;
}

static lum_status give_out_address(lum_batch *batch)
{
    if (*address || lum_net_get_address(batch->engine, address) != LUM_OK)
        return LUM_OK;
    for (int i = 1; i < PLAYERS; i++)
        require(write(addresses[1], address, sizeof address) == sizeof address);
    return LUM_OK;
}

static lum_status count_bytes(lum_batch *batch)
{
    static uint64_t first_tick, first_bytes;
    static bool has_printed;
    lum_net_statistics net = { .size = sizeof net };
    require(lum_net_get_statistics(batch->engine, &net) == LUM_OK);
    const uint64_t bytes = net.bytes_sent + net.bytes_received;
    if (batch->tick <= FIRST_COUNTED) {
        first_tick = batch->tick;
        first_bytes = bytes;
    } else if (batch->tick >= LAST_COUNTED && own_number == 1 && !has_printed) {
        require(lum_player_input(batch->engine, PLAYERS - 1));
        printf("%f\n", (double)(bytes - first_bytes) / 1e3 / (double)(batch->tick - first_tick) * TICK_RATE);
        has_printed = true;
    }
    return LUM_OK;
}

static lum_status declare(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
    const lum_component input =
        LUM_EVENT_TYPE(world, pad, LUM_FIELD(pad, x), LUM_FIELD(pad, y), LUM_FIELD(pad, buttons));
    lum_system_add(world, LUM_SYSTEM(.name = "frame", .run = own_number ? count_bytes : give_out_address,
                                     .stage = LUM_STAGE_FRAME_END, .flags = LUM_SYSTEM_MAIN_THREAD));
    lum_match_declare(engine, LUM_MATCH(.input = input, .sample = sample, .min_players = PLAYERS));
    return own_number ? lum_net_connect(engine, address) : lum_net_listen(engine, LUM_LISTEN(.address = "0"));
}

static int play(void)
{
    char *options[] = { "traffic",     "--headless",        "--workers=0",
                        "--ticks=260", "--log-level=error", "--net-sim=rtt=50,loss=1" };
    const lum_module module = { sizeof module, LUM_ABI_VERSION, "traffic", declare, NULL, NULL };
    require(!own_number || read(addresses[0], address, sizeof address) == sizeof address);
    lum_engine *engine =
        lum_engine_create(LUM_ENGINE(.argc = sizeof options / sizeof *options, .argv = options, .module = &module));
    require(engine);
    const int status = lum_engine_run(engine);
    lum_engine_destroy(engine);
    return status;
}

int main(void)
{
    require(pipe(addresses) == 0);
    for (own_number = 1; own_number < PLAYERS; own_number++) {
        const pid_t child = fork();
        require(child >= 0);
        if (!child)
            return close(addresses[1]) || play();
    }
    own_number = 0;
    int failures = play();
    for (int status; wait(&status) > 0;)
        failures |= status;
    return failures != 0;
}
