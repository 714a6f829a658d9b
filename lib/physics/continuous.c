/* Continuous collision detection: sweeps a fast body through the motion that it has just made, turn included, and stops
 * it just inside the first thing that it meets, with its velocity, so that the next substep finds the contact.
 *
 * Each piece is swept a little smaller than it is, so that what it slides on is no hit. */
#include "collision/time_of_impact.h"
#include "physics/step.h"

/* How far a body sinks in: this much, or this fraction of its inner radius. */
static const float most_sinking = 0.01f, sinking_fraction = 0.2f;

/* One that touches something is swept smaller by at least this, which is past the depth of a resting contact. */
static const float sliding_clearance = 0.003f;

/* A rod has less than this fraction of its inertia about its own axis, and may roll by this angle in a substep. */
static const float rod_inertia = 0.05f, greatest_roll = 0.25f;

/* A piece is swept if a point of it moves this far, or half of its inner radius. */
static const float fast_distance = 0.04f;

/* Without LUM_BODY_CONTINUOUS only this much of a substep's way is swept, which bounds the cost. */
static const float plain_reach = 1;

typedef struct search {
    const lum_step *step;
    lum_step_body *body;
    lum_proxy_set set; /* that is being searched */
    lum_sweep sweep;
    lum_aabb_cast bounds;
    float fraction; /* these are of the first hit; ties go to the lower handle */
    uint64_t id;
    lum_vec3a normal;
    bool failed;
} search;

static bool is_filtered_by_joint(const search *self, const lum_proxy *other)
{
    const lum_proxy *own = self->body->update.proxy;
    LUM_LIST_FOR_EACH(link, &own->joints)
        if (lum_joint_partner(lum_joint_at(link), own) == other &&
            lum_step_joint_filters(self->step, lum_joint_at(link)))
            return true;
    return false;
}

/* A hit counts from when the boxes meet, so that whether the tree has ruled it out never shows. */
static bool find_hit(const search *self, const lum_proxy *other, lum_shape_hit *hit)
{
    const lum_placement *placement = lum_step_placement_of(self->step, other);
    const float entry = lum_aabb_cast_entry(&self->bounds, placement->box);
    if (entry > self->fraction || !lum_geometry_sweep(lum_proxy_geometry(other), &placement->frame, &self->sweep, hit))
        return false;
    hit->fraction = lum_max(hit->fraction, entry);
    return !is_filtered_by_joint(self, other);
}

/* Two bodies that are both continuous cannot be swept against each other's last pose. */
static void sweep_against_solid(void *data, void *item)
{
    search *self = data;
    const lum_proxy *other = item;
    const lum_step_body *body = lum_step_body_of(self->step, other);
    lum_shape_hit hit;
    if (other->is_trigger || (body && (body->is_continuous || self->set == LUM_SET_ASLEEP)) ||
        !find_hit(self, other, &hit))
        return;
    if (hit.fraction < self->fraction || (hit.fraction == self->fraction && other->entity.id < self->id)) {
        self->fraction = hit.fraction;
        self->id = other->entity.id;
        self->normal = hit.normal;
    }
}

static void sweep_against_trigger(void *data, void *item)
{
    search *self = data;
    const lum_proxy *other = item;
    lum_pair_update *update = &self->body->update;
    lum_shape_hit hit;
    if (other->is_trigger && !lum_pairs_find(&update->pairs, LUM_PAIR_TRIGGER, other->entity) &&
        find_hit(self, other, &hit) && hit.fraction <= self->fraction)
        self->failed |= lum_pairs_add_trigger(update, other->entity, hit.point, hit.normal) != LUM_OK;
}

static void search_set(search *self, lum_proxy_set set, lum_tree_visitor *visit)
{
    self->set = set;
    lum_tree_cast(set == LUM_SET_AWAKE ? &self->step->tree : &self->step->proxies->trees[set], &self->bounds,
                  self->body->update.proxy->filter, &self->fraction, visit, self);
}

/* A hull keeps half of its margin, since distances between bare cores are imprecise, and is scaled for the rest. */
static lum_convex shrunk(lum_convex piece, float depth)
{
    const float of_radius = piece.hull ? lum_min(depth, piece.radius / 2) : piece.radius > 0 ? depth : 0;
    piece.radius -= of_radius;
    if (piece.kind == LUM_CONVEX_BOX)
        piece.half -= depth - of_radius;
    for (int i = 0; piece.hull && i < 3; i++)
        piece.pose.axes[i] *= 1 - (depth - of_radius) / piece.half[i];
    return piece;
}

static bool is_in_free_flight(const lum_step_body *body)
{
    LUM_FOR_EACH_PAIR(entry, &body->update.pairs)
        if (entry->pair.kind != LUM_PAIR_TRIGGER)
            return false;
    return true;
}

/* Returns false if the piece is too slow to need a sweep. The corners of one that rolls may sink deeper, or it would
 * lose time at each. */
