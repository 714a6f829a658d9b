/* Lumina's side of the log's workloads, and the check of what any contestant wrote. */
#include "logger.h"

#include "contestant.h"

#include <cstdio>
#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <system_error>
#include <unistd.h>

namespace bench
{
namespace
{

class LuminaLogger : public Logger
{
  public:
    explicit LuminaLogger(const std::string &path)
    {
        if (!lum_log_sink_add(LUM_LOG_SINK(.path = path.c_str())).id)
            throw std::runtime_error(lum_error_message());
        require_ok(lum_log_sink_remove(lum_log_default_sink()));
    }

    void write(int count) override
    {
        const char *word = logged_word;
        for (int i = written; i < written + count; i++)
            LUM_LOG_INFO("game", "entity %d moved %.3f towards %s", i, i * 0.125, word);
        written += count;
    }

    void flush() override
    {
        require_ok(lum_log_flush());
    }

  private:
    int written = 0;
};

uint64_t count_right_lines(std::istream &file)
{
    int count = 0;
    for (std::string line; std::getline(file, line); count++) {
        char message[128];
        const size_t length = std::snprintf(message, sizeof message, "entity %d moved %d.%03d towards %s", count,
                                            count / 8, count % 8 * 125, logged_word);
        if (line.size() < length || line.compare(line.size() - length, length, message) != 0)
            break;
    }
    return count;
}

} // namespace

const char *const volatile logged_word = "the north gate";

std::unique_ptr<Logger> lumina_logger(const std::string &path)
{
    return std::make_unique<LuminaLogger>(path);
}

double with_logger(LoggerFactory create, uint64_t lines, double (*measure)(Logger &logger))
{
    std::string path = std::filesystem::temp_directory_path() / "lumina-bench-XXXXXX";
    const int descriptor = mkstemp(path.data());
    if (descriptor < 0)
        throw std::system_error(errno, std::generic_category(), path);
    close(descriptor);
    std::ifstream file(path);
    const std::unique_ptr<Logger> logger = create(path);
    unlink(path.c_str());

    const double cost = measure(*logger);
    require_equal("the number of right lines", count_right_lines(file), lines);
    return cost;
}

} // namespace bench
