/* `timeline` is a tick of the example `islands`, played by its bot, with its history kept against without. `seek` is a
 * seek to a random tick of a ten-minute replay of `pile 200`, against that game's mean tick; see seek.c. */
#include "contestant.h"

namespace bench
{
namespace
{

constexpr int islands_ticks = 2000;
Folder folder = { "lumina-bench-timeline" };

std::string workers()
{
    return "--workers=" + std::to_string(thread_count() - 1);
}

void empty_folder()
{
    folder.in_round = true;
    std::filesystem::remove_all(folder.name);
    std::filesystem::create_directory(folder.name);
}

double play_islands(const char *budget)
{
    empty_folder();
    setenv("XDG_DATA_HOME", std::filesystem::absolute(folder.name).c_str(), 1); /* the bot saves */
    const std::string worker_count = workers();
    const char *words[] = { "lumina-run", worker_count.c_str(), "--log-level=error", "--timeline", budget, "islands",
                            "--bot" };
    const lum_engine_desc desc = { sizeof desc, std::size(words), const_cast<char *const *>(words) };
    lum_engine *engine = lum_engine_create(&desc);
    require_equal("the start", lum_engine_start(engine), LUM_OK);
    require_equal("the first tick", lum_engine_step(engine, 1), LUM_OK);
    const double seconds =
        seconds_of([&] { require_equal("the ticks", lum_engine_step(engine, islands_ticks), LUM_OK); });
    lum_engine_destroy(engine);
    return seconds / islands_ticks * 1e6;
}

double run_seek(const char *what)
{
    empty_folder();
    return figure_of_program("seek", { what, folder.name + "/pile.replay", workers() });
}

const Workload timeline("timeline", "us", { "baseline", 1.05 },
                        {
                            { "lumina", [] { return play_islands("256"); } },
                            { "baseline", [] { return play_islands("0"); } },
                        });

const Workload seek("seek", "us", { "baseline", 60 },
                    {
                        { "lumina", [] { return run_seek("seek"); } },
                        { "baseline", [] { return run_seek("tick"); } },
                    });

} // namespace
} // namespace bench
