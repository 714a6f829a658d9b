/* The character controller. It keeps nothing but its component, and asks the driver only for casts and overlaps, so
 * characters move in parallel, each seeing the others where they were as the stage began.
 *
 * A tick: ride with the ground; get out of whatever has moved into it; walk, sliding along what is in the way; if that
 * was a wall, try again from a step higher; and then either keep to the ground or fall. */
#include "physics/proxies.h"
#include "physics/validate.h"
#include "world/raw_access.h"

enum {
    MOST_SLIDES = 4
};

/* The gap that it keeps from everything, so that no cast begins in contact. */
static const float skin = 0.01f;
static const lum_vec3 up = { 0, 1, 0 };

typedef struct walker {
    const lum_physics *physics;
    lum_sim_probe probe; /* where it is now */
    float least_upness;  /* of the normal of a slope that it can stand on */
    float step_height;
    bool is_grounded;
    bool failed;
    lum_sim_hit wall; /* the last that it has met in a walk */
} walker;

static lum_vec3 *place_of(walker *self)
{
    return &self->probe.part.pose.position;
}

static lum_vec3 level(lum_vec3 v)
{
    return lum_vec3_make(v.x, 0, v.z);
}

static lum_vec3 along_plane(lum_vec3 v, lum_vec3 normal)
{
    return lum_vec3_subtract(v, lum_vec3_scale(normal, fminf(lum_vec3_dot(v, normal), 0)));
}

static lum_sim_hit look(walker *self, const lum_sim_probe *probe, lum_vec3 way, float gap)
{
    lum_sim_hit hit = { .share = 1 };
    self->failed |= self->physics->shapes.driver->cast(self->physics->sim, probe, way, gap, &hit) != LUM_OK;
    return hit;
}

/* Goes as far as it can in a straight line. */
static lum_sim_hit advance(walker *self, lum_vec3 way)
{
    const lum_sim_hit hit = look(self, &self->probe, way, skin);
    *place_of(self) = lum_vec3_add_scaled(*place_of(self), way, hit.share);
    return hit;
}

/* On an edge the normal is the capsule's own, so a ray finds that of the face beyond the edge, and `hit` gets it. */
static bool can_stand_on(walker *self, lum_sim_hit *hit)
{
    if (!hit->id || hit->normal.y >= self->least_upness || hit->normal.y < 0.1f)
        return hit->id && hit->normal.y >= self->least_upness;
    const lum_vec3 beyond = lum_vec3_subtract(hit->point, lum_vec3_scale(lum_vec3_normalize(level(hit->normal)), skin));
    lum_sim_probe ray = self->probe;
    ray.part =
        (lum_sim_part){ LUM_SHAPE_SPHERE, .pose = { lum_vec3_add_scaled(beyond, up, 4 * skin), LUM_QUAT_IDENTITY } };
    const lum_sim_hit face = look(self, &ray, lum_vec3_scale(up, -8 * skin), 0);
    if (!face.id || face.normal.y < self->least_upness)
        return false;
    hit->normal = face.normal;
    return true;
}

/* A slope that it can stand on lifts it at no cost to its level speed; a steeper one counts as an upright wall. */
static void walk(walker *self, lum_vec3 way)
{
    const lum_vec3 wanted = way;
    for (int i = 0; i < MOST_SLIDES && lum_vec3_dot(way, wanted) > 0; i++) {
        const lum_sim_hit hit = advance(self, way);
        if (!hit.id)
            return;
        way = level(lum_vec3_scale(way, 1 - hit.share));
        if (hit.normal.y >= self->least_upness) {
            way.y = -lum_vec3_dot(way, hit.normal) / hit.normal.y;
        } else {
            self->wall = hit;
            way = along_plane(way, lum_vec3_normalize(level(hit.normal)));
        }
    }
}

static float progress(const walker *from, const walker *to, lum_vec3 way)
{
    return lum_vec3_dot(lum_vec3_subtract(to->probe.part.pose.position, from->probe.part.pose.position),
                        lum_vec3_normalize(way));
}

static float height_of_feet(const walker *self)
{
    const lum_sim_part *part = &self->probe.part;
    return part->pose.position.y - fmaxf(part->height / 2, part->radius) - skin;
}

