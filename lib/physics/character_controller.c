/* Moves a capsule by collide-and-slide.
 *
 * A move: ride with the ground; get out of whatever has moved into it; walk, sliding along what is in the way; if that
 * was a wall, try again from a step higher; and then either keep to the ground or fall. */
#include "physics/character_controller.h"

#include "physics/validate.h"
#include "world/defaults.h"

enum {
    MAX_SLIDES = 4
};

/* The gap that it keeps from everything, so that no cast begins in contact. */
static const float skin = 0.01f;

/* A walk keeps a little less, and so clears the edges of the tiles that it is on. */
static const float walking_skin = 0.0095f;

typedef struct walker {
    lum_collider_query query; /* where it is now */
    lum_vec3a up;
    float up_tolerance; /* an `up` that turns makes this much of a level velocity point upward, which is no jump */
    float least_upness; /* of the normal of a slope that it can stand on */
    float step_height;
    lum_collider_hit wall; /* the last that it has met in a walk */
} walker;

static lum_vec3a place_of(const walker *self)
{
    return self->query.probe.pose.origin;
}

static float upness(const walker *self, lum_vec3a v)
{
    return lum_dot(v, self->up);
}

static lum_vec3a level(const walker *self, lum_vec3a v)
{
    return v - self->up * upness(self, v);
}

static lum_vec3a along_plane(lum_vec3a v, lum_vec3a normal)
{
    return v - normal * lum_min(lum_dot(v, normal), 0);
}

/* Goes as far as it can in a straight line. */
static lum_collider_hit advance_with_gap(walker *self, lum_vec3a way, float gap)
{
    const lum_collider_hit hit = lum_colliders_cast(&self->query, way, gap);
    self->query.probe.pose.origin += way * hit.fraction;
    return hit;
}

static lum_collider_hit advance(walker *self, lum_vec3a way)
{
    return advance_with_gap(self, way, skin);
}

/* On an edge the normal is the capsule's own, so a ray finds that of the face beyond the edge, and `hit` gets it. */
static bool can_stand_on(const walker *self, lum_collider_hit *hit)
{
    const float slope = upness(self, hit->normal);
    if (!hit->proxy || slope >= self->least_upness || slope < 0.1f)
        return hit->proxy && slope >= self->least_upness;
    const lum_vec3a beyond = hit->point - lum_normalize(level(self, hit->normal)) * skin;
    lum_collider_query ray = self->query;
    ray.probe = (lum_convex){ .pose = lum_mat34_make(beyond + self->up * (4 * skin), LUM_QUAT_IDENTITY) };
    const lum_collider_hit face = lum_colliders_cast(&ray, self->up * (-8 * skin), 0);
    if (!face.proxy || upness(self, face.normal) < self->least_upness)
        return false;
    hit->normal = face.normal;
    return true;
}

/* A slope that it can stand on lifts it at no cost to its level speed; a steeper one counts as an upright wall. */
static void walk(walker *self, lum_vec3a way)
{
    const lum_vec3a wanted = way;
    for (int i = 0; i < MAX_SLIDES && lum_dot(way, wanted) > 0; i++) {
        const lum_collider_hit hit = advance_with_gap(self, way, walking_skin);
        if (!hit.proxy)
            return;
        way = level(self, way * (1 - hit.fraction));
        if (upness(self, hit.normal) >= self->least_upness) {
            way -= self->up * (lum_dot(way, hit.normal) / upness(self, hit.normal));
        } else {
            self->wall = hit;
            way = along_plane(way, lum_normalize(level(self, hit.normal)));
        }
    }
}

static float progress(const walker *from, const walker *to, lum_vec3a way)
{
    return lum_dot(place_of(to) - place_of(from), lum_normalize(way));
}

static float height_above_feet(const walker *self, lum_vec3a point)
{
    const lum_convex *capsule = &self->query.probe;
    return upness(self, point - lum_convex_support(capsule, -self->up)) + capsule->radius + skin;
}

/* Takes the walk from `start` again, a step higher, and keeps that if it gets further and finds a footing. */
static void try_step(walker *self, const walker *start, lum_vec3a way)
{
    walker trial = *start;
    const float rise = self->step_height * advance(&trial, self->up * self->step_height).fraction;
    walk(&trial, way);
    lum_collider_hit footing = advance(&trial, self->up * (-rise - skin));
    if (progress(start, &trial, way) > progress(start, self, way) + 1e-4f &&
        height_above_feet(start, footing.point) <= self->step_height + skin / 2 && can_stand_on(&trial, &footing))
        *self = trial;
}

/* Returns what it has landed on, if anything. It slides down what is too steep, and a ceiling stops its rise. */
static lum_collider_hit fall(walker *self, float rise, float *speed)
{
    lum_vec3a way = self->up * rise;
    for (int i = 0; i < MAX_SLIDES; i++) {
        lum_collider_hit hit = advance(self, way);
        if (!hit.proxy)
            break;
        if (rise <= 0 && (can_stand_on(self, &hit) || i == MAX_SLIDES - 1))
            return hit; /* in the second case it is wedged */
        if (rise > 0 && upness(self, hit.normal) < -0.5f) {
            *speed = 0;
            break;
        }
        way = along_plane(way * (1 - hit.fraction), hit.normal);
    }
    return (lum_collider_hit){ 0 };
}

