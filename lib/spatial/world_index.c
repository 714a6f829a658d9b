/* A world's own index. It is rebuilt as a stage that reads it begins, while no system runs, and nothing changes it
 * until that stage has ended. It is no part of the state, since it is never read before it has been rebuilt. */
#include "base/memory.h"
#include "spatial/octree.h"
#include "spatial/perception.h"
#include "spatial/world_pose.h"
#include "trace/hooks.h"
#include "world/access_check.h"
#include "world/builtin.h"
#include "world/query.h"
#include "world/raw_access.h"

#include <inttypes.h>
#include <stdlib.h>

_Static_assert(sizeof(lum_presence) == 16 && sizeof(lum_neighbor) == 32, "modules compile these sizes in");

typedef struct survey {
    lum_cache cache;
    lum_world *world;
    lum_space space;
    lum_vector tables; /* of indexed_table */
    bool ready;        /* it has been built for the stage that is running */
    bool complete;     /* lum_world_add_space has succeeded */
} survey;

/* A table whose entities are in the index, from `first` on. */
typedef struct indexed_table {
    lum_table *table;
    uint32_t first;
} indexed_table;

static void fetch_rows(const lum_world *world, lum_table *table, uint32_t begin, uint32_t end, lum_site *sites)
{
    const lum_transform *transforms = lum_table_values(table, LUM_TRANSFORM);
    const lum_presence *presences = lum_table_values(table, LUM_PRESENCE);
    const lum_family *families = lum_table_values(table, LUM_FAMILY);
    for (uint32_t row = begin; row < end; row++) {
        const lum_vec3 position =
            families ? lum_pose_of(world, &transforms[row], &families[row]).position : transforms[row].position;
        sites[row] = (lum_site){ lum_table_entities(table)[row], position, presences[row].layers };
    }
}

static void fetch_entities(const void *data, uint32_t begin, uint32_t end, lum_site *sites)
{
    const survey *self = data;
    for (const indexed_table *next = LUM_ITEMS(&self->tables, indexed_table); begin < end; next++) {
        const uint32_t stop = LUM_MIN(next->first + next->table->count, end);
        if (begin >= stop)
            continue;
        fetch_rows(self->world, next->table, begin - next->first, stop - next->first, sites + next->first);
        begin = stop;
    }
}

/* An entity that is out of bounds makes this fail with LUM_ERROR_INVALID, but the others are in the index. */
static lum_status rebuild(survey *self, lum_scheduler *scheduler)
{
    const lum_world *world = self->world;
    uint32_t count = self->space.count = 0;
    self->tables.length = 0;
    for (size_t i = 0; i < lum_world_table_count(world); i++) {
        lum_table *table = lum_world_table_in_order(world, i);
        if (!table->count || !table->column_of[LUM_PRESENCE.id] || !table->column_of[LUM_TRANSFORM.id])
            continue;
        indexed_table *entry = LUM_PUSH(&self->tables, indexed_table, "a spatial index");
        if (!entry)
            return lum_error_status();
        *entry = (indexed_table){ table, count };
        count += table->count;
    }

    size_t stray;
    const lum_status status =
        lum_octree_build(&self->space, scheduler, &(lum_site_source){ fetch_entities, self, count }, &stray);
    if (status != LUM_OK || stray == count)
        return status;
    const lum_site *site = lum_space_site(&self->space, stray);
    return lum_position_refuse(site->position, "entity %#" PRIx64 " is left out of the space, since it",
                               site->entity.id);
}

/* Perception is in every engine's world, so it counts only if it has agents, or if an earlier system may make some. */
static lum_system *first_reader(const lum_world *world, lum_stage stage)
{
    lum_system *first = world->schedule.stages[stage].first_to_run;
    for (lum_system *system = first; system; system = system->next_to_run) {
        if (!system->access[LUM_SPACE.id])
            continue;
        if (system != first || system->run != lum_perceive)
            return system;
        lum_cursor agents = lum_query_begin(world, system, true);
        if (lum_query_next(&agents, &(lum_batch_range){ 0 }))
            return system;
    }
    return NULL;
}

static void begin_stage(lum_cache *cache, lum_stage stage)
{
    survey *self = LUM_CONTAINER_OF(cache, survey, cache);
    lum_system *reader = first_reader(self->world, stage);
    self->ready = reader;
    if (!reader)
        return;
    const lum_zone zone = lum_zone_begin_in(LUM_CATEGORY_SYSTEM, "lum_space");
    if (rebuild(self, self->world->scheduler) != LUM_OK)
        lum_system_report(self->world, reader);
    lum_zone_end(zone);
}

static void destroy(lum_cache *cache)
{
    survey *self = LUM_CONTAINER_OF(cache, survey, cache);
    lum_octree_free(&self->space);
    lum_vector_free(&self->tables);
    free(self);
}

