/* What the log's workloads ask of a contestant. All write the same message, with a time, a level and a category. */
#pragma once

#include <cstdint>
#include <memory>
#include <string>

namespace bench
{

class Logger
{
  public:
    virtual ~Logger() = default;

    /* Logs `count` lines, each with an int, a double and a string. */
    virtual void write(int count) = 0;

    /* Returns once the kernel has them all. */
    virtual void flush() = 0;
};

using LoggerFactory = std::unique_ptr<Logger> (*)(const std::string &path);

std::unique_ptr<Logger> lumina_logger(const std::string &path);
std::unique_ptr<Logger> spdlog_short_queue(const std::string &path);
std::unique_ptr<Logger> spdlog_long_queue(const std::string &path);
std::unique_ptr<Logger> spdlog_synchronous(const std::string &path);

/* The line's string. The compiler cannot see its length. */
extern const char *const volatile logged_word;

/* Returns what `measure` does, once the file has proved to hold `lines` right lines. */
double with_logger(LoggerFactory create, uint64_t lines, double (*measure)(Logger &logger));

} // namespace bench
