/* An empty server, as the process that an operator runs; one with 200 clients; and one that replicates, for which see
 * replicate.c. */
#include "contestant.h"

#include <algorithm>
#include <fstream>
#include <spawn.h>
#include <sys/wait.h>
#include <thread>

namespace bench
{
namespace
{

using namespace std::chrono_literals;

pid_t launch(std::vector<const char *> words)
{
    const char *environment[] = { "LD_LIBRARY_PATH=lib/.libs", nullptr };
    pid_t process = 0;
    words.push_back(nullptr);
    require_equal("the error of posix_spawn",
                  posix_spawn(&process, words[0], nullptr, nullptr, const_cast<char **>(words.data()),
                              const_cast<char **>(environment)),
                  0);
    return process;
}

pid_t launch_server(const char *ticks)
{
    return launch({ "bin/.libs/lumina-run", "--headless", "--log-level=error", "--control=lumina-bench-control", ticks,
                    "contrib/bench/.libs/empty.so" });
}

void reap(pid_t process)
{
    int status = -1;
    waitpid(process, &status, 0);
    require_equal("the exit status", status, 0);
}

double seconds_on(clockid_t clock)
{
    timespec time = {};
    clock_gettime(clock, &time);
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) * 1e-9;
}

double idle_server()
{
    const pid_t server = launch_server("--ticks=240");
    clockid_t clock = 0;
    clock_getcpuclockid(server, &clock);
    std::this_thread::sleep_for(500ms);
    const double before = seconds_on(clock), seconds = seconds_of([] { std::this_thread::sleep_for(3s); });
    const double used = seconds_on(clock) - before;
    reap(server);
    return used / seconds * 100;
}

double idle_loop()
{
    auto next = std::chrono::steady_clock::now();
    const double before = cpu_seconds();
    const double seconds = 180 * seconds_each(0, 180, [&] { std::this_thread::sleep_until(next += 16666667ns); });
    return (cpu_seconds() - before) / seconds * 100;
}

double resident_mib()
{
    const pid_t server = launch_server("--ticks=60");
    std::this_thread::sleep_for(500ms);
    std::ifstream status("/proc/" + std::to_string(server) + "/status");
    double kib = 0;
    for (std::string word; status >> word;)
        if (word == "VmHWM:")
            status >> kib;
    reap(server);
    return kib / 1024;
}

constexpr uint32_t client_count = 200, messages_each = 150, messages_a_second = 30;

struct Move {
    uint32_t client, number;
    lum_vec3 place;
};

lum_component move_type;
std::vector<uint32_t> received(client_count);
std::vector<double> tick_lengths;
lum_time tick_start;
std::thread crowd;

/* They are a process of their own, which fails unless each gets all of its messages back. */
void play_clients(lum_engine *engine, lum_net_statistics server)
{
    using std::to_string;
    reap(launch({ "contrib/bench/crowd", to_string(server.port).c_str(), to_string(server.protocol).c_str(),
                  to_string(client_count).c_str(), to_string(messages_each).c_str(),
                  to_string(messages_a_second).c_str() }));
    lum_engine_quit(engine, 0);
}

lum_status take_move(lum_engine *engine, lum_peer from, const void *message)
{
    const Move *move = static_cast<const Move *>(message);
    require_equal("a message's number", move->number, received.at(move->client)++);
    return lum_net_send(engine, from, move_type, move);
}

lum_status start_frame(lum_batch *batch)
{
    lum_net_statistics server = { sizeof server };
    if (!crowd.joinable() && lum_net_get_statistics(batch->engine, &server) == LUM_OK)
        crowd = std::thread(play_clients, batch->engine, server);
    tick_start = lum_clock_now();
    return LUM_OK;
}

lum_status declare(lum_engine *engine)
{
    const auto note_length = [](lum_batch *) {
        tick_lengths.push_back(static_cast<double>(lum_clock_now() - tick_start) / 1e6);
        return LUM_OK;
    };
    lum_world *world = lum_engine_world(engine);
    move_type = LUM_EVENT_TYPE(world, Move, LUM_FIELD(Move, client), LUM_FIELD(Move, number), LUM_FIELD(Move, place));
    lum_net_listen(engine, LUM_LISTEN(.address = "0", .max_clients = client_count));
    lum_message_add(engine, LUM_MESSAGE(.type = move_type, .on_server = take_move));
    lum_system_add(world, LUM_SYSTEM(.name = "start", .run = start_frame, .stage = LUM_STAGE_FRAME_START,
                                     .flags = LUM_SYSTEM_MAIN_THREAD));
    return lum_system_add(world, LUM_SYSTEM(.name = "stopwatch", .run = note_length, .stage = LUM_STAGE_RENDER));
}

double tick_under_load()
{
    run_engine({ sizeof(lum_module), LUM_ABI_VERSION, "load", declare }, { "--log-level=error", "--no-pin" });
    crowd.join();
    for (uint32_t count : received)
        require_equal("the messages from a client", count, messages_each);
    std::sort(tick_lengths.begin(), tick_lengths.end());
    return tick_lengths[tick_lengths.size() * 99 / 100];
}

const Workload idle("server_idle", "%cpu", { "baseline", 2 }, { { "lumina", idle_server }, { "baseline", idle_loop } });
const Workload
    start("server_start", "ms", { "baseline", 10 },
          {
              { "lumina", [] { return 1e3 * seconds_each(3, 50, [] { reap(launch_server("--ticks=0")); }); } },
              { "baseline", [] { return 1e3 * seconds_each(3, 50, [] { reap(launch({ "/bin/true" })); }); } },
          });
const Workload memory("server_memory", "MiB", {}, { { "lumina", resident_mib } });
const Workload load("server_load", "ms", {}, { { "lumina", tick_under_load } });
const Workload replicate("replicate", "%cpu", { "baseline", 2 },
                         {
                             { "lumina", [] { return figure_of_program("replicate", { "lumina" }); } },
                             { "baseline", [] { return figure_of_program("replicate", { "baseline" }); } },
                         });
const Workload traffic("replicate_traffic", "KB/s", Target::at_most(40),
                       { { "lumina", [] { return figure_of_program("replicate", { "traffic" }); } } });

} // namespace
} // namespace bench
