/* spdlog at its best: compiled into the caller, with its default pattern, and a file sink that takes no lock. */
#include "logger.h"

#include <spdlog/async.h>
#include <spdlog/sinks/basic_file_sink.h>

#include <atomic>
#include <thread>

namespace bench
{
namespace
{

/* An asynchronous logger's flush returns at once. This sink takes no lines, and tells when the flush has happened. */
struct FlushWitness : spdlog::sinks::base_sink<spdlog::details::null_mutex> {
    std::atomic<bool> flushed = false;

    void sink_it_(const spdlog::details::log_msg &) override
    {
    }

    void flush_() override
    {
        flushed = true;
    }
};

class SpdlogLogger : public Logger
{
  public:
    /* With no queue, the caller writes the lines itself. */
    SpdlogLogger(const std::string &path, size_t queue_length)
    {
        witness->set_level(spdlog::level::off);
        const spdlog::sinks_init_list sinks = { std::make_shared<spdlog::sinks::basic_file_sink_st>(path), witness };
        if (queue_length == 0) {
            logger = std::make_shared<spdlog::logger>("game", sinks);
            return;
        }
        pool = std::make_shared<spdlog::details::thread_pool>(queue_length, 1);
        logger = std::make_shared<spdlog::async_logger>("game", sinks, pool, spdlog::async_overflow_policy::block);
    }

    void write(int count) override
    {
        const char *word = logged_word;
        for (int i = written; i < written + count; i++)
            logger->info("entity {} moved {:.3f} towards {}", i, i * 0.125, word);
        written += count;
    }

    void flush() override
    {
        logger->flush();
        while (!witness->flushed.exchange(false))
            std::this_thread::yield();
    }

  private:
    std::shared_ptr<FlushWitness> witness = std::make_shared<FlushWitness>();
    std::shared_ptr<spdlog::details::thread_pool> pool;
    std::shared_ptr<spdlog::logger> logger;
    int written = 0;
};

} // namespace

std::unique_ptr<Logger> spdlog_short_queue(const std::string &path)
{
    return std::make_unique<SpdlogLogger>(path, 1024);
}

std::unique_ptr<Logger> spdlog_long_queue(const std::string &path)
{
    return std::make_unique<SpdlogLogger>(path, 8192);
}

std::unique_ptr<Logger> spdlog_synchronous(const std::string &path)
{
    return std::make_unique<SpdlogLogger>(path, 0);
}

} // namespace bench