/* Takes the walk from `start` again, a step higher, and keeps that if it gets further and finds a footing. */
static void try_step(walker *self, const walker *start, lum_vec3 way)
{
    walker trial = *start;
    const float rise = self->step_height * advance(&trial, lum_vec3_scale(up, self->step_height)).share;
    walk(&trial, way);
    lum_sim_hit footing = advance(&trial, lum_vec3_scale(up, -rise - skin));
    const bool is_better = progress(start, &trial, way) > progress(start, self, way) + 1e-4f &&
                           footing.point.y <= height_of_feet(start) + self->step_height + skin / 2 &&
                           can_stand_on(&trial, &footing);
    trial.failed |= self->failed;
    if (is_better)
        *self = trial;
    self->failed = trial.failed;
}

/* Returns what it has landed on, if anything. It slides down what is too steep, and a ceiling stops its rise. */
static lum_sim_hit fall(walker *self, float drop, float *speed)
{
    lum_vec3 way = lum_vec3_scale(up, drop);
    for (int i = 0; i < MOST_SLIDES; i++) {
        lum_sim_hit hit = advance(self, way);
        if (!hit.id)
            break;
        if (drop <= 0 && (can_stand_on(self, &hit) || i == MOST_SLIDES - 1))
            return hit; /* in the second case it is wedged */
        if (drop > 0 && hit.normal.y < -0.5f) {
            *speed = 0;
            break;
        }
        way = along_plane(lum_vec3_scale(way, 1 - hit.share), hit.normal);
    }
    return (lum_sim_hit){ 0 };
}

static lum_sim_hit keep_to_ground(walker *self, float stride)
{
    const float tangent = sqrtf(1 - self->least_upness * self->least_upness) / self->least_upness;
    walker trial = *self;
    lum_sim_hit hit = advance(&trial, lum_vec3_scale(up, -fmaxf(self->step_height, stride * tangent) - skin));
    if (!can_stand_on(&trial, &hit))
        return (lum_sim_hit){ 0 };
    *self = trial;
    return hit;
}

/* A dynamic body is the one that gives way. */
static void note_overlap(void *deepest, const lum_sim_hit *hit)
{
    if (!hit->is_dynamic && hit->depth > ((lum_sim_hit *)deepest)->depth)
        *(lum_sim_hit *)deepest = *hit;
}

static void get_clear(walker *self)
{
    lum_sim_probe padded = self->probe;
    padded.part.radius += skin / 2;
    padded.part.height += skin;
    for (int i = 0; i < MOST_SLIDES; i++) {
        lum_sim_hit deepest = { 0 };
        padded.part.pose.position = *place_of(self);
        self->failed |=
            self->physics->shapes.driver->overlap(self->physics->sim, &padded, note_overlap, &deepest) != LUM_OK;
        if (!deepest.id)
            return;
        *place_of(self) = lum_vec3_add_scaled(*place_of(self), deepest.normal, deepest.depth + skin / 2);
    }
}

/* Returns how far the ground has risen. A ground that has been teleported leaves it behind. */
static float ride(walker *self, const lum_character *character)
{
    const lum_proxy *ground = lum_proxy_of(self->physics, character->ground);
    if (!ground || !ground->body || ground->state.has_jumped)
        return 0;
    const lum_sim_pose pose = lum_proxy_pose(ground);
    const lum_vec3 way = lum_vec3_subtract(
        lum_vec3_add(pose.position, lum_quat_rotate(pose.rotation, character->foothold)), character->foothold_place);
    self->probe.ignored[1] = ground->entity.id;
    const float share = advance(self, way).share;
    self->probe.ignored[1] = 0;
    return way.y * share;
}

static void take_footing(walker *self, lum_character *character, const lum_sim_hit *ground)
{
    const lum_proxy *proxy = lum_proxy_of(self->physics, (lum_entity){ ground->id });
    character->ground.id = ground->id;
    character->ground_normal = ground->normal;
    character->foothold = character->foothold_place = lum_vec3_make(0, 0, 0);
    if (!proxy)
        return;
    const lum_sim_pose pose = lum_proxy_pose(proxy);
    character->foothold =
        lum_quat_rotate(lum_quat_inverse(pose.rotation), lum_vec3_subtract(ground->point, pose.position));
    character->foothold_place = lum_vec3_add(pose.position, lum_quat_rotate(pose.rotation, character->foothold));
}

