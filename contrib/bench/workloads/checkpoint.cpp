/* 100,000 entities, of which 1,000 that were created together change in each tick, with a checkpoint kept for each of
 * the last ticks. `checkpoint` takes one and destroys the oldest, and `rewind` goes back 8 ticks; see checkpoints.c.
 * Both are against a memcpy of the whole state, into warm pages. */
#include "movers.h"

#include <array>
#include <cstring>
#include <fcntl.h>
#include <filesystem>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace bench
{
namespace
{

constexpr size_t state_size = 100000 * (sizeof(lum_entity) + sizeof(Position) + sizeof(Velocity));

double run_checkpoints(std::string operation)
{
    std::string program = std::filesystem::read_symlink("/proc/self/exe").replace_filename("checkpoints");
    char *const arguments[] = { program.data(), operation.data(), nullptr };
    int ends[2];
    require_equal("the result of pipe2", pipe2(ends, O_CLOEXEC), 0);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    pid_t child;
    int status = -1;
    if (posix_spawn(&child, program.c_str(), &actions, nullptr, arguments, environ) == 0)
        waitpid(child, &status, 0);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    std::array<char, 64> figure = {};
    const bool has_answered = read(ends[0], figure.data(), figure.size() - 1) > 0;
    close(ends[0]);
    if (status != 0 || !has_answered)
        throw std::runtime_error(program + " has failed");
    return std::stod(figure.data());
}

double copy_state()
{
    std::vector<char> from(state_size), to(state_size);
    const auto copy = [&] {
        const char first = ++from[0];
        std::memcpy(to.data(), from.data(), state_size);
        require_equal("a byte", to[0], first);
    };
    return seconds_each(2, 100, copy) * 1e6;
}

const Workload taking("checkpoint", "us", { "baseline", 0.05 },
                      {
                          { "lumina", [] { return run_checkpoints("take"); } },
                          { "baseline", copy_state },
                      });

const Workload rewinding("rewind", "us", { "baseline", 0.2 },
                         {
                             { "lumina", [] { return run_checkpoints("rewind"); } },
                             { "baseline", copy_state },
                         });

} // namespace
} // namespace bench