static survey *survey_of(const lum_world *world)
{
    lum_cache *cache = world->caches;
    while (cache && cache->destroy != destroy)
        cache = cache->next;
    return cache ? LUM_CONTAINER_OF(cache, survey, cache) : NULL;
}

const lum_space *lum_world_space(lum_world *world)
{
    lum_caller caller;
    if (!lum_caller_enter(&caller, world, __func__))
        return NULL;
    survey *self = survey_of(world);
    if (!self) {
        lum_fail(LUM_ERROR_INVALID, "%s: this world has no space; call lum_world_add_space", __func__);
        return NULL;
    }
    if (!atomic_load(&world->schedule.running)) {
        /* A coroutine must not park here, for the world would go on without it. */
        const lum_status status = rebuild(self, lum_thread_state_current()->fiber ? NULL : world->scheduler);
        return status == LUM_OK ? &self->space : NULL;
    }
    caller.visit = caller.visit ? caller.visit : world->visit;
    if (self->ready && caller.visit && caller.visit->system->access[LUM_SPACE.id])
        return &self->space;
    lum_caller_refuse(&caller, "calls %s, but does not declare LUM_SPACE; add it to .reads", __func__);
    return NULL;
}

/* LUM_SPACE only names an access. It is a type of buffer, because one that has no buffers is not hashed or saved. */
static lum_status declare_types(lum_world *world)
{
    static const lum_field byte = { .name = "reserved", .size = 1, .type = LUM_TYPE_UINT8 };
    const lum_builtin builtins[] = {
        { LUM_SPACE,
          LUM_DESC(lum_component_desc, .name = "lum_space", .kind = LUM_KIND_BUFFER, .value_size = 1,
                   .value_alignment = 1, .fields = &byte, .field_count = 1, .field_size = sizeof byte),
          "LUM_TRANSFORM and LUM_PRESENCE" },
        { LUM_PRESENCE,
          LUM_BUILTIN(lum_presence, LUM_KIND_COMPONENT, NULL, LUM_FIELD(lum_presence, layers),
                      LUM_FIELD(lum_presence, reserved)),
          NULL },
        { LUM_SENSES,
          LUM_BUILTIN(lum_senses, LUM_KIND_COMPONENT, NULL, LUM_FIELD(lum_senses, sight_range),
                      LUM_FIELD(lum_senses, field_of_view), LUM_FIELD(lum_senses, hearing_range),
                      LUM_FIELD(lum_senses, sight_layers), LUM_FIELD(lum_senses, hearing_layers),
                      LUM_FIELD(lum_senses, attention), LUM_FIELD(lum_senses, blocking_layers),
                      LUM_FIELD(lum_senses, eye_height), LUM_FIELD(lum_senses, reserved)),
          NULL },
        { LUM_PERCEPTION,
          LUM_BUILTIN(lum_perception, LUM_KIND_COMPONENT, NULL, LUM_FIELD(lum_perception, count),
                      LUM_FIELD(lum_perception, reserved), LUM_FIELD(lum_perception, senses),
                      LUM_FIELD(lum_perception, entities), LUM_FIELD(lum_perception, distances)),
          NULL },
    };
    for (size_t i = 0; i < LUM_COUNT_OF(builtins); i++)
        if (!lum_world_type(world, builtins[i].id) &&
            lum_world_declare_builtin(world, builtins[i].id, builtins[i].desc, builtins[i].setter) != LUM_OK)
            return lum_error_status();
    return LUM_OK;
}

/* Each step is skipped if it has been done, so the call can be repeated, after a failure too. */
lum_status lum_world_add_space(lum_world *world)
{
    if (lum_caller_require_rest(world, __func__) != LUM_OK)
        return lum_error_status();
    survey *self = survey_of(world);
    if (!self) {
        if (!(self = lum_allocate(1, sizeof *self, "a spatial index")))
            return lum_error_status();
        self->world = world;
        self->cache = (lum_cache){ .begin_stage = begin_stage, .destroy = destroy, .next = world->caches };
        world->caches = &self->cache;
    }
    if (self->complete)
        return LUM_OK;
    self->complete =
        declare_types(world) == LUM_OK &&
        lum_system_add(world, LUM_SYSTEM(.name = "lum_perception", .run = lum_perceive, .stage = LUM_STAGE_AI,
                                         .reads = { LUM_SPACE, LUM_SENSES, LUM_TRANSFORM },
                                         .writes = { LUM_PERCEPTION }, .optional = { LUM_PERCEPTION, LUM_FAMILY },
                                         .reads_others = { LUM_TRANSFORM, LUM_GLOBAL_TRANSFORM, LUM_FAMILY })) ==
            LUM_OK;
    return self->complete ? LUM_OK : lum_error_status();
}