/* As hard as its strength allows, and no harder than brings the body to its own speed. */
static lum_status shove(const walker *self, const lum_character *character, const lum_batch *batch)
{
    const lum_proxy *proxy = lum_proxy_of(self->physics, (lum_entity){ self->wall.id });
    if (!lum_proxy_is_dynamic(proxy))
        return LUM_OK;
    const lum_vec3 inward = lum_vec3_scale(lum_vec3_normalize(level(self->wall.normal)), -1);
    const float lag = lum_vec3_dot(lum_vec3_subtract(character->walk, proxy->state.velocity), inward);
    const float impulse = fminf(lum_or_default(proxy->state.mass, 1) * lag, character->strength * batch->dt);
    return impulse > 0 ? lum_body_apply_impulse(batch->engine, proxy->entity, lum_vec3_scale(inward, impulse), NULL)
                       : LUM_OK;
}

static void move(walker *self, lum_character *character, float dt)
{
    const float gravity = self->physics->settings.gravity.y * character->gravity_scale;
    const float lift = ride(self, character);
    float speed = character->velocity.y;
    self->is_grounded = character->ground.id && speed <= 0;
    if (self->is_grounded && character->jump > 0) {
        speed = character->jump + fmaxf(lift / dt, 0);
        self->is_grounded = false;
    }
    get_clear(self);

    const walker start = *self;
    const lum_vec3 way = lum_vec3_scale(level(character->walk), dt);
    walk(self, way);
    if (self->wall.id && self->is_grounded)
        try_step(self, &start, way);
    character->velocity =
        lum_vec3_scale(level(lum_vec3_subtract(*place_of(self), start.probe.part.pose.position)), 1 / dt);

    lum_sim_hit ground = self->is_grounded ? keep_to_ground(self, lum_vec3_length(way)) : (lum_sim_hit){ 0 };
    if (!ground.id) {
        const float drop = (speed + gravity * dt / 2) * dt;
        speed = fmaxf(speed + gravity * dt, -LUM_MAX_SPEED);
        ground = fall(self, drop, &speed);
    }
    character->velocity.y = ground.id ? 0 : speed;
    character->obstacle.id = self->wall.id;
    take_footing(self, character, &ground);
}

/* One that the flush has refused has no body, and stays where it is. So does one that would leave the world. */
static lum_status take_turn(const lum_batch *batch, lum_entity entity, lum_character *character,
                            lum_transform *transform)
{
    const lum_physics *physics = batch->data;
    const lum_proxy *proxy = lum_proxy_of(physics, entity);
    if (!proxy || !lum_check_character(character))
        return lum_fail(LUM_ERROR_INVALID, "%s cannot move: %s", lum_world_label(batch->world, entity).text,
                        proxy ? lum_error_message() : "a character needs a LUM_COLLIDER");
    if (!proxy->body || batch->dt < 1e-6f)
        return LUM_OK;
    const lum_collider *collider = &proxy->collider;
    const lum_transform pose = { proxy->pose.position, lum_proxy_pose(proxy).rotation, .scale = proxy->pose.scale };
    walker self = { .physics = physics,
                    .probe = { .part = lum_shape_part(&collider->shape, &pose),
                               .layers = collider->layers ? collider->layers : 1,
                               .mask = collider->mask ? collider->mask : UINT32_MAX,
                               .ignored = { entity.id } },
                    .least_upness = cosf(lum_or_default(character->max_slope, 50 * LUM_PI / 180)),
                    .step_height = lum_or_default(character->step_height, 0.3f) };
    const lum_vec3 before = *place_of(&self);
    move(&self, character, batch->dt);
    character->jump = 0;
    const lum_vec3 way = lum_vec3_subtract(*place_of(&self), before), after = lum_vec3_add(transform->position, way);
    if (lum_vec3_is_within(after, LUM_PHYSICS_EXTENT) && lum_vec3_length(way) > 1e-6f)
        transform->position = after;
    return self.failed ? lum_error_status() : shove(&self, character, batch);
}

/* One character's failure does not stop the others. The last is the one that is reported. */
lum_status lum_characters_move(lum_batch *batch)
{
    lum_character *characters = lum_batch_write(batch, LUM_CHARACTER);
    lum_transform *transforms = lum_batch_write(batch, LUM_TRANSFORM);
    bool failed = false;
    for (size_t i = 0; i < batch->count; i++)
        failed |= take_turn(batch, batch->entities[i], &characters[i], &transforms[i]) != LUM_OK;
    return failed ? lum_error_status() : LUM_OK;
}
