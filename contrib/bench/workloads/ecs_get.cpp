/* Reading a component of each entity by its handle, in random order, one call at a time. */
#include "movers.h"

namespace bench
{
namespace
{

double with_lumina()
{
    const Movers movers;
    const std::vector<lum_entity> order = shuffled(movers.populate());
    const uint64_t expected = sum_of_positions();
    return nanoseconds_an_entity(lookup_passes, [&] {
        uint64_t sum = 0;
        for (const lum_entity entity : order) {
            const void *position = lum_entity_read(movers.world, entity, movers.position);
            sum += static_cast<uint32_t>(static_cast<const Position *>(position)->value.x);
        }
        require_equal("the sum", sum, expected);
    });
}

const Workload workload("ecs_get", "ns", { "baseline", 10 },
                        {
                            { "lumina", with_lumina },
                            { "baseline", index_plain_array },
                        });

} // namespace
} // namespace bench
