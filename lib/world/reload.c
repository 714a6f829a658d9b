/* Sets a world's types and systems aside for a reload, and carries its state over or puts it back.
 *
 * The state goes over as a snapshot, so a reload follows the same rules of migration as a save. What higher layers add
 * to one stays out of it, since they carry on. */
#include "world/reload.h"

static void swap_declarations(lum_world *world, lum_declarations *former)
{
    const lum_schedule schedule = world->schedule;
    const lum_store store = world->store;
    world->schedule = former->schedule;
    world->store = former->store;
    lum_store_set_version(&world->store, lum_store_version(&store) + 1);
    former->schedule = schedule;
    former->store = store;
    for (size_t id = LUM_FIRST_USER_TYPE; id < world->type_end; id++)
        former->types[id] = atomic_exchange(&world->types[id], former->types[id]);
}

static void release_declarations(lum_world *world, lum_declarations *former)
{
    lum_schedule_free(&former->schedule);
    lum_store_free(&former->store);
    for (size_t id = LUM_FIRST_USER_TYPE; id < world->type_end; id++) {
        if (world->simulation) {
            lum_type_destroy(former->types[id]); /* no other thread uses the local world */
        } else if (former->types[id]) {
            former->types[id]->next_retired = world->retired_types;
            world->retired_types = former->types[id];
        }
    }
}

static void release(lum_world *world, lum_former_world *former)
{
    release_declarations(world->local, &former->local);
    release_declarations(world, &former->simulation);
    lum_vector_free(&former->state.bytes);
    world->former = NULL;
}

static lum_status prepare(const lum_world *world, lum_declarations *blank)
{
    lum_status status = lum_world_init_store(world, &blank->store, world->store.game_time.tick_rate);
    blank->store.serial = blank->store.first_serial = world->store.serial + 1;
    for (size_t id = 0; status == LUM_OK && id < LUM_FIRST_USER_TYPE; id++)
        if (lum_world_type_at(world, id))
            status = lum_store_storage(&blank->store, lum_world_type_at(world, id));
    return status == LUM_OK ? lum_schedule_copy_built_in(&blank->schedule, &world->schedule) : status;
}

lum_status lum_world_set_aside(lum_world *world, lum_former_world *former)
{
    lum_save_extension *save_extension = world->save_extension;
    world->save_extension = NULL;
    const bool is_ready = lum_snapshot_take(&former->state, world) == LUM_OK &&
                          prepare(world, &former->simulation) == LUM_OK &&
                          prepare(world->local, &former->local) == LUM_OK;
    world->save_extension = save_extension;
    if (!is_ready) {
        release(world, former);
        return lum_error_status();
    }
    former->failures = atomic_load(&world->failures);
    swap_declarations(world, &former->simulation);
    swap_declarations(world->local, &former->local);
    world->former = former;
    world->refusal.status = LUM_OK;
    return LUM_OK;
}

lum_status lum_world_carry_over(lum_world *world, lum_former_world *former)
{
    lum_save_extension *save_extension = world->save_extension;
    world->save_extension = NULL;
    const lum_status status = lum_snapshot_bring_back(&former->state, world);
    world->save_extension = save_extension;
    if (status != LUM_OK)
        return status;
    lum_store_take_serials(&world->store, &former->simulation.store);
    release(world, former);
    return LUM_OK;
}

void lum_world_put_back(lum_world *world, lum_former_world *former)
{
    swap_declarations(world, &former->simulation);
    swap_declarations(world->local, &former->local);
    atomic_store(&world->failures, former->failures);
    atomic_store(&world->seed, former->state.preface.seed);
    atomic_store(&world->tick, former->state.preface.tick);
    release(world, former);
}

void lum_world_expire_types(lum_world *world, lum_type_expiry *expiry, lum_time now)
{
    if (expiry->newest && now - expiry->noted_at < LUM_SECONDS(60))
        return;
    lum_type **link = &world->retired_types;
    while (*link != expiry->newest)
        link = &(*link)->next_retired;
    for (lum_type *type; (type = *link);) {
        *link = type->next_retired;
        lum_type_destroy(type);
    }
    *expiry = (lum_type_expiry){ world->retired_types, now };
}

/* NULL if neither world had one with that id. */
static const lum_type *former_type(const lum_former_world *former, size_t id)
{
    return former->simulation.types[id] ? former->simulation.types[id] : former->local.types[id];
}

size_t lum_world_choose_id(const lum_world *world, const lum_type *type)
{
    size_t vacant = world->type_end < LUM_MAX_TYPES ? world->type_end : 0;
    for (size_t id = LUM_FIRST_USER_TYPE; id < world->type_end; id++) {
        const lum_type *former = world->former ? former_type(world->former, id) : NULL;
        if (former && former->name_hash == type->name_hash && lum_types_agree(former, type))
            return id;
        if (!vacant && !former && !lum_world_type_at(world, id) && !lum_world_type_at(world->local, id))
            vacant = id;
    }
    return vacant;
}
