/* The caller's time for one line, in bursts of 1,000. The log catches up between bursts, which is not timed. */
#include "bench.h"
#include "logger.h"

namespace bench
{
namespace
{

constexpr int burst = 1000;
constexpr int warm_up_bursts = 20;
constexpr int timed_bursts = 200;

double measure(Logger &logger)
{
    double seconds = 0;
    for (int i = -warm_up_bursts; i < timed_bursts; i++) {
        const double spent = seconds_of([&] { logger.write(burst); });
        seconds += i < 0 ? 0 : spent;
        logger.flush();
    }
    return seconds / (timed_bursts * burst) * 1e9;
}

template <LoggerFactory create> double with()
{
    return with_logger(create, uint64_t{ warm_up_bursts + timed_bursts } * burst, measure);
}

const Workload workload("log_call", "ns", { "spdlog", 0.04 },
                        {
                            { "lumina", with<lumina_logger> },
                            { "spdlog", with<spdlog_short_queue>, "queue of 1,024" },
                            { "spdlog", with<spdlog_long_queue>, "queue of 8,192" },
                        });

} // namespace
} // namespace bench
