/* The step, as a job, and the way of its results back into the world. */
#include "job/scheduler.h"
#include "physics/proxies.h"
#include "physics/validate.h"
#include "world/raw_access.h"

#include <lumina/log.h>
#include <lumina/parallel.h>
#include <lumina/trace.h>

enum {
    MOST_PARTS = 64,
    DEFAULT_ITERATIONS = 10,
};

static lum_status share_out(void *scheduler, size_t count, size_t min_batch,
                            lum_status (*run)(void *data, size_t begin, size_t end), void *data)
{
    return lum_parallel_for(scheduler, LUM_FOR(.name = "physics", .count = count, .min_batch = min_batch, .run = run,
                                               .data = data, .flags = LUM_JOB_LONG));
}

/* There is room for every proxy. */
static void note_motion(void *data, uint64_t id, const lum_sim_motion *motion)
{
    lum_physics *physics = data;
    lum_proxy *proxy = lum_proxy_of(physics, (lum_entity){ id });
    proxy->moved_in = physics->step_number;
    *LUM_PUSH(&physics->moved, lum_moved, "bodies") = (lum_moved){ proxy, *motion };
}

static void note_touch(void *data, const lum_sim_touch *touch)
{
    lum_contacts_add(&((lum_physics *)data)->contacts, touch);
}

/* The driver says nothing of a pair that sleeps. And after a rebuild it lacks the contacts that it had kept from
 * earlier steps, so it gets one step to find them again. */
static bool has_ended(const void *data, const lum_pair *pair)
{
    const lum_physics *physics = data;
    const lum_proxy *a = lum_proxy_of(physics, pair->a), *b = lum_proxy_of(physics, pair->b);
    if (!a || !a->body || !b || !b->body)
        return true;
    if (physics->step.seconds == 0 || physics->is_rebuilt)
        return false;
    return pair->is_trigger || a->moved_in == physics->step_number || b->moved_in == physics->step_number ||
           !(lum_proxy_is_dynamic(a) || lum_proxy_is_dynamic(b));
}

static lum_status take_step(void *data)
{
    lum_physics *physics = data;
    const bool runs = physics->sim && physics->step.seconds > 0;
    if (lum_contacts_begin(&physics->contacts) != LUM_OK ||
        (runs && physics->shapes.driver->step(physics->sim, &physics->step) != LUM_OK) ||
        lum_contacts_end(&physics->contacts, has_ended, physics) != LUM_OK)
        return lum_error_status();
    physics->is_rebuilt &= !runs;
    return LUM_OK;
}

static lum_sim_step plan_step(lum_physics *physics)
{
    const lum_world *world = physics->world;
    const lum_physics_settings *settings = &physics->settings;
    const float seconds = (float)(lum_world_game_time(world)->time_scale / lum_world_tick_rate(world));
    const float parts = ceilf(seconds / lum_or_default(settings->longest_step, 1.0f / 60) - 0.01f);
    return (lum_sim_step){ .seconds = seconds > 1e-6f ? seconds : 0,
                           .parts = (uint32_t)fminf(fmaxf(parts, 1), MOST_PARTS),
                           .iterations = settings->iterations ? settings->iterations : DEFAULT_ITERATIONS,
                           .gravity = settings->gravity,
                           .pool = { (uint32_t)world->scheduler->worker_count + 1, share_out, world->scheduler },
                           .moved = note_motion,
                           .touched = note_touch,
                           .data = physics };
}

static lum_status await_step(lum_physics *physics)
{
    const lum_status status = physics->is_in_flight ? lum_counter_wait(&physics->step_done) : LUM_OK;
    physics->is_in_flight = false;
    return status;
}

void lum_physics_stop(lum_physics *physics)
{
    await_step(physics);
    lum_physics_invalidate(physics);
}

void lum_physics_invalidate(lum_physics *physics)
{
    physics->is_invalid = true;
}

