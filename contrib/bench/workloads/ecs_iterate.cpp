/* position += velocity: a whole tick of a world with that one system, against the same loop over plain arrays. */
#include "movers.h"

namespace bench
{
namespace
{

constexpr int passes = 200;
constexpr uint32_t last = mover_count - 1;

/* Both contestants run the same instructions. */
__attribute__((noinline)) void advance(Position *__restrict positions, const Velocity *__restrict velocities,
                                       size_t count)
{
    for (size_t i = 0; i < count; i++)
        positions[i].value = lum_vec3_add(positions[i].value, velocities[i].value);
}

void require_advanced(const Position &position)
{
    require_equal("the last position", static_cast<uint64_t>(position.value.x), last % 1024 + passes + 1);
}

lum_status move(lum_batch *batch)
{
    const auto *movers = static_cast<const Movers *>(batch->data);
    advance(static_cast<Position *>(lum_batch_write(batch, movers->position)),
            static_cast<const Velocity *>(lum_batch_read(batch, movers->velocity)), batch->count);
    return LUM_OK;
}

double with_lumina()
{
    Movers movers;
    const lum_entity entity = movers.populate()[last];
    require_ok(lum_system_add(movers.world, LUM_SYSTEM(.name = "move", .run = move, .data = &movers,
                                                       .reads = { movers.velocity }, .writes = { movers.position })));
    const double cost = nanoseconds_an_entity(passes, [&] { require_ok(lum_world_step(movers.world)); });
    require_advanced(*static_cast<const Position *>(lum_entity_read(movers.world, entity, movers.position)));
    return cost;
}

double with_arrays()
{
    std::vector<Position> positions(mover_count);
    const std::vector<Velocity> velocities(mover_count, mover_velocity);
    for (uint32_t i = 0; i < mover_count; i++)
        positions[i] = position_of(i);
    const double cost =
        nanoseconds_an_entity(passes, [&] { advance(positions.data(), velocities.data(), positions.size()); });
    require_advanced(positions[last]);
    return cost;
}

const Workload workload("ecs_iterate", "ns", { "baseline", 1.1 },
                        {
                            { "lumina", with_lumina },
                            { "baseline", with_arrays },
                        });

} // namespace
} // namespace bench
