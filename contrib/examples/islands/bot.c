/* The bot knows the route, and otherwise has only what a player has: it looks, runs and jumps. */
#include "islands.h"

#include <stdio.h>

/* A place, or a raft by its name. */
typedef struct stop {
    lum_vec3 place;
    const char *raft;
} stop;

static const stop route[] = {
    { .place = { 0, 0, 1 } },        { .place = { 0, 0.5f, -12 } },
    { .place = { 9, 1, -20 } },      { .raft = "ferry" },
    { .place = { 9, 1, -41.5f } },   { .place = { 12, 1, -44 } },
    { .place = { 12, 1, -47 } },     { .place = { 10.5f, 1, -43.5f } },
    { .place = { 9, 1, -44 } },      { .place = { 9, 1, -48.8f } },
    { .place = { 5, 1, -46 } },      { .raft = "lift" },
    { .place = { -14, 5, -46 } },    { .place = { -18, 5.5f, -37.5f } },
    { .place = { -20, 6, -31.5f } }, { .place = { -20, 6.5f, -23 } },
    { .place = { -20, 6.5f, -18 } },
};

enum {
    STOP_COUNT = sizeof route / sizeof *route
};

typedef struct bot {
    uint32_t next; /* stop */
} bot;

static lum_component BOT;

static lum_vec3 place_of(const lum_batch *batch, const stop *at)
{
    return at->raft ? position_of(batch, lum_entity_find(batch->world, at->raft)) : at->place;
}

/* After a fall it takes up the route at the nearest place. */
static uint32_t nearest_stop(lum_vec3 position)
{
    uint32_t nearest = 0;
    for (uint32_t i = 1; i < STOP_COUNT; i++) {
        if (!route[i].raft &&
            lum_vec3_distance(route[i].place, position) < lum_vec3_distance(route[nearest].place, position))
            nearest = i;
    }
    return nearest;
}

static bool has_ground(const lum_batch *batch, lum_vec3 position, lum_vec3 way, float distance)
{
    const lum_vec3 there = lum_vec3_add_scaled(position, way, distance);
    lum_hit hit = { 0 };
    lum_physics_cast(batch->engine,
                     LUM_CAST(.from = lum_vec3_add_scaled(there, UP, 0.3f), .to = lum_vec3_add_scaled(there, UP, -2),
                              .ignore = batch->entities[0]),
                     &hit);
    return hit.entity.id;
}

/* The way to a guard that is close, or zero. */
static lum_vec3 find_guard(const lum_batch *batch, lum_vec3 position)
{
    lum_entity found[16];
    size_t count = 0;
    const lum_shape around = lum_shape_sphere(2.4f);
    lum_physics_overlap(batch->engine, LUM_CAST(.from = position, .shape = &around), found, 16, &count);
    for (size_t i = 0; i < count && i < 16; i++) {
        if (lum_entity_has(batch->world, found[i], LUM_SENSES))
            return level_way(position, position_of(batch, found[i]));
    }
    return lum_vec3_make(0, 0, 0);
}

/* At an edge it jumps if there is somewhere to land, and otherwise waits for a raft. */
static void travel(const lum_batch *batch, bot *self, intent *wish, lum_vec3 position, bool stands)
{
    const lum_vec3 to_go = level_way(position, place_of(batch, &route[self->next])), way = lum_vec3_normalize(to_go);
    const lum_vec3 to_guard = find_guard(batch, position);
    const bool fights = lum_vec3_length(to_guard) > 0;
    if (stands && lum_vec3_length(to_go) < 0.3f && self->next + 1 < STOP_COUNT)
        self->next++;

    wish->walk = lum_vec3_limit(fights ? lum_vec3_scale(to_guard, 0.5f) : to_go, 1);
    wish->jump = stands && fights;
    if (stands && !fights && !has_ground(batch, position, way, 0.7f)) {
        wish->jump = has_ground(batch, position, way, 3) && has_ground(batch, position, way, 3.8f);
        wish->walk = lum_vec3_scale(way, wish->jump);
    }
}

static lum_status play(lum_batch *batch)
{
    const progress *game = lum_singleton_read(batch->world, PROGRESS);
    const lum_transform *transform = lum_batch_read(batch, LUM_TRANSFORM);
    const lum_character *body = lum_batch_read(batch, LUM_CHARACTER);
    bot *self = lum_singleton_write(batch->world, BOT);
    intent *wish = lum_singleton_write(batch->world, INTENT);
    size_t count;
    const happening *news = lum_batch_events(batch, HAPPENING, &count);
    for (size_t i = 0; i < count; i++) {
        if (news[i].what == WAS_HURT)
            self->next = nearest_stop(game->checkpoint);
    }

    if (game->phase == PLAYING)
        travel(batch, self, wish, transform->position, body->ground.id);
    wish->confirm = game->phase == AT_TITLE && game->phase_ticks >= 60;
    if ((game->phase == WON || game->phase == LOST) && game->phase_ticks == 120) {
        printf("%s with score %d, coins %d, hearts %d\n", game->phase == WON ? "won" : "lost", game->score, game->coins,
               game->hearts);
        lum_engine_quit(batch->engine, 0);
    }
    return LUM_OK;
}

void declare_bot(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
    BOT = LUM_SINGLETON(world, bot, LUM_FIELD(bot, next));
    if (chosen.has_bot)
        lum_system_add(world, LUM_SYSTEM(.name = "play", .run = play, .with = { HERO },
                                         .reads = { LUM_TRANSFORM, LUM_CHARACTER, LUM_PHYSICS, PROGRESS, HAPPENING },
                                         .writes = { BOT, INTENT }, .reads_others = { LUM_TRANSFORM }));
}