static lum_collider_hit keep_to_ground(walker *self, float stride)
{
    const float tangent = sqrtf(1 - self->least_upness * self->least_upness) / self->least_upness;
    walker trial = *self;
    lum_collider_hit hit = advance(&trial, self->up * (-lum_max(self->step_height, stride * tangent) - skin));
    if (!can_stand_on(&trial, &hit))
        return (lum_collider_hit){ 0 };
    *self = trial;
    return hit;
}

/* A dynamic body is the one that gives way. */
static void note_overlap(void *data, const lum_collider_hit *hit)
{
    lum_collider_hit *deepest = data;
    if (!lum_proxy_is_dynamic(hit->proxy) &&
        (!deepest->proxy || hit->depth > deepest->depth ||
         (hit->depth == deepest->depth && hit->proxy->entity.id < deepest->proxy->entity.id)))
        *deepest = *hit;
}

static void depenetrate(walker *self)
{
    for (int i = 0; i < MAX_SLIDES; i++) {
        lum_collider_query padded = self->query;
        lum_collider_hit deepest = { 0 };
        padded.probe.radius += skin / 2;
        lum_colliders_overlap(&padded, note_overlap, &deepest);
        if (!deepest.proxy)
            return;
        self->query.probe.pose.origin += deepest.normal * (deepest.depth + skin / 2);
    }
}

static lum_vec3 foothold_in_world(const lum_proxy *ground, lum_vec3 foothold)
{
    const lum_pose pose = lum_proxy_pose(ground);
    return lum_vec3_add(pose.position, lum_quat_rotate(pose.rotation, foothold));
}

/* Returns how far the ground has risen. A ground that has been teleported leaves it behind. */
static float ride(walker *self, const lum_character *character)
{
    const lum_proxy *ground = lum_proxy_find(self->query.proxies, character->ground);
    if (!lum_proxy_collides(ground) || ground->state.has_jumped)
        return 0;
    const lum_vec3a way =
        lum_vec3a_from(lum_vec3_subtract(foothold_in_world(ground, character->foothold), character->foothold_place));
    self->query.ignored[1] = ground->entity;
    const float fraction = advance(self, way).fraction;
    self->query.ignored[1].id = 0;
    return upness(self, way) * fraction;
}

static void take_footing(lum_character *character, const lum_collider_hit *ground)
{
    character->ground.id = ground->proxy ? ground->proxy->entity.id : 0;
    character->ground_normal = ground->proxy ? lum_vec3_from(ground->normal) : lum_vec3_make(0, 0, 0);
    character->foothold = character->foothold_place = lum_vec3_make(0, 0, 0);
    if (!ground->proxy)
        return;
    const lum_pose pose = lum_proxy_pose(ground->proxy);
    character->foothold = lum_quat_rotate(lum_quat_inverse(pose.rotation),
                                          lum_vec3_subtract(lum_vec3_from(ground->point), pose.position));
    character->foothold_place = foothold_in_world(ground->proxy, character->foothold);
}

static void move(walker *self, lum_character *character, float gravity, float seconds)
{
    const float lift = ride(self, character);
    float speed = upness(self, lum_vec3a_from(character->velocity));
    /* A client that restores its character gets no handle for a ground that is not replicated, only its normal. */
    const bool has_ground =
        character->ground.id || lum_vec3_dot(character->ground_normal, character->ground_normal) > 0;
    bool is_grounded = has_ground && speed <= self->up_tolerance * lum_vec3_length(character->velocity);
    if (is_grounded && character->jump > 0) {
        speed = character->jump + lum_max(lift / seconds, 0);
        is_grounded = false;
    }
    depenetrate(self);

    const walker start = *self;
    const lum_vec3a way = level(self, lum_vec3a_from(character->walk)) * seconds;
    walk(self, way);
    if (self->wall.proxy && is_grounded)
        try_step(self, &start, way);
    const lum_vec3a level_velocity = level(self, place_of(self) - place_of(&start)) / seconds;

    lum_collider_hit ground = is_grounded ? keep_to_ground(self, lum_length(way)) : (lum_collider_hit){ 0 };
    if (!ground.proxy) {
        const float rise = (speed + gravity * seconds / 2) * seconds;
        speed = lum_max(speed + gravity * seconds, -LUM_MAX_SPEED);
        ground = fall(self, rise, &speed);
    }
    character->velocity = lum_vec3_from(level_velocity + self->up * (ground.proxy ? 0 : speed));
    character->obstacle.id = self->wall.proxy ? self->wall.proxy->entity.id : 0;
    character->jump = 0;
    take_footing(character, &ground);
}

lum_character_motion lum_character_control(const lum_collider_query *query, lum_character *character, lum_vec3 gravity,
                                           float seconds)
{
    const bool has_own_up = lum_vec3_length(character->up) > 0;
    walker self = { .query = *query,
                    .up = has_own_up ? lum_normalize(lum_vec3a_from(character->up)) : (lum_vec3a){ 0, 1, 0 },
                    .up_tolerance = has_own_up ? 0.25f : 0,
                    .least_upness = lum_cos(lum_or_default(character->max_slope, 50 * LUM_PI / 180)),
                    .step_height = lum_or_default(character->step_height, 0.3f) };
    move(&self, character, (has_own_up ? -lum_vec3_length(gravity) : gravity.y) * character->gravity_scale, seconds);
    return (lum_character_motion){ place_of(&self) - query->probe.pose.origin, self.wall.proxy,
                                   -lum_normalize(level(&self, self.wall.normal)) };
}
