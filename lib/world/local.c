/* Creates the local world, guards it from ticks, and runs its part of a frame. */
#include "world/local.h"

#include "base/memory.h"
#include "base/sized_struct.h"
#include "world/access_check.h"
#include "world/buffer.h"
#include "world/event.h"
#include "world/hierarchy.h"
#include "world/run_stage.h"

#include <lumina/log.h>

lum_status lum_local_create(lum_world *simulation)
{
    lum_world *local = simulation->local = lum_allocate_aligned(sizeof *local, "a world");
    if (!local)
        return lum_error_status();
    local->simulation = simulation;
    local->scheduler = simulation->scheduler;
    local->type_end = simulation->type_end;
    return lum_world_init_store(local, &local->store, simulation->store.game_time.tick_rate);
}

void lum_local_share_type(lum_world *simulation, lum_type *type)
{
    if (type->kind != LUM_KIND_COMPONENT && type->kind != LUM_KIND_BUFFER)
        return;
    type->sharers++;
    lum_store *store = &simulation->local->store;
    store->storage_end = LUM_MAX(store->storage_end, (size_t)type->id + 1);
    atomic_store(&simulation->local->types[type->id], type);
}

lum_world *lum_world_local(lum_world *world)
{
    LUM_REQUIRE_ARGUMENT(world, NULL);
    return world->simulation ? world : world->local;
}

bool lum_local_admit_caller(lum_world *local, const char *function)
{
    lum_caller caller;
    if (!lum_caller_enter(&caller, local->simulation, function))
        return false;
    if (caller.world->in_tick)
        lum_caller_refuse(&caller,
                          "calls %s on the local world in a tick, which must not depend on this machine; "
                          "use a frame's stage, and send what a tick needs with lum_input_post",
                          function);
    else if (caller.visit)
        lum_caller_refuse(&caller, "calls %s on the local world off the main thread; give it LUM_SYSTEM_MAIN_THREAD",
                          function);
    else
        return true;
    return false;
}

static void place_children(lum_world *local)
{
    if (lum_family_propagate(local) == LUM_OK)
        return;
    atomic_fetch_add(&local->simulation->failures, 1);
    LUM_LOG_ERROR("world", "cannot place the local world's children: %s", lum_error_message());
}

void lum_local_end_frame(lum_world *local)
{
    place_children(local);
    lum_buffers_sweep(local);
    lum_events_drop_delivered(local);
}

void lum_local_run_stage(lum_world *local, lum_stage stage, float dt)
{
    lum_stage_run(local, stage, dt);
    if (stage == LUM_STAGE_RENDER)
        place_children(local);
    else if (stage == LUM_STAGE_FRAME_END)
        lum_local_end_frame(local);
}
