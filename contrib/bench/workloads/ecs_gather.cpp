/* Reading a component of each entity by its handle, in random order, 64 handles a call. */
#include "movers.h"

namespace bench
{
namespace
{

constexpr size_t group = 64;
static_assert(mover_count % group == 0);

double with_lumina()
{
    const Movers movers;
    const std::vector<lum_entity> order = shuffled(movers.populate());
    const uint64_t expected = sum_of_positions();
    return nanoseconds_an_entity(lookup_passes, [&] {
        uint64_t sum = 0;
        for (size_t first = 0; first < mover_count; first += group) {
            const void *positions[group];
            require_ok(lum_entity_read_many(movers.world, &order[first], group, movers.position, positions));
            for (const void *position : positions)
                sum += static_cast<uint32_t>(static_cast<const Position *>(position)->value.x);
        }
        require_equal("the sum", sum, expected);
    });
}

const Workload workload("ecs_gather", "ns", { "baseline", 2.5 },
                        {
                            { "lumina", with_lumina },
                            { "baseline", index_plain_array },
                        });

} // namespace
} // namespace bench
