/* Continuous collision detection: sweeps a fast body along the way that it has just come, and stops it just inside the
 * first thing that it meets, with its velocity, so that the next substep finds the contact.
 *
 * Each piece is swept a little smaller than it is, so that what it slides on is no hit, and with its final rotation. A
 * piece that turns fast may then begin inside what it should meet, so a ball at its core is swept too. */
#include "collision/shape_cast.h"
#include "physics/step.h"

/* How far a body sinks in: this much, or this fraction of its inner radius. */
static const float sinking = 0.01f, sinking_fraction = 0.2f;

/* A piece is swept if it moves this far, or half of its inner radius. */
static const float fast_distance = 0.04f;

/* Without LUM_BODY_CONTINUOUS only this much of a substep's way is swept, which bounds the cost. */
static const float plain_reach = 1;

typedef struct sweep {
    const lum_step *step;
    const lum_step_body *body;
    lum_proxy_set set; /* that is being searched */
    lum_shape_cast cast;
    lum_aabb_cast bounds;
    float fraction; /* these are of the first hit; ties go to the lower handle */
    uint64_t id;
    lum_vec3a normal;
} sweep;

static bool is_filtered_by_joint(const sweep *self, const lum_proxy *other)
{
    const lum_proxy *own = self->body->update.proxy;
    LUM_LIST_FOR_EACH(link, &own->joints)
        if (lum_joint_partner(lum_joint_at(link), own) == other &&
            lum_step_joint_filters(self->step, lum_joint_at(link)))
            return true;
    return false;
}

/* Two bodies that are both continuous cannot be swept against each other's last pose. A hit counts from when the boxes
 * meet, so that whether the tree has ruled it out never shows. */
static void sweep_against(void *data, void *item)
{
    sweep *self = data;
    const lum_proxy *own = self->body->update.proxy, *other = item;
    const lum_step_body *body = lum_step_body_of(self->step, other);
    if (other->is_trigger || !lum_proxy_passes_filter(other, own->layers, own->mask) ||
        (body && (body->is_continuous || self->set == LUM_SET_ASLEEP)))
        return;
    const lum_placement *placement = body ? &body->placement : &other->placement;
    const float entry = lum_aabb_cast_entry(&self->bounds, placement->box);
    lum_shape_hit hit;
    if (entry > self->fraction || !lum_geometry_cast(lum_proxy_geometry(other), &placement->frame, &self->cast, &hit))
        return;
    const float fraction = lum_max(hit.fraction, entry);
    if ((fraction < self->fraction || (fraction == self->fraction && other->entity.id < self->id)) &&
        !is_filtered_by_joint(self, other)) {
        self->fraction = fraction;
        self->id = other->entity.id;
        self->normal = hit.normal;
    }
}

static void sweep_probe(sweep *self, lum_convex probe)
{
    self->cast.probe = probe;
    self->bounds = lum_shape_cast_bounds(&self->cast);
    for (self->set = LUM_SET_STATIC; self->set < LUM_SET_COUNT; self->set++)
        if (self->set != LUM_SET_TRIGGER && (self->set < LUM_SET_ASLEEP || self->body->is_continuous))
            lum_tree_cast(self->set == LUM_SET_AWAKE ? &self->step->tree : &self->step->proxies->trees[self->set],
                          &self->bounds, &self->fraction, sweep_against, self);
}

static lum_convex shrunk(lum_convex piece, float inner_radius)
{
    const float margin = lum_min(sinking, sinking_fraction * inner_radius);
    if (piece.kind == LUM_CONVEX_BOX)
        piece.half -= margin;
    else if (piece.kind != LUM_CONVEX_HULL)
        piece.radius -= margin;
    for (int i = 0; piece.hull && i < 3; i++)
        piece.pose.axes[i] *= 1 - margin / piece.hull->inner_radius;
    return piece;
}

static bool is_in_free_flight(const lum_step_body *body)
{
    LUM_FOR_EACH_PAIR(entry, &body->update.pairs)
        if (entry->pair.kind != LUM_PAIR_TRIGGER)
            return false;
    return true;
}

/* It gives back the gravity of the time that it has lost, or each bounce would gain energy. */
static void stop_short(const sweep *self, lum_step_body *body, lum_vec3a lost_way, float lost_seconds)
{
    lum_body_place(body,
                   (lum_pose){ lum_vec3_from(lum_vec3a_from(body->pose.position) - lost_way), body->pose.rotation });
    const lum_vec3a gravity = lum_body_gravity(body, &self->step->plan);
    if (lum_dot(lum_normalize(gravity), self->normal) < -0.5f && is_in_free_flight(body))
        body->solver.velocity.linear -= gravity * lost_seconds;
}

void lum_body_sweep(const lum_step *step, lum_step_body *body)
{
    const lum_geometry *geometry = lum_proxy_geometry(body->update.proxy);
    const lum_vec3a way = body->placement.frame.origin - body->last_center;
    const float length = lum_length(way);
    const float swept = body->is_continuous || length <= plain_reach ? 1 : plain_reach / length;
    sweep self = { step, body, .cast = { .way = way * swept, .skips_touching = true }, .fraction = 1 };
    lum_mat34 start = body->placement.frame;
    start.origin = body->last_center;
    for (uint32_t i = 0; i < geometry->piece_count && !body->update.proxy->is_trigger; i++) {
        const float inner_radius = lum_convex_inner_radius(&geometry->pieces[i]);
        if (length <= lum_min(fast_distance, inner_radius / 2))
            continue;
        const lum_convex piece = lum_convex_transform(&geometry->pieces[i], &start);
        sweep_probe(&self, shrunk(piece, inner_radius));
        if (piece.kind != LUM_CONVEX_SPHERE && length > inner_radius / 2)
            sweep_probe(&self, (lum_convex){ .pose = piece.pose, .radius = inner_radius / 2 });
    }
    const float lost = 1 - self.fraction * swept;
    if (self.id)
        stop_short(&self, body, way * lost, step->plan.seconds * lost);
}
