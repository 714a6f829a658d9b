/* Adding a third component to each entity and then removing it from each, in the order of their creation. The figure
 * is for one addition and one removal together. */
#include "movers.h"

namespace bench
{
namespace
{

struct Health {
    float points;
};

double with_lumina()
{
    const Movers movers;
    const lum_component health = LUM_COMPONENT(movers.world, Health, LUM_FIELD(Health, points));
    const std::vector<lum_entity> entities = movers.populate();
    const Health full = { 100 };
    return nanoseconds_an_entity(lookup_passes, [&] {
        for (const lum_entity entity : entities)
            require_ok(lum_entity_set(movers.world, entity, health, &full));
        require_equal("having it", lum_entity_has(movers.world, entities.back(), health), true);
        for (const lum_entity entity : entities)
            require_ok(lum_entity_remove(movers.world, entity, health));
        require_equal("having it", lum_entity_has(movers.world, entities.back(), health), false);
    });
}

const Workload workload("ecs_toggle", "ns", { "baseline", 10 },
                        {
                            { "lumina", with_lumina },
                            { "baseline", index_plain_array },
                        });

} // namespace
} // namespace bench
