/* Affine transforms of the X-Y plane. They have doubles, since a view may be far from the origin of a large map. */
#pragma once

#include "render/shader_data.h"
#include "tile/tile_grid.h"

#include <math.h>

/* A point's X becomes xx * X + xy * Y + x. */
typedef struct lum_plane_transform {
    double xx, xy, x;
    double yx, yy, y;
} lum_plane_transform;

/* What the first two rows of a matrix do where Z is 0. */
static inline lum_plane_transform lum_plane_of_rows(const lum_vec4 *rows)
{
    return (lum_plane_transform){ rows[0].x, rows[0].y, rows[0].w, rows[1].x, rows[1].y, rows[1].w };
}

/* The reverse, for a transform to clip space. */
static inline lum_projection lum_plane_projection(lum_plane_transform m)
{
    return (lum_projection){ { { (float)m.xx, (float)m.xy, 0, (float)m.x },
                               { (float)m.yx, (float)m.yy, 0, (float)m.y },
                               { 0, 0, 0, 0.5f },
                               { 0, 0, 0, 1 } } };
}

/* Applies `inner` and then `outer`. */
static inline lum_plane_transform lum_plane_combine(lum_plane_transform outer, lum_plane_transform inner)
{
    return (lum_plane_transform){
        outer.xx * inner.xx + outer.xy * inner.yx,         outer.xx * inner.xy + outer.xy * inner.yy,
        outer.xx * inner.x + outer.xy * inner.y + outer.x, outer.yx * inner.xx + outer.yy * inner.yx,
        outer.yx * inner.xy + outer.yy * inner.yy,         outer.yx * inner.x + outer.yy * inner.y + outer.y
    };
}

static inline double lum_plane_determinant(lum_plane_transform m)
{
    return m.xx * m.yy - m.xy * m.yx;
}

static inline bool lum_plane_has_inverse(lum_plane_transform m)
{
    return isnormal(lum_plane_determinant(m)) && isfinite(m.x) && isfinite(m.y);
}

static inline lum_plane_transform lum_plane_invert(lum_plane_transform m)
{
    const double k = 1 / lum_plane_determinant(m);
    return (lum_plane_transform){ m.yy * k,  -m.xy * k, (m.xy * m.y - m.yy * m.x) * k,
                                  -m.yx * k, m.xx * k,  (m.yx * m.x - m.xx * m.y) * k };
}

/* From a column and a row to a point of the map, so that (0.5, 0.5) is the centre of the first cell. It evens out a
 * stagger. */
static inline lum_plane_transform lum_tile_lattice_transform(const lum_tile_map *map)
{
    const lum_vec2 first = lum_tile_map_center(map, (lum_cell){ 0, 0 });
    const lum_vec2 diagonal = lum_tile_map_center(map, (lum_cell){ 1, 1 });
    const int32_t far = 1 << 16; /* which is even, and leaves little to rounding */
    const lum_vec2 column = lum_tile_map_center(map, (lum_cell){ far, 0 });
    const lum_vec2 row = lum_tile_map_center(map, (lum_cell){ 0, far });
    lum_plane_transform m = { ((double)column.x - first.x) / far, ((double)row.x - first.x) / far, 0,
                              ((double)column.y - first.y) / far, ((double)row.y - first.y) / far, 0 };
    m.x = ((double)first.x + diagonal.x) / 2 - m.xx - m.xy;
    m.y = ((double)first.y + diagonal.y) / 2 - m.yx - m.yy;
    return m;
}
