/* 100,000 entities, of which 1,000 that were created together change in each tick, with a checkpoint kept for each of
 * the last ticks. `checkpoint` takes one and destroys the oldest, and `rewind` goes back 8 ticks. Both are against a
 * memcpy of the whole state, into warm pages. */
#include "movers.h"

extern "C" {
struct lum_world_checkpoint;
lum_world_checkpoint *lum_world_checkpoint_create(lum_world *world);
lum_status lum_world_rewind(lum_world *world, const lum_world_checkpoint *checkpoint);
void lum_world_checkpoint_destroy(lum_world_checkpoint *checkpoint);
}

#include <cstring>

namespace bench
{
namespace
{

constexpr uint32_t entity_count = 100000, first_active = 50000, active_count = 1000, depth = 8, repeats = 200;
constexpr size_t state_size = entity_count * (sizeof(lum_entity) + sizeof(Position) + sizeof(Velocity));

struct History : Movers {
    std::vector<lum_entity> entities;
    lum_world_checkpoint *kept[depth + 1] = {};

    History()
    {
        for (uint32_t i = 0; i < entity_count; i++)
            entities.push_back(spawn(i));
        keep();
    }

    ~History()
    {
        for (lum_world_checkpoint *checkpoint : kept)
            lum_world_checkpoint_destroy(checkpoint);
    }

    void tick() const
    {
        for (uint32_t i = first_active; i < first_active + active_count; i++)
            static_cast<Position *>(lum_entity_write(world, entities[i], position))->value.y++;
        require_ok(lum_world_step(world));
    }

    lum_world_checkpoint *&slot_of(uint64_t tick)
    {
        return kept[tick % (depth + 1)];
    }

    void keep()
    {
        lum_world_checkpoint *&slot = slot_of(lum_world_tick(world));
        lum_world_checkpoint_destroy(slot);
        if (!(slot = lum_world_checkpoint_create(world)))
            throw std::runtime_error(lum_error_message());
    }

    void require_tick(uint64_t tick) const
    {
        const auto *moved = static_cast<const Position *>(lum_entity_read(world, entities[first_active], position));
        require_equal("the distance moved", static_cast<uint64_t>(moved->value.y), tick);
    }
};

double take_checkpoints()
{
    History history;
    double seconds = 0;
    for (uint32_t i = 0; i < repeats; i++) {
        history.tick();
        seconds += seconds_of([&] { history.keep(); });
    }
    require_ok(lum_world_rewind(history.world, history.slot_of(repeats - depth)));
    history.require_tick(repeats - depth);
    return seconds * 1e6 / repeats;
}

double rewind_ticks()
{
    History history;
    double seconds = 0;
    for (uint32_t i = 0; i < repeats; i++) {
        for (uint32_t j = 0; j < depth; j++) {
            history.tick();
            history.keep();
        }
        seconds += seconds_of([&] { require_ok(lum_world_rewind(history.world, history.slot_of(0))); });
        history.require_tick(0);
    }
    return seconds * 1e6 / repeats;
}

double copy_state()
{
    std::vector<char> from(state_size), to(state_size);
    return 1e6 * seconds_each(2, repeats, [&] {
               const char first = ++from[0];
               std::memcpy(to.data(), from.data(), state_size);
               require_equal("a byte", to[0], first);
           });
}

const Workload checkpoint("checkpoint", "us", { "baseline", 0.05 },
                          {
                              { "lumina", take_checkpoints },
                              { "baseline", copy_state },
                          });

const Workload rewinding("rewind", "us", { "baseline", 0.2 },
                         {
                             { "lumina", rewind_ticks },
                             { "baseline", copy_state },
                         });

} // namespace
} // namespace bench
