#include "replication/pair.h"

#include "base/clock.h"

#include <sys/wait.h>
#include <unistd.h>

bool is_server;
lum_world *here;

static lum_status (*declare_game)(lum_engine *);
static void (*next_deed)(void);
static int orders[2], replies[2];
static char address[LUM_NET_ADDRESS_SIZE];
static pid_t child;
static bool keeps_time;
static lum_time next_tick;

/* ASan guesses where a loaded library's thread-locals end, and for GnuTLS a wrong guess crashes the check for leaks. */
__attribute__((visibility("default"))) const char *__asan_default_options(void)
{
    return "intercept_tls_get_addr=0";
}

static lum_status do_deed(lum_batch *batch)
{
    (void)batch;
    if (is_server && next_deed)
        next_deed();
    return LUM_OK;
}

static lum_status declare(lum_engine *own)
{
    here = lum_engine_world(own);
    lum_system_add(here, LUM_SYSTEM(.name = "deed", .run = do_deed, .flags = LUM_SYSTEM_MAIN_THREAD));
    if (declare_game(own) != LUM_OK)
        return lum_error_status();
    return is_server ? lum_net_listen(own, LUM_LISTEN(.address = "0", .timeout = LUM_SECONDS(600)))
                     : lum_net_connect(own, address);
}

const lum_module *pair_module(void)
{
    static const lum_module module = { sizeof module, LUM_ABI_VERSION, "pair", declare, NULL, NULL };
    return &module;
}

static _Noreturn void serve(const char *options)
{
    close(orders[1]);
    start_module(pair_module(), "--workers 0 --log-level warning --state-dir server %s", options);
    REQUIRE_OK(lum_net_get_address(engine, address));
    REQUIRE_EQUAL(write(replies[1], address, sizeof address), sizeof address);
    while (read(orders[0], (void *)&next_deed, sizeof next_deed) == sizeof next_deed) {
        REQUIRE_OK(lum_engine_step(engine, 1));
        REQUIRE_EQUAL(write(replies[1], "", 1), 1);
    }
    const int status = lum_engine_stop(engine);
    lum_engine_destroy(engine);
    _exit(status);
}

static bool is_connected(void)
{
    lum_net_statistics statistics = { .size = sizeof statistics };
    return lum_net_get_statistics(engine, &statistics) == LUM_OK && statistics.peers;
}

void start_pair(lum_status (*game)(lum_engine *), const char *server_options, const char *client_options, bool is_timed)
{
    needs_drivers("quic");
    declare_game = game;
    keeps_time = is_timed;
    REQUIRE(pipe(orders) == 0 && pipe(replies) == 0 && (child = fork()) >= 0);
    if ((is_server = !child))
        serve(server_options);
    close(replies[1]);
    REQUIRE_EQUAL(read(replies[0], address, sizeof address), sizeof address);
    start_module(pair_module(), "--workers 0 --log-level warning %s", client_options);
    STEP_UNTIL(is_connected());
}

void on_server(void (*deed)(void))
{
    next_deed = deed;
}

void step_pair(int ticks)
{
    while (ticks--) {
        const struct timespec due = lum_time_to_timespec(next_tick);
        if (keeps_time)
            clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
        next_tick = LUM_MAX(next_tick, lum_clock_now() - LUM_MILLISECONDS(2)) + LUM_SECONDS(1) / 60;
        if (child) {
            REQUIRE_EQUAL(write(orders[1], (const void *)&next_deed, sizeof next_deed), sizeof next_deed);
            REQUIRE_EQUAL(read(replies[0], &(char){ 0 }, 1), 1);
        }
        next_deed = NULL;
        REQUIRE_OK(lum_engine_step(engine, 1));
    }
}

void stop_server(void)
{
    const pid_t server = child;
    int status = -1;
    close(orders[1]);
    child = 0;
    STEP_UNTIL(waitpid(server, &status, WNOHANG) == server);
    REQUIRE_EQUAL(status, 0);
}

void stop_pair(void)
{
    if (child)
        stop_server();
    REQUIRE_EQUAL(lum_engine_stop(engine), 0);
    lum_engine_destroy(engine);
}
