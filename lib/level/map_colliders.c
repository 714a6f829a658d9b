/* Fits a collider to an object of a Tiled map.
 *
 * A polygon may be concave, so it becomes a compound of boxes. One that stops things has a box along each edge, which
 * keeps its slopes smooth. A trigger must have an inside, so it is filled with strips instead. */
#include "base/memory.h"
#include "level/spawn.h"

#include <stdlib.h>

enum {
    STRIPS = 32
};

static const char what[] = "a collider";
static const float edge_thickness = 1; /* in pixels */

static lum_shape box_along(lum_vec2 from, lum_vec2 to, float depth)
{
    const float sign = to.x < from.x ? -1 : 1, x = sign * (to.x - from.x), y = sign * (to.y - from.y);
    const float length = sqrtf(x * x + y * y);
    lum_shape box = lum_shape_box(lum_max(length, edge_thickness), edge_thickness, depth);
    box.position = lum_vec3_make((from.x + to.x) / 2, (from.y + to.y) / 2, 0);
    box.rotation = length > 0 ? lum_quat_normalize((lum_quat){ 0, 0, y, length + x }) : LUM_QUAT_IDENTITY;
    return box;
}

static bool add_edges(lum_vector *parts, const lum_map_outline *outline, float depth)
{
    const uint32_t count = outline->point_count - (outline->component.shape == LUM_MAP_POLYLINE);
    for (uint32_t i = 0; i < count; i++) {
        const lum_shape edge = box_along(outline->points[i], outline->points[(i + 1) % outline->point_count], depth);
        if (!lum_vector_append(parts, &edge, sizeof edge, what))
            return false;
    }
    return true;
}

static int ascending(const void *first, const void *second)
{
    const float *a = first, *b = second;
    return (*a > *b) - (*a < *b);
}

/* Adds what is inside the polygon at the height `y`. `crossings` has room for a number from each edge. */
static bool add_strip(lum_vector *parts, const lum_map_outline *outline, float y, float depth, float *crossings)
{
    size_t count = 0;
    for (uint32_t i = 0; i < outline->point_count; i++) {
        const lum_vec2 a = outline->points[i], b = outline->points[(i + 1) % outline->point_count];
        if ((a.y > y) != (b.y > y))
            crossings[count++] = a.x + (y - a.y) / (b.y - a.y) * (b.x - a.x) + 0; /* never -0, which would tie with 0 */
    }
    qsort(crossings, count, sizeof *crossings, ascending);
    for (size_t i = 0; i + 1 < count; i += 2) {
        lum_shape box = box_along((lum_vec2){ crossings[i], y }, (lum_vec2){ crossings[i + 1], y }, depth);
        box.size.y = outline->component.size.y / STRIPS;
        if (!lum_vector_append(parts, &box, sizeof box, what))
            return false;
    }
    return true;
}

static bool add_strips(lum_vector *parts, const lum_map_outline *outline, float depth)
{
    const lum_map_object *object = &outline->component;
    float *crossings = lum_allocate(outline->point_count, sizeof *crossings, what);
    bool is_added = crossings;
    for (int i = 0; is_added && i < STRIPS; i++)
        is_added = add_strip(parts, outline, object->center.y + (((float)i + 0.5f) / STRIPS - 0.5f) * object->size.y,
                             depth, crossings);
    free(crossings);
    return is_added;
}

static bool make_compound(lum_spawn *spawn, const lum_map_outline *outline, float depth, lum_collider *collider)
{
    const bool is_filled = outline->component.shape == LUM_MAP_POLYGON && collider->flags & LUM_COLLIDER_TRIGGER &&
                           outline->component.size.y > edge_thickness;
    lum_vector *parts = &spawn->boxes;
    parts->length = 0;
    collider->shape.position = lum_vec3_make(0, 0, 0);
    return (is_filled ? add_strips : add_edges)(parts, outline, depth) &&
           lum_draft_add_buffer(&spawn->draft, &collider->shape.parts, lum_world_type(spawn->world, LUM_SHAPES),
                                parts->bytes, LUM_ITEM_COUNT(parts, lum_shape));
}

/* It is as deep as it is long, so that nothing is pushed out of it along Z. */
lum_status lum_spawn_fit_to_object(lum_spawn *spawn, const lum_map_outline *outline, lum_collider *collider)
{
    lum_shape *shape = &collider->shape;
    const lum_vec2 size = { lum_max(fabsf(outline->component.size.x), edge_thickness),
                            lum_max(fabsf(outline->component.size.y), edge_thickness) };
    const float longer = lum_max(size.x, size.y);
    if (shape->kind == LUM_SHAPE_COMPOUND && outline->point_count > 1)
        return make_compound(spawn, outline, longer, collider) ? LUM_OK : lum_error_status();
    if (shape->kind == LUM_SHAPE_BOX) {
        shape->size.x = shape->size.x != 0 ? shape->size.x : size.x;
        shape->size.y = shape->size.y != 0 ? shape->size.y : size.y;
        shape->size.z = shape->size.z != 0 ? shape->size.z : lum_max(shape->size.x, shape->size.y);
    }
    if (shape->kind == LUM_SHAPE_CAPSULE && shape->height == 0) {
        shape->height = longer;
        if (size.x > size.y)
            shape->rotation = lum_quat_normalize((lum_quat){ 0, 0, 1, 1 });
    }
    if ((shape->kind == LUM_SHAPE_SPHERE || shape->kind == LUM_SHAPE_CAPSULE) && shape->radius == 0)
        shape->radius = (shape->kind == LUM_SHAPE_SPHERE ? longer : lum_min(size.x, size.y)) / 2;
    return LUM_OK;
}
