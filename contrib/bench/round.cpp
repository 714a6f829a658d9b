/* Starts the process for a round, and carries its figures back. */
#include "round.h"

#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <fcntl.h>
#include <filesystem>
#include <fstream>
#include <sched.h>
#include <spawn.h>
#include <stdexcept>
#include <sys/wait.h>
#include <system_error>
#include <unistd.h>

namespace bench
{
namespace
{

constexpr unsigned deadline_seconds = 120;
constexpr long max_threads = 256;

/* The sample has a descriptor of its own, so a contestant may print what it likes. */
constexpr int sample_descriptor = 100;

void require_call(bool succeeded, const char *call)
{
    if (!succeeded)
        throw std::system_error(errno, std::generic_category(), call);
}

int choose_thread_count()
{
    const char *text = std::getenv("BENCH_THREADS");
    if (!text || !*text) {
        cpu_set_t usable;
        require_call(sched_getaffinity(0, sizeof usable, &usable) == 0, "sched_getaffinity");
        return CPU_COUNT(&usable);
    }
    char *end = nullptr;
    const long count = std::strtol(text, &end, 10);
    if (*end || count < 1 || count > max_threads)
        throw std::runtime_error("BENCH_THREADS must be a number from 1 to " + std::to_string(max_threads));
    return static_cast<int>(count);
}

/* getrusage would also count what the process held before exec. */
double peak_resident_mib()
{
    std::ifstream status("/proc/self/status");
    double kib = 0;
    for (std::string word; status >> word;)
        if (word == "VmHWM:" && status >> kib)
            return kib / 1024;
    throw std::runtime_error("/proc/self/status has no VmHWM");
}

[[noreturn]] void become_round(const Workload &workload, size_t index, int pipe_end)
{
    std::vector<std::string> environment = workload.contestants[index].environment;
    environment.push_back("BENCH_THREADS=" + std::to_string(thread_count()));
    for (std::string &setting : environment)
        putenv(setting.data());
    dup2(pipe_end, sample_descriptor);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    alarm(deadline_seconds);
    execl("/proc/self/exe", "lumina-bench", "--round", workload.name.c_str(), std::to_string(index).c_str(), nullptr);
    std::perror("lumina-bench: /proc/self/exe");
    _exit(EXIT_FAILURE);
}

std::string describe_failure(int status)
{
    if (!WIFSIGNALED(status))
        return "failed";
    if (WTERMSIG(status) == SIGALRM)
        return "did not end a round in " + std::to_string(deadline_seconds) + " s";
    return std::string("died: ") + strsignal(WTERMSIG(status));
}

} // namespace

int thread_count()
{
    static const int count = choose_thread_count();
    return count;
}

void require_equal(const char *what, uint64_t actual, uint64_t expected)
{
    if (actual == expected)
        return;
    std::fprintf(stderr, "lumina-bench: wrong result: %s is %ju, not %ju\n", what, uintmax_t{ actual },
                 uintmax_t{ expected });
    _exit(EXIT_FAILURE);
}

double cpu_seconds()
{
    timespec used{};
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    return static_cast<double>(used.tv_sec) + static_cast<double>(used.tv_nsec) / 1e9;
}

double figure_of_program(const std::string &name, std::vector<std::string> words)
{
    std::string program = std::filesystem::read_symlink("/proc/self/exe").replace_filename(name);
    std::vector<char *> arguments = { program.data() };
    for (std::string &word : words)
        arguments.push_back(word.data());
    arguments.push_back(nullptr);
    int ends[2];
    require_call(pipe2(ends, O_CLOEXEC) == 0, "pipe2");
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    pid_t child;
    int status = -1;
    if (posix_spawn(&child, program.c_str(), &actions, nullptr, arguments.data(), environ) == 0)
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

Sample spawn_round(const Workload &workload, size_t index)
{
    int ends[2];
    require_call(pipe(ends) == 0, "pipe");
    const pid_t child = fork();
    require_call(child >= 0, "fork");
    if (child == 0)
        become_round(workload, index, ends[1]);

    close(ends[1]);
    Sample sample{};
    const bool reported = read(ends[0], &sample, sizeof sample) == sizeof sample;
    close(ends[0]);
    int status = 0;
    require_call(waitpid(child, &status, 0) == child, "waitpid");
    if (!reported || status != 0)
        throw std::runtime_error(workload.name + ": " + workload.contestants[index].name + " " +
                                 describe_failure(status));
    return sample;
}

void play_round(const Contestant &contestant)
{
    const double cost = contestant.round();
    const Sample sample = { cost, peak_resident_mib() };
    require_call(write(sample_descriptor, &sample, sizeof sample) == sizeof sample, "cannot report the round");
}

} // namespace bench
