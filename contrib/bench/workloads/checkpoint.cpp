/* 100,000 entities, of which 1,000 that were created together change in each tick, with a checkpoint kept for each of
 * the last ticks. `checkpoint` takes one and destroys the oldest, and `rewind` goes back 8 ticks; see checkpoints.c.
 * Both are against a memcpy of the whole state, into warm pages. */
#include "movers.h"

#include <cstring>

namespace bench
{
namespace
{

constexpr size_t state_size = 100000 * (sizeof(lum_entity) + sizeof(Position) + sizeof(Velocity));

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
                          { "lumina", [] { return figure_of_program("checkpoints", { "take" }); } },
                          { "baseline", copy_state },
                      });

const Workload rewinding("rewind", "us", { "baseline", 0.2 },
                         {
                             { "lumina", [] { return figure_of_program("checkpoints", { "rewind" }); } },
                             { "baseline", copy_state },
                         });

} // namespace
} // namespace bench
