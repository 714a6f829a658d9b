/* What the world's workloads share: a million entities with a position and a velocity, on one thread. */
#pragma once

#include "bench.h"

#include <lumina.h>

#include <algorithm>
#include <numeric>
#include <random>
#include <stdexcept>

namespace bench
{

struct Position {
    lum_vec3 value;
};

struct Velocity {
    lum_vec3 value;
};

constexpr uint32_t mover_count = 1000000;

/* Small whole numbers, so that every sum is exact. */
inline Position position_of(uint32_t index)
{
    return { { static_cast<float>(index % 1024), 0, 0 } };
}

constexpr Velocity mover_velocity = { { 1, 2, 3 } };

inline uint64_t sum_of_positions()
{
    uint64_t sum = 0;
    for (uint32_t i = 0; i < mover_count; i++)
        sum += i % 1024;
    return sum;
}

inline void require_ok(lum_status status)
{
    if (status != LUM_OK)
        throw std::runtime_error(lum_error_message());
}

/* A world without a scheduler, which therefore runs on the caller alone. */
struct Movers {
    lum_world *world = lum_world_create(nullptr);
    lum_component position = LUM_COMPONENT(world, Position, LUM_FIELD(Position, value));
    lum_component velocity = LUM_COMPONENT(world, Velocity, LUM_FIELD(Velocity, value));

    Movers() = default;
    Movers(const Movers &) = delete;

    ~Movers()
    {
        lum_world_destroy(world);
    }

    lum_entity spawn(uint32_t index) const
    {
        const Position start = position_of(index);
        return LUM_SPAWN(world, { position, &start }, { velocity, &mover_velocity });
    }

    /* Returns the entities in the order of their creation. */
    std::vector<lum_entity> populate() const
    {
        std::vector<lum_entity> entities(mover_count);
        for (uint32_t i = 0; i < mover_count; i++)
            entities[i] = spawn(i);
        require_equal("the number of entities", lum_entity_count(world), mover_count);
        return entities;
    }
};

/* The same order for any kind of item. */
template <typename Item> std::vector<Item> shuffled(std::vector<Item> items)
{
    std::shuffle(items.begin(), items.end(), std::mt19937_64(1));
    return items;
}

/* `pass` does something once for each entity. */
template <typename Pass> double nanoseconds_an_entity(int passes, Pass pass)
{
    return seconds_each(1, passes, pass) * 1e9 / mover_count;
}

constexpr int lookup_passes = 5;

/* The baseline of all that starts from a handle: reading a plain array in random order. */
inline double index_plain_array()
{
    std::vector<Position> positions(mover_count);
    std::vector<uint32_t> order(mover_count);
    std::iota(order.begin(), order.end(), 0);
    std::transform(order.begin(), order.end(), positions.begin(), position_of);
    order = shuffled(order);
    const uint64_t expected = sum_of_positions();
    return nanoseconds_an_entity(lookup_passes, [&] {
        uint64_t sum = 0;
        for (const uint32_t index : order)
            sum += static_cast<uint32_t>(positions[index].value.x);
        require_equal("the sum", sum, expected);
    });
}

} // namespace bench
