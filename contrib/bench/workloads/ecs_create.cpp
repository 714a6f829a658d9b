/* Creating entities one call at a time, against appending to two vectors. Neither knows how many will come, and both
 * pay for fresh memory. */
#include "movers.h"

namespace bench
{
namespace
{

double with_lumina()
{
    const Movers movers;
    const double seconds = seconds_of([&] {
        for (uint32_t i = 0; i < mover_count; i++)
            movers.spawn(i);
    });
    require_equal("the number of entities", lum_entity_count(movers.world), mover_count);
    return seconds * 1e9 / mover_count;
}

double with_vectors()
{
    std::vector<Position> positions;
    std::vector<Velocity> velocities;
    const double seconds = seconds_of([&] {
        for (uint32_t i = 0; i < mover_count; i++) {
            positions.push_back(position_of(i));
            velocities.push_back(mover_velocity);
        }
    });
    uint64_t sum = 0;
    for (uint32_t i = 0; i < mover_count; i++)
        sum += static_cast<uint64_t>(positions[i].value.x * velocities[i].value.x);
    require_equal("the sum", sum, sum_of_positions());
    return seconds * 1e9 / mover_count;
}

const Workload workload("ecs_create", "ns", { "baseline", 1.5 },
                        {
                            { "lumina", with_lumina },
                            { "baseline", with_vectors },
                        });

} // namespace
} // namespace bench
