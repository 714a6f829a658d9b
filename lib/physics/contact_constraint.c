/* Turns a manifold into the solver's rows, and keeps their impulses for the next step. */
#include "physics/step.h"
#include "physics/validate.h"

/* Bodies close in until they overlap by the first, and are parted only past the second, so that a resting contact does
 * not come and go. */
static const float resting_depth = 0.0001f, slop = 0.002f;

/* Each substep corrects this fraction of an overlap, but no faster than this. */
static const float correction_rate = 0.2f, fastest_correction = 4;

/* So that a ball comes to rest. */
static const float slowest_bounce = 0.5f;

/* A point that is closer than this touches, and one within this of the deepest bears friction. */
static const float touching_distance = 0.001f;

static float friction_of(const lum_proxy *proxy)
{
    return proxy->collider.flags & LUM_COLLIDER_NO_FRICTION ? 0 : proxy->collider.friction;
}

static float least_separation(const lum_pair_entry *entry)
{
    float least = INFINITY;
    for (uint32_t i = 0; i < entry->pair.point_count; i++)
        least = lum_min(entry->separations[i], least);
    return least;
}

/* A point bounces in full if this substep would close its gap, and otherwise not at all. The bounce does its share of
 * the correction. */
static void set_targets(lum_row *row, const lum_constraint *contact, float separation, float restitution, float seconds)
{
    row->min = 0;
    row->target = -lum_max(separation + resting_depth, 0) / seconds;
    row->correction_target =
        row->target + lum_min(correction_rate * lum_max(-separation - slop, 0) / seconds, fastest_correction);
    const float closing = restitution > 0 ? -lum_row_speed(row, &contact->a->velocity, &contact->b->velocity) : 0;
    if (closing > slowest_bounce && closing * seconds > separation) {
        row->target = restitution * closing;
        row->correction_target -= row->target;
    }
}

/* A body may be struck in this very substep, and a speculative contact would then stop it dead at its neighbour. So two
 * that would bounce, and are apart, may overlap instead, and bounce in the next. */
static void defer_bounce(lum_constraint *contact)
{
    for (lum_row *row = contact->rows; row < contact->rows + contact->row_count; row++)
        if (row->target > 0)
            return;
    for (lum_row *row = contact->rows; row < contact->rows + contact->row_count; row++)
        row->target = -10 * LUM_MAX_SPEED;
}

/* Both tangents get the least mass of any direction in their plane, so that friction opposes sliding exactly. */
static void prepare_friction(lum_constraint *contact, lum_vec3a normal, lum_vec3a offset)
{
    const lum_pair_entry *entry = contact->entry;
    const lum_pair *pair = &entry->pair;
    const float bearing = least_separation(entry) + touching_distance;
    lum_vec3a center = { 0 };
    float count = 0;
    for (uint32_t i = 0; i < pair->point_count; i++) {
        const float weight = entry->separations[i] <= bearing;
        center += lum_vec3a_from(pair->points[i]) * weight;
        count += weight;
    }
    center /= count;
    for (uint32_t i = 0; i < pair->point_count; i++)
        contact->twist_arms[i] = lum_length(lum_vec3a_from(pair->points[i]) - center);

    const float *impulses = pair->impulses + LUM_MANIFOLD_POINTS;
    const lum_vec3a tangent = lum_perpendicular(normal);
    lum_row *rows = contact->rows + LUM_ROW_FRICTION;
    rows[0] = lum_row_at_points(contact, tangent, center, center + offset);
    rows[1] = lum_row_at_points(contact, lum_cross(normal, tangent), center, center + offset);
    const float a = lum_row_coupling(contact, &rows[0], &rows[0]), b = lum_row_coupling(contact, &rows[1], &rows[1]);
    const float largest =
        (a + b) / 2 + lum_length((lum_vec3a){ (a - b) / 2, lum_row_coupling(contact, &rows[0], &rows[1]) });
    for (int i = 0; i < 2; i++) {
        rows[i].mass = largest > 1e-30f ? 1 / largest : 0;
        rows[i].impulse = lum_dot(rows[i].linear, (lum_vec3a){ impulses[0], impulses[1], impulses[2] });
    }
    rows[2] = lum_row_about_axis(contact, normal);
    rows[2].impulse = impulses[3];
}

