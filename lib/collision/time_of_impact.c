/* Finds a time of impact by separating planes. The closest points give a plane that the obstacle is behind, so the
 * piece can safely go on until its lowest point reaches that plane, where it measures again. A turning piece may dip
 * below a plane and rise again, so the motion is searched in slices.
 *
 * All of it is worked out relative to where the motion starts, since floats are finest near zero. */
#include "collision/time_of_impact.h"

enum {
    MAX_PLANES = 24,
    MAX_SLICES = 16,
    MAX_ROOT_ROUNDS = 32,
};

static const float slice_angle = 0.5f, least_height = 1e-4f;

typedef struct search {
    lum_sweep sweep;
    float slice; /* as a fraction of the motion */
    lum_shape_hit first;
    bool has_hit;
} search;

typedef struct plane {
    lum_vec3a normal;
    float offset;
} plane;

static lum_convex piece_at(const lum_motion *motion, const lum_convex *piece, float fraction)
{
    const lum_mat34 frame = lum_mat34_make(motion->way * fraction, lum_motion_rotation(motion, fraction));
    return lum_convex_transform(piece, &frame);
}

static float lowest_along(const lum_convex *placed, lum_vec3a normal)
{
    return lum_dot(lum_convex_support(placed, -normal), normal) - placed->radius;
}

static float height_at(const search *self, const lum_convex *piece, plane floor, float fraction)
{
    const lum_convex placed = piece_at(&self->sweep.motion, piece, fraction);
    return lowest_along(&placed, floor.normal) - floor.offset;
}

/* False position, which is exact without a turn, alternates with bisection, which always converges. */
static float find_root(const search *self, const lum_convex *piece, plane floor, float early, float late,
                       float tolerance)
{
    float above = height_at(self, piece, floor, early), below = height_at(self, piece, floor, late);
    for (int round = 0; round < MAX_ROOT_ROUNDS && above > tolerance; round++) {
        const float middle = early + (late - early) * (round % 2 ? 0.5f : above / (above - below));
        const float height = height_at(self, piece, floor, middle);
        *(height > -tolerance ? &early : &late) = middle;
        *(height > -tolerance ? &above : &below) = height;
    }
    return early;
}

/* When the piece reaches a plane that it is above at `early`; or infinity, if that is after the first hit. */
static float find_crossing(const search *self, const lum_convex *piece, plane floor, float early, float tolerance)
{
    while (early < self->first.fraction) {
        const float late = lum_min(early + self->slice, self->first.fraction);
        if (height_at(self, piece, floor, late) < -tolerance)
            return find_root(self, piece, floor, early, late, tolerance);
        early = late;
    }
    return INFINITY;
}

/* The allowance shrinks as the piece's centre nears the surface, so that no series of sweeps creeps through. Returns
 * whether the piece was allowed to overlap the obstacle. */
static bool advance(search *self, const lum_convex *piece, const lum_convex *obstacle)
{
    lum_convex placed = piece_at(&self->sweep.motion, piece, 0);
    lum_proximity closest;
    if (!lum_convex_distance(&placed, obstacle, &closest))
        return true;
    const float height = lum_dot(placed.pose.origin - closest.point, closest.normal);
    if (height < least_height)
        return true;
    const float allowance = lum_min(self->sweep.allowance, height / 4), gap = lum_min(closest.distance - allowance, 0);
    float fraction = 0;
    for (int round = 0; round < MAX_PLANES && closest.distance > gap + allowance / 4; round++) {
        const plane floor = { closest.normal, lowest_along(&placed, closest.normal) - (closest.distance - gap) };
        fraction = find_crossing(self, piece, floor, fraction, allowance / 8);
        if (fraction > 1)
            return gap < 0;
        placed = piece_at(&self->sweep.motion, piece, fraction);
        lum_proximity next;
        if (!lum_convex_distance(&placed, obstacle, &next))
            break;
        closest = next;
    }
    self->first = (lum_shape_hit){ closest.point, closest.normal, fraction };
    self->has_hit = true;
    return gap < 0;
}

/* This spares most of a floor's triangles the measuring. */
static bool stays_clear_of_plane(const search *self, const lum_convex *triangle)
{
    const lum_convex *piece = &self->sweep.piece;
    const lum_vec3a normal = lum_convex_face_normal(triangle, -triangle->corners[0]);
    const plane floor = { normal, lum_dot(normal, triangle->corners[0]) };
    return height_at(self, piece, floor, 0) > 0 && find_crossing(self, piece, floor, 0, least_height) > 1;
}

/* If one end of a thin piece is deep in the obstacle, all of it could get that deep, and so be through. A ball at its
 * centre prevents that. */
static void sweep_at_piece(void *data, const lum_convex *obstacle)
{
    search *self = data;
    const lum_convex *piece = &self->sweep.piece;
    if (obstacle->kind == LUM_CONVEX_TRIANGLE && stays_clear_of_plane(self, obstacle))
        return;
    if (advance(self, piece, obstacle) && piece->kind != LUM_CONVEX_SPHERE)
        advance(self,
                &(lum_convex){ .pose = lum_mat34_make(piece->pose.origin, LUM_QUAT_IDENTITY),
                               .radius = lum_convex_inner_radius(piece) / 2 },
                obstacle);
}

lum_aabb_cast lum_sweep_bounds(const lum_sweep *sweep)
{
    const lum_motion *motion = &sweep->motion;
    const lum_convex halfway =
        piece_at(&(lum_motion){ .turn = motion->turn, .rotation = motion->rotation }, &sweep->piece, 0.5f);
    const float reach = lum_piece_reach(&sweep->piece);
    const lum_aabb grown = lum_aabb_grow(lum_convex_bounds(&halfway), reach * lum_length(motion->turn) / 2);
    const lum_vec3a most = lum_floats_all(reach + halfway.radius);
    const lum_aabb box = { lum_floats_max(grown.min, -most), lum_floats_min(grown.max, most) };
    return lum_aabb_cast_make(motion->from + lum_aabb_center(box), motion->way, lum_aabb_half(box));
}

bool lum_geometry_sweep(const lum_geometry *geometry, const lum_mat34 *pose, const lum_sweep *sweep, lum_shape_hit *hit)
{
    const float angle = lum_piece_reach(&sweep->piece) > 0 ? lum_length(sweep->motion.turn) : 0;
    search self = {
        *sweep, 1 / lum_clamp(ceilf(angle / slice_angle), 1, MAX_SLICES), { .fraction = sweep->limit }, false
    };
    lum_mat34 relative = *pose;
    relative.origin -= sweep->motion.from;
    self.sweep.motion.from = (lum_vec3a){ 0 };
    const lum_aabb_cast bounds = lum_sweep_bounds(&self.sweep);
    lum_geometry_visit(geometry, &relative, &bounds, &self.first.fraction, sweep_at_piece, &self);
    *hit = self.first;
    hit->point += sweep->motion.from;
    return self.has_hit;
}