static bool select_piece(search *self, const lum_convex *piece)
{
    const lum_motion *motion = &self->sweep.motion;
    const float inner_radius = lum_convex_inner_radius(piece);
    const float swing = lum_length(motion->turn) * lum_piece_reach(piece);
    if (lum_length(motion->way) + swing <= lum_min(fast_distance, inner_radius / 2))
        return false;
    const float sinking = lum_min(most_sinking, sinking_fraction * inner_radius);
    const float sliding = lum_min(sliding_clearance, inner_radius / 2);
    const float rolling = lum_min(swing / 4, sinking_fraction * inner_radius);
    const float depth = is_in_free_flight(self->body) ? sinking : lum_max(sinking, lum_max(sliding, rolling));
    self->sweep.piece = shrunk(*piece, depth);
    self->sweep.allowance = sinking / 4;
    self->bounds = lum_sweep_bounds(&self->sweep);
    return true;
}

/* Friction gives a rod a great spin about its own axis, with next to no energy. Its ends then move in small circles,
 * and not as the solver has planned, so that it would drill through what it touches. */
static void limit_roll(lum_step_body *body, float seconds)
{
    const lum_vec3a inertia = lum_proxy_geometry(body->update.proxy)->inertia;
    const uint32_t locks = LUM_BODY_LOCK_TURN_X | LUM_BODY_LOCK_TURN_Y | LUM_BODY_LOCK_TURN_Z;
    const int least = lum_largest_axis(-inertia);
    if (inertia[least] > rod_inertia * lum_sum(inertia) || body->update.proxy->state.flags & locks)
        return;
    const lum_vec3a axis = body->placement.frame.axes[least];
    const float roll = lum_dot(body->solver.velocity.angular, axis), most = greatest_roll / seconds;
    body->solver.velocity.angular += axis * (lum_clamp(roll, -most, most) - roll);
}

/* It gives back the gravity of the time that it has lost, or each bounce would gain energy. */
static void stop_short(const search *self)
{
    lum_step_body *body = self->body;
    const lum_motion *motion = &self->sweep.motion;
    const float lost = 1 - self->fraction;
    const lum_quat rotation = lum_motion_rotation(motion, self->fraction);
    const lum_vec3 center = lum_vec3_from(lum_proxy_geometry(body->update.proxy)->center);
    const lum_vec3a swing = lum_vec3a_from(
        lum_vec3_subtract(lum_quat_rotate(body->pose.rotation, center), lum_quat_rotate(rotation, center)));
    const lum_vec3a position = lum_vec3a_from(body->pose.position) + (swing - motion->way * lost);
    lum_body_place(body, (lum_pose){ lum_vec3_from(position), rotation });
    const lum_vec3a gravity = lum_body_gravity(body, &self->step->plan);
    if (!is_in_free_flight(body))
        limit_roll(body, self->step->plan.seconds);
    else if (lum_dot(lum_normalize(gravity), self->normal) < -0.5f)
        body->solver.velocity.linear -= gravity * (self->step->plan.seconds * lost);
}

/* Two rotations cannot tell of more than half a turn, so for that the spin must. */
static lum_vec3a turn_of(const lum_step_body *body, float seconds)
{
    const lum_vec3a spun = body->solver.velocity.angular * seconds;
    return lum_dot(spun, spun) > 9 ? spun : lum_rotation_between(body->last_rotation, body->pose.rotation);
}

static void begin_search(search *self, const lum_step *step, lum_step_body *body)
{
    const lum_vec3a way = body->placement.frame.origin - body->last_center;
    const float length = lum_length(way);
    self->step = step;
    self->body = body;
    self->sweep.motion = (lum_motion){ body->last_center, way, turn_of(body, step->plan.seconds), body->last_rotation };
    self->sweep.limit = self->fraction = body->is_continuous || length <= plain_reach ? 1 : plain_reach / length;
    self->id = 0;
    self->failed = false;
}

void lum_body_sweep(const lum_step *step, lum_step_body *body)
{
    const lum_geometry *geometry = lum_proxy_geometry(body->update.proxy);
    const lum_proxy_set last = body->is_continuous ? LUM_SET_AWAKE : LUM_SET_KINEMATIC;
    search self;
    begin_search(&self, step, body);
    for (uint32_t i = 0; i < geometry->piece_count && !body->update.proxy->is_trigger; i++) {
        if (!select_piece(&self, &geometry->pieces[i]))
            continue;
        for (lum_proxy_set set = LUM_SET_STATIC; set <= last; set++)
            if (set != LUM_SET_TRIGGER)
                search_set(&self, set, sweep_against_solid);
    }
    if (self.id)
        stop_short(&self);
}

lum_status lum_body_sweep_triggers(const lum_step *step, lum_step_body *body)
{
    const lum_geometry *geometry = lum_proxy_geometry(body->update.proxy);
    search self;
    begin_search(&self, step, body);
    for (uint32_t i = 0; i < geometry->piece_count && !body->update.proxy->is_trigger; i++) {
        if (!select_piece(&self, &geometry->pieces[i]))
            continue;
        search_set(&self, LUM_SET_TRIGGER, sweep_against_trigger);
        search_set(&self, LUM_SET_AWAKE, sweep_against_trigger);
    }
    return self.failed ? lum_error_status() : LUM_OK;
}
