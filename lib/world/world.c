/* Makes a world, and keeps its types. */
#include "base/hash.h"
#include "base/memory.h"
#include "base/sized_struct.h"
#include "job/scheduler.h"
#include "world/access_check.h"
#include "world/local.h"
#include "world/reload.h"

#include <stdlib.h>

static const double default_tick_rate = 60;

const lum_type *lum_world_type_named(const lum_world *world, const char *name)
{
    for (size_t id = 0; id < world->type_end; id++) {
        const lum_type *type = lum_world_type_at(world, id);
        if (type && strcmp(type->name, name) == 0)
            return type;
    }
    return NULL;
}

/* Takes the type over, whether or not it succeeds. */
static lum_status install(lum_world *world, lum_type *type, size_t id)
{
    type->id = (uint16_t)id;
    if (lum_store_storage(&world->store, type) != LUM_OK) {
        lum_type_destroy(type);
        return lum_error_status();
    }
    atomic_store(&world->types[id], type);
    world->type_end = lum_world_other(world)->type_end = LUM_MAX(world->type_end, (uint32_t)id + 1);
    if (world->local)
        lum_local_share_type(world, type);
    return LUM_OK;
}

lum_status lum_world_declare_builtin(lum_world *world, lum_component id, const lum_component_desc *desc,
                                     const char *setter)
{
    lum_type *type = lum_type_create(world, desc);
    if (!type)
        return lum_error_status();
    type->setter = setter;
    return install(world, type, id.id);
}

/* Returns the type's id, or 0 after lum_fail. */
static size_t declare(lum_world *world, const lum_component_desc *desc)
{
    lum_type *type = lum_type_create(world, desc);
    if (!type)
        return 0;
    const lum_type *namesake = lum_world_type_named(world, type->name);
    size_t id = 0;
    if (strncmp(type->name, "lum_", 4) == 0)
        lum_fail(LUM_ERROR_INVALID,
                 "cannot declare %s: names that begin with lum_ are the library's, so give the "
                 "struct a typedef of your own",
                 type->name);
    else if (!namesake && lum_world_type_named(lum_world_other(world), type->name))
        lum_fail(LUM_ERROR_INVALID, "cannot declare %s in %s: it belongs to %s, so give this one another name",
                 type->name, lum_world_name(world), lum_world_name(lum_world_other(world)));
    else if (namesake && !lum_types_agree(namesake, type))
        lum_fail(LUM_ERROR_INVALID, "%s has already been declared, with other fields or as another kind", type->name);
    else if (namesake)
        id = namesake->id;
    else if (!(id = lum_world_choose_id(lum_world_simulation(world), type)))
        lum_fail(LUM_ERROR_LIMIT, "cannot declare %s: the limit is %d types", type->name,
                 LUM_MAX_TYPES - LUM_FIRST_USER_TYPE);
    else
        return install(world, type, id) == LUM_OK ? id : 0;
    lum_type_destroy(type);
    return id;
}

lum_component lum_component_declare(lum_world *world, const lum_component_desc *desc)
{
    lum_component_desc own;
    if (lum_caller_require_no_system(world, __func__) != LUM_OK)
        return (lum_component){ 0 };
    const size_t id = LUM_DESCRIPTOR_READ(&own, desc) == LUM_OK ? declare(world, &own) : 0;
    if (!id)
        lum_world_note_refusal(world);
    return (lum_component){ id };
}

static lum_status complete(lum_world_desc *desc)
{
    desc->tick_rate = desc->tick_rate != 0 ? desc->tick_rate : default_tick_rate;
    if (!lum_tick_rate_is_valid(desc->tick_rate))
        return lum_fail(LUM_ERROR_LIMIT, "a world cannot tick at %g Hz; the limits are 0.01 and 10,000",
                        desc->tick_rate);
    if (desc->flags & ~(uint32_t)LUM_WORLD_VALIDATE)
        return lum_fail(LUM_ERROR_INVALID, "the world's .flags, %#x, has an unknown flag", desc->flags);
    return LUM_OK;
}

lum_status lum_world_init_store(const lum_world *world, lum_store *store, double tick_rate)
{
    const lum_status status = lum_store_init(store, tick_rate);
    store->entities.tag = world->simulation ? LUM_LOCAL_HANDLE : 0;
    return status;
}

static void dismantle(lum_world *world)
{
    for (lum_cache *cache = world->caches, *next; cache; cache = next) {
        next = cache->next;
        if (cache->destroy)
            cache->destroy(cache);
    }
    lum_schedule_free(&world->schedule);
    lum_deferral_free(&world->deferral);
    lum_store_free(&world->store);
    lum_vector_free(&world->origin);
    for (size_t id = 0; id < world->type_end; id++)
        lum_type_destroy(atomic_load(&world->types[id]));
    for (lum_type *type = world->retired_types, *next; type; type = next) {
        next = type->next_retired;
        lum_type_destroy(type);
    }
    free(world);
}

static void dismantle_both(lum_world *world)
{
    if (world->local)
        dismantle(world->local);
    dismantle(world);
}

lum_world *lum_world_create(const lum_world_desc *desc)
{
    lum_world_desc own = { 0 };
    if (lum_require_own_stack(lum_thread_state_current(), __func__) != LUM_OK ||
        (desc && LUM_DESCRIPTOR_READ(&own, desc) != LUM_OK) || complete(&own) != LUM_OK)
        return NULL;
    lum_world *world = lum_allocate_aligned(sizeof *world, "a world");
    if (!world)
        return NULL;
    world->owner = lum_thread_state_current();
    world->scheduler = own.scheduler;
    world->validate = own.flags & LUM_WORLD_VALIDATE;
    world->type_end = LUM_FIRST_USER_TYPE;
    atomic_init(&world->seed, own.seed);
    if (lum_store_init(&world->store, own.tick_rate) == LUM_OK && lum_local_create(world) == LUM_OK &&
        lum_world_declare_builtins(world) == LUM_OK)
        return world;
    dismantle_both(world);
    return NULL;
}

void lum_world_destroy(lum_world *world)
{
    if (!world || lum_caller_require_rest(world, __func__) != LUM_OK)
        return;
    if (world->engine)
        lum_fail(LUM_ERROR_WRONG_PLACE, "%s: this world is its engine's to destroy", __func__);
    else
        dismantle_both(world);
}

uint64_t lum_world_tick(const lum_world *world)
{
    return world ? atomic_load(&lum_world_simulation(world)->tick) : 0;
}

lum_random lum_world_random(const lum_world *world, uint64_t purpose)
{
    LUM_REQUIRE_ARGUMENT(world, (lum_random){ 0 });
    world = lum_world_simulation(world);
    const uint64_t moment = lum_hash_step(lum_hash_step(0, atomic_load(&world->seed)), atomic_load(&world->tick));
    return (lum_random){ lum_hash_step(moment, purpose) };
}
