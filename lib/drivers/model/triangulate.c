/* Triangulates by ear clipping, in the plane that the polygon lies closest to.
 *
 * Clipping an ear changes only whether its two neighbours are ears, so the cost is quadratic in the corners. A convex
 * polygon is a fan. One that crosses itself still gets its full count of triangles. */
#include "drivers/model/triangulate.h"

#include "drivers/model/geometry.h"

typedef struct corner {
    lum_vec2 at;
    uint16_t previous, next;
    bool is_ear;
} corner;

static uint32_t *put_triangle(uint32_t *out, uint32_t a, uint32_t b, uint32_t c)
{
    out[0] = a;
    out[1] = b;
    out[2] = c;
    return out + 3;
}

static void put_fan(uint32_t *out, uint32_t first, uint32_t count)
{
    for (uint32_t i = 1; i + 1 < count; i++)
        out = put_triangle(out, first, (first + i) % count, (first + i + 1) % count);
}

/* The corner whose angles to the diagonal add up to more than half a turn, or else the first. */
static uint32_t concave_corner_of_quad(const lum_vec3 *points)
{
    for (uint32_t i = 0; i < 4; i++) {
        lum_vec3 toward[4];
        for (uint32_t step = 1; step < 4; step++)
            toward[step] = lum_vec3_normalize(lum_vec3_subtract(points[(i + step) % 4], points[i]));
        if (lum_vec3_dot(lum_vec3_add(toward[1], toward[3]), toward[2]) < 0)
            return i;
    }
    return 0;
}

/* Drops the axis along which the normal is longest, so that the polygon runs anticlockwise. */
static void flatten(const lum_vec3 *points, uint32_t count, corner *ring)
{
    lum_vec3 n = { 0, 0, 0 };
    for (uint32_t i = 1; i + 1 < count; i++)
        n = lum_vec3_add(n, lum_triangle_normal(points[0], points[i], points[i + 1]));
    const bool drops_x = fabsf(n.x) > lum_max(fabsf(n.y), fabsf(n.z)), drops_y = !drops_x && fabsf(n.y) > fabsf(n.z);
    const float side = drops_x ? n.x : drops_y ? n.y : n.z;
    for (uint32_t i = 0; i < count; i++) {
        const lum_vec3 p = points[i];
        const lum_vec2 at = drops_x   ? (lum_vec2){ p.y, p.z }
                            : drops_y ? (lum_vec2){ p.z, p.x }
                                      : (lum_vec2){ p.x, p.y };
        ring[i] = (corner){ .at = { side < 0 ? -at.x : at.x, at.y },
                            .previous = (uint16_t)((i + count - 1) % count),
                            .next = (uint16_t)((i + 1) % count) };
    }
}

/* Positive for a turn to the left. */
static double turn(lum_vec2 a, lum_vec2 b, lum_vec2 c)
{
    return ((double)b.x - a.x) * ((double)c.y - a.y) - ((double)b.y - a.y) * ((double)c.x - a.x);
}

static bool is_convex(const corner *ring, uint32_t i)
{
    return turn(ring[ring[i].previous].at, ring[i].at, ring[ring[i].next].at) > 0;
}

static bool coincide(lum_vec2 a, lum_vec2 b)
{
    return a.x == b.x && a.y == b.y;
}

/* A corner that coincides with one of the ear's does not spoil it: a polygon with a hole has such pairs. */
static bool is_ear(const corner *ring, uint32_t i)
{
    const lum_vec2 a = ring[ring[i].previous].at, b = ring[i].at, c = ring[ring[i].next].at;
    if (!is_convex(ring, i))
        return false;
    for (uint32_t k = ring[ring[i].next].next; k != ring[i].previous; k = ring[k].next) {
        const lum_vec2 p = ring[k].at;
        if (turn(c, a, p) >= 0 && turn(a, b, p) >= 0 && turn(b, c, p) >= 0 && !coincide(p, a) && !coincide(p, b) &&
            !coincide(p, c))
            return false;
    }
    return true;
}

static void clip_ears(corner *ring, uint32_t count, uint32_t *out)
{
    for (uint32_t i = 0; i < count; i++)
        ring[i].is_ear = is_ear(ring, i);
    for (uint32_t at = 0; count >= 3; count--) {
        for (uint32_t tried = 0; tried < count && !ring[at].is_ear; tried++)
            at = ring[at].next;
        const uint16_t previous = ring[at].previous, next = ring[at].next;
        out = put_triangle(out, previous, at, next);
        ring[previous].next = next;
        ring[next].previous = previous;
        ring[previous].is_ear = count > 3 && is_ear(ring, previous);
        ring[next].is_ear = count > 3 && is_ear(ring, next);
        at = next;
    }
}

static void triangulate_polygon(const lum_vec3 *points, uint32_t count, uint32_t *triangles)
{
    corner ring[LUM_MAX_FACE_CORNERS];
    uint32_t convex = 0;
    flatten(points, count, ring);
    while (convex < count && is_convex(ring, convex))
        convex++;
    if (convex == count)
        put_fan(triangles, 0, count);
    else
        clip_ears(ring, count, triangles);
}

void lum_triangulate(const lum_vec3 *points, uint32_t count, uint32_t *triangles)
{
    if (count <= 4)
        put_fan(triangles, count == 4 ? concave_corner_of_quad(points) : 0, count);
    else
        triangulate_polygon(points, count, triangles);
}