lum_status lum_physics_kick(lum_physics *physics)
{
    const lum_world *world = physics->world;
    if (physics->is_invalid || physics->is_restored) {
        physics->is_invalid = physics->is_restored = false;
        if (await_step(physics) != LUM_OK || lum_physics_rebuild(physics) != LUM_OK)
            return lum_error_status();
    }
    if (physics->is_in_flight || (!physics->proxies.count && !physics->contacts.pairs.length))
        return LUM_OK;
    physics->moved.length = 0;
    physics->step = plan_step(physics);
    physics->step_number++;
    physics->step_done = (lum_counter){ 0 };
    physics->is_in_flight =
        lum_vector_reserve(&physics->moved, physics->proxies.count * sizeof(lum_moved), "bodies") &&
        lum_job_submit(world->scheduler, LUM_JOB(.name = "physics step", .run = take_step, .data = physics,
                                                 .counter = &physics->step_done, .priority = LUM_PRIORITY_HIGH,
                                                 .flags = LUM_JOB_LONG)) == LUM_OK;
    return physics->is_in_flight ? LUM_OK : lum_error_status();
}

static bool is_sound(const lum_sim_motion *motion)
{
    const lum_quat q = motion->pose.rotation;
    return lum_vec3_is_within(motion->pose.position, LUM_PHYSICS_EXTENT) && isfinite(q.x + q.y + q.z + q.w) &&
           lum_vec3_is_within(motion->velocity, LUM_MAX_SPEED) && lum_vec3_is_within(motion->spin, LUM_MAX_SPEED);
}

/* It is put to sleep where it was. That is no failure, since it is what comes of falling off the level. */
static lum_status halt(lum_physics *physics, lum_moved *moved)
{
    const lum_proxy *proxy = moved->proxy;
    if (lum_throttle_admit(&physics->runaways, &(uint64_t){ 0 }))
        LUM_LOG_WARNING("physics", "%s has gone too far or too fast, and is stopped",
                        lum_world_label(physics->world, proxy->entity).text);
    moved->motion = (lum_sim_motion){ lum_proxy_pose(proxy), .is_asleep = true };
    return physics->shapes.driver->set_motion(physics->sim, proxy->body, &moved->motion);
}

static void take_motion(lum_transform *pose, lum_body *state, const lum_sim_motion *motion)
{
    pose->position = motion->pose.position;
    pose->rotation = motion->pose.rotation;
    state->velocity = motion->velocity;
    state->spin = motion->spin;
    state->force = state->torque = state->impulse = state->angular_impulse = (lum_vec3){ 0, 0, 0 };
    state->rest_time = motion->rest_time;
    state->is_asleep = motion->is_asleep;
}

/* What has been written while the step was in flight stands, and the next flush puts the body back to match it. */
static void copy_back(lum_world *world, const lum_moved *moved)
{
    lum_proxy *proxy = moved->proxy;
    lum_transform *pose = lum_world_edit_value(world, proxy->entity, LUM_TRANSFORM.id);
    lum_body *state = lum_world_edit_value(world, proxy->entity, LUM_BODY.id);
    if (pose && state && lum_poses_agree(pose, &proxy->pose) && lum_bodies_agree(state, &proxy->state))
        take_motion(pose, state, &moved->motion);
    take_motion(&proxy->pose, &proxy->state, &moved->motion);
}

lum_status lum_physics_join(lum_physics *physics)
{
    if (!physics->is_in_flight)
        return LUM_OK;
    LUM_ZONE("join physics");
    if (await_step(physics) != LUM_OK)
        return lum_error_status();
    for (size_t i = 0; i < LUM_ITEM_COUNT(&physics->moved, lum_moved); i++) {
        lum_moved *moved = &LUM_ITEMS(&physics->moved, lum_moved)[i];
        if (!is_sound(&moved->motion) && halt(physics, moved) != LUM_OK)
            return lum_error_status();
        copy_back(physics->world, moved);
    }
    return lum_contacts_publish(&physics->contacts, physics->world);
}