void lum_contact_prepare(lum_constraint *contact, const lum_step *step, lum_step_body *owner, lum_pair_entry *entry)
{
    const lum_proxy *own = owner->update.proxy, *other = entry->other;
    const lum_pair *pair = &entry->pair;
    contact->a = &owner->solver;
    lum_constraint_attach(contact, &contact->b, step, other);
    contact->entry = entry;
    contact->row_count = pair->point_count;
    contact->friction = sqrtf(friction_of(own) * friction_of(other));

    const float restitution = lum_max(own->collider.restitution, other->collider.restitution);
    const lum_vec3a normal = lum_vec3a_from(pair->normal);
    const lum_vec3a offset = lum_solver_center(contact->a) - lum_solver_center(contact->b);
    for (uint32_t i = 0; i < pair->point_count; i++) {
        const lum_vec3a arm = lum_vec3a_from(pair->points[i]);
        contact->rows[i] = lum_row_at_points(contact, normal, arm, arm + offset);
        contact->rows[i].impulse = lum_max(pair->impulses[i], 0);
        set_targets(&contact->rows[i], contact, entry->separations[i], restitution, step->plan.seconds);
    }
    if (restitution > 0 && lum_proxy_is_dynamic(other) && least_separation(entry) >= touching_distance)
        defer_bounce(contact);
    lum_solver_prepare_block(contact);
    if (contact->friction > 0)
        prepare_friction(contact, normal, offset);
}

/* The points count by their impulses, so that the impact is where the blow has landed. Bodies that have only closed
 * their gap keep some speed until the next substep, and what will stop that is part of the blow. */
static lum_status note_impact(const lum_constraint *contact, lum_step_body *owner)
{
    const lum_pair *pair = &contact->entry->pair;
    lum_vec3a point = { 0 };
    float impulse = 0, weights = 0;
    for (uint32_t i = 0; i < pair->point_count; i++) {
        point += lum_vec3a_from(pair->points[i]) * (pair->impulses[i] + 1e-9f);
        weights += pair->impulses[i] + 1e-9f;
        impulse += pair->impulses[i];
    }
    if (!isfinite(impulse) || (impulse == 0 && least_separation(contact->entry) >= touching_distance))
        return LUM_OK;
    point /= weights;
    const lum_vec3a center = lum_solver_center(contact->a);
    const lum_row row = lum_row_at_points(contact, lum_vec3a_from(pair->normal), point,
                                          point + (center - lum_solver_center(contact->b)));
    impulse += row.mass * lum_max(-lum_row_speed(&row, &contact->a->velocity, &contact->b->velocity), 0);
    const lum_impact impact = { pair->other, LUM_PAIR_CONTACT, lum_vec3_from(point + center), pair->normal, impulse };
    return lum_vector_append(&owner->update.impacts, &impact, sizeof impact, "contacts") ? LUM_OK : lum_error_status();
}

lum_status lum_contact_store(const lum_constraint *contact, lum_step_body *owner)
{
    lum_pair *pair = &contact->entry->pair;
    for (uint32_t i = 0; i < pair->point_count; i++)
        pair->impulses[i] = contact->rows[i].impulse;
    lum_vec3a friction = { 0 };
    if (contact->friction > 0) {
        const lum_row *rows = contact->rows + LUM_ROW_FRICTION;
        friction = rows[0].linear * rows[0].impulse + rows[1].linear * rows[1].impulse;
        friction[3] = rows[2].impulse;
    }
    memcpy(pair->impulses + LUM_MANIFOLD_POINTS, &friction, sizeof friction);
    return pair->status == LUM_PAIR_TOUCHING ? LUM_OK : note_impact(contact, owner);
}
