/* The cost of loading a small file, out of many: from the page cache, and from the disk. Every contestant opens the
 * file, finds its size, reads it into memory of its own, and closes it. */
#include "contestant.h"

#include <fcntl.h>
#include <filesystem>
#include <fstream>
#include <memory>
#include <sys/mman.h>
#include <sys/stat.h>
#include <system_error>
#include <thread>
#include <unistd.h>
#include <utility>

namespace bench
{
namespace
{

constexpr size_t file_count = 10000;
constexpr size_t file_words = 16384 / sizeof(uint64_t);
constexpr int warm_passes = 4;
constexpr int cold_threads = 16;

Folder folder = { "lumina-bench-files" };

std::vector<std::string> paths;
std::vector<uint64_t> sums;

int open_to_read(const std::string &path)
{
    const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        throw std::system_error(errno, std::generic_category(), path);
    return descriptor;
}

void prepare()
{
    folder.in_round = true;
    sums.resize(file_count);
    for (size_t i = 0; i < file_count; i++)
        paths.push_back(folder.name + "/" + std::to_string(i));
    const std::string finished = folder.name + "/finished";
    if (std::filesystem::exists(finished))
        return;
    std::filesystem::create_directory(folder.name);
    for (size_t i = 0; i < file_count; i++) {
        const std::vector<uint64_t> words(file_words, i + 1);
        std::ofstream file(paths[i]);
        if (!file.write(reinterpret_cast<const char *>(words.data()), file_words * sizeof(uint64_t)).flush())
            throw std::runtime_error("cannot write " + paths[i]);
    }
    const int descriptor = open_to_read(folder.name);
    syncfs(descriptor);
    close(descriptor);
    std::ofstream{ finished }.flush();
}

bool is_cached(const std::string &path)
{
    const int descriptor = open_to_read(path);
    void *page = mmap(nullptr, 1, PROT_READ, MAP_SHARED, descriptor, 0);
    unsigned char resident = 1;
    mincore(page, 1, &resident);
    munmap(page, 1);
    close(descriptor);
    return resident & 1;
}

void evict()
{
    for (const std::string &path : paths) {
        const int descriptor = open_to_read(path);
        posix_fadvise(descriptor, 0, 0, POSIX_FADV_DONTNEED);
        close(descriptor);
    }
    if (is_cached(paths.back()))
        throw std::runtime_error("the current folder keeps files in memory; run this on a disk");
}

void digest(size_t index, const void *data, size_t size)
{
    const auto *words = static_cast<const uint64_t *>(data);
    require_equal("a file's size", size, file_words * sizeof(uint64_t));
    sums[index] = words[0] + words[file_words - 1];
}

void check_and_clear()
{
    for (size_t i = 0; i < file_count; i++)
        require_equal("a file's contents", std::exchange(sums[i], 0), 2 * (i + 1));
}

void load_blocking(size_t index)
{
    const int descriptor = open_to_read(paths[index]);
    struct stat facts = {};
    fstat(descriptor, &facts);
    const std::unique_ptr<char[]> data(new char[facts.st_size]);
    const ssize_t size = read(descriptor, data.get(), facts.st_size);
    close(descriptor);
    digest(index, data.get(), size);
}

void pass_on_threads(int count)
{
    std::atomic<size_t> next = 0;
    const auto load_many = [&] {
        for (size_t index; (index = next++) < file_count;)
            load_blocking(index);
    };
    std::vector<std::thread> threads;
    for (int i = 1; i < count; i++)
        threads.emplace_back(load_many);
    load_many();
    for (std::thread &thread : threads)
        thread.join();
}

lum_status load(void *path)
{
    const size_t index = static_cast<std::string *>(path) - paths.data();
    lum_bytes bytes;
    const lum_status status = lum_file_read(scheduler, paths[index].c_str(), 0, &bytes);
    if (status == LUM_OK)
        digest(index, bytes.data, bytes.size);
    lum_bytes_free(&bytes);
    return status;
}

void pass_on_jobs()
{
    lum_counter done = {};
    for (std::string &path : paths)
        require_ok(lum_job_submit(scheduler, LUM_JOB(.run = load, .data = &path, .counter = &done)));
    require_ok(lum_counter_wait(&done));
}

enum class Measure {
    warm,
    cold,
    cold_cpu
};

/* A cold round is one pass with no warm-up, as when a game starts. */
template <typename Pass> double microseconds_each(Measure measure, Pass pass)
{
    prepare();
    double seconds = 0;
    if (measure == Measure::warm) {
        seconds = seconds_each(1, warm_passes, pass);
    } else {
        evict();
        const double cpu_before = cpu_seconds();
        seconds = seconds_of(pass);
        if (measure == Measure::cold_cpu)
            seconds = cpu_seconds() - cpu_before;
    }
    check_and_clear();
    return seconds / file_count * 1e6;
}

template <Measure measure> double with_threads()
{
    return microseconds_each(measure,
                             [] { pass_on_threads(measure == Measure::warm ? thread_count() : cold_threads); });
}

template <Measure measure> double with_lumina()
{
    return on_lumina([] { return microseconds_each(measure, pass_on_jobs); });
}

template <Measure measure> std::vector<Contestant> contestants()
{
    return { { "lumina", with_lumina<measure> }, { "baseline", with_threads<measure> } };
}

const Workload warm("files_warm", "us", { "baseline", 1.15 }, contestants<Measure::warm>());
const Workload cold("files_cold", "us", { "baseline", 1 }, contestants<Measure::cold>());
const Workload cold_cpu("files_cold_cpu", "us", { "baseline", 1 }, contestants<Measure::cold_cpu>());

} // namespace
} // namespace bench
