/* 10 awake boxes, scattered among 30,000 static tiles and 5,000 sleeping boxes; see level.c. `physics_level` is a tick
 * and its checkpoint, against the same 10 among 400 tiles. `physics_autosave` is the main thread's processor time in
 * the dearest of 4,000 ticks, with an autosave every 600, so that two fall on the ticks at which the black box
 * restarts. */
#include "contestant.h"

namespace bench
{
namespace
{

Folder folder = { "lumina-bench-autosaves" };

double run_level(std::vector<std::string> arguments)
{
    arguments.push_back("--workers=" + std::to_string(thread_count() - 1));
    return figure_of_program("level", std::move(arguments));
}

double dearest_tick()
{
    folder.in_round = true;
    std::filesystem::remove_all(folder.name);
    return run_level({ "autosave", "--autosave=10", "--state-dir=" + folder.name });
}

const Workload level("physics_level", "us", { "baseline", 2 },
                     {
                         { "lumina", [] { return run_level({ "large" }); } },
                         { "baseline", [] { return run_level({ "small" }); } },
                     });

const Workload autosave("physics_autosave", "ms", Target::at_most(5), { { "lumina", dearest_tick } });

} // namespace
} // namespace bench
