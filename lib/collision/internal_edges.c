/* Replaces the axes of contacts with internal edges.
 *
 * A shape that slides on one tile is a little way into it, and so meets the side of the next. But the first tile holds
 * the shape in front of its plane. If the shape is no deeper behind the next tile's matching face, or if all of that
 * tile is behind the plane, then the side cannot be reached, and the face or the plane gives a better axis. A wall or a
 * step fails both tests. This needs no adjacency, so it works across colliders and for any mix of shapes. */
#include "collision/internal_edges.h"

enum {
    MAX_PLANES = 8
};

/* A step that is lower than this is slid over. */
static const float flush_tolerance = 0.002f;
static const float same_cosine = 0.99999f, continuing_cosine = 0.5f;

typedef struct plane_set {
    const lum_contact_candidate *holders[MAX_PLANES];
    size_t count;
} plane_set;

/* It keeps the deepest for each normal, and the deepest of those. */
static void add_plane(plane_set *planes, const lum_contact_candidate *candidate)
{
    size_t rival = 0;
    bool is_known = false;
    for (size_t i = 0; i < planes->count && !is_known; i++) {
        is_known = lum_dot(planes->holders[i]->axis.normal, candidate->axis.normal) > same_cosine;
        if (is_known || planes->holders[i]->axis.separation > planes->holders[rival]->axis.separation)
            rival = i;
    }
    if (!is_known && planes->count < MAX_PLANES)
        planes->holders[planes->count++] = candidate;
    else if (candidate->axis.separation < planes->holders[rival]->axis.separation)
        planes->holders[rival] = candidate;
}

/* A shape on a ridge touches no face, and is held by its deepest contact. */
static plane_set find_planes(const lum_contact_candidate *candidates, size_t count)
{
    plane_set planes = { .count = 0 };
    const lum_contact_candidate *deepest = NULL;
    for (const lum_contact_candidate *each = candidates; each < candidates + count; each++) {
        if (each->is_movable)
            continue;
        if (each->axis.is_face)
            add_plane(&planes, each);
        if (!deepest || each->axis.separation < deepest->axis.separation)
            deepest = each;
    }
    if (!planes.count && deepest)
        planes.holders[planes.count++] = deepest;
    return planes;
}

static bool try_axis(const lum_convex *shape, lum_contact_candidate *candidate, lum_vec3a normal, float least)
{
    if (lum_dot(normal, candidate->axis.normal) > same_cosine)
        return true;
    const float separation = lum_convex_separation(shape, &candidate->piece, normal);
    if (separation < least)
        return false;
    candidate->axis = (lum_contact_axis){ normal, .separation = separation };
    return candidate->is_internal = true;
}

static void correct(const lum_convex *shape, lum_contact_candidate *candidate, const lum_contact_axis *plane)
{
    const float least = lum_min(plane->separation, 0) - flush_tolerance;
    if (lum_convex_has_faces(&candidate->piece)) {
        const lum_vec3a face = lum_convex_face_normal(&candidate->piece, plane->normal);
        if (lum_dot(face, plane->normal) > continuing_cosine && try_axis(shape, candidate, face, least))
            return;
    }
    try_axis(shape, candidate, plane->normal, least);
}

void lum_internal_edges_correct(const lum_convex *shape, lum_contact_candidate *candidates, size_t count)
{
    if (count < 2)
        return;
    const plane_set planes = find_planes(candidates, count);
    for (lum_contact_candidate *each = candidates; each < candidates + count; each++)
        for (size_t i = 0; i < planes.count && !each->is_movable && !each->is_internal; i++)
            if (planes.holders[i] != each && !planes.holders[i]->is_internal)
                correct(shape, each, &planes.holders[i]->axis);
}
