/* The time for a million lines from one thread to reach a file, with none dropped. */
#include "bench.h"
#include "logger.h"

namespace bench
{
namespace
{

constexpr int warm_up_lines = 10000;
constexpr int timed_lines = 1000000;

double measure(Logger &logger)
{
    const auto deliver = [&](int lines) {
        logger.write(lines);
        logger.flush();
    };
    deliver(warm_up_lines);
    return seconds_of([&] { deliver(timed_lines); }) * 1e3;
}

template <LoggerFactory create> double with()
{
    return with_logger(create, warm_up_lines + timed_lines, measure);
}

const Workload workload("log_rate", "ms", { "spdlog", 0.8 },
                        {
                            { "lumina", with<lumina_logger> },
                            { "spdlog", with<spdlog_long_queue>, "queue of 8,192" },
                            { "spdlog", with<spdlog_synchronous>, "synchronous" },
                        });

} // namespace
} // namespace bench
