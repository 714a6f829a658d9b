/* Merges the solid cells along a cast.
 *
 * In axial coordinates every cell but a hexagon is a unit square. The cast is cut into stretches of a few cells, and
 * the cells around each are covered greedily with maximal rectangles, which become boxes or prisms. No two hexagons
 * make a convex shape, or have a flat surface between them, so each of those is a piece. */
#include "collision/solid_grid.h"

enum {
    BLOCK = 64,  /* cells each way that are merged at once, a row to a word */
    STRETCH = 6, /* the least length in cells of the part of a cast that is searched at once */
};

/* From `first` up to `end` on each axis. */
typedef struct axial_range {
    lum_axial first, end;
} axial_range;

typedef struct search {
    const lum_solid_grid *grid;
    lum_mat34 frame;
    double from[3], way[3], half[3]; /* of the cast: in U, in V, and along the frame's Z */
    float near, far;                 /* the Z between which pieces are cut */
    lum_piece_visitor *visit;
    void *data;
} search;

static lum_vec3a vector_of(const double vector[2], double factor)
{
    return (lum_vec3a){ (float)(vector[0] * factor), (float)(vector[1] * factor), 0 };
}

static bool is_parallel(lum_vec3a a, lum_vec3a b)
{
    return fabsf(lum_cross(a, b)[2]) <= 1e-5f * lum_length(a) * lum_length(b);
}

/* A hex_side of zero makes a diamond, and one of a whole cell a rectangle. */
static void find_hexagon(lum_solid_grid *grid)
{
    lum_vec2 corners[LUM_TILE_MAX_CORNERS];
    lum_tile_outline(&grid->map, (lum_cell){ 0, 0 }, corners);
    lum_vec3a *edges = grid->half_edges;
    for (int i = 0, count = 0; i < 3; i++) {
        const lum_vec3a edge =
            (lum_vec3a){ corners[i + 1].x - corners[i].x, corners[i + 1].y - corners[i].y } * grid->scale / 2;
        if (count && is_parallel(edges[count - 1], edge))
            edges[count - 1] += edge;
        else if (count == 2 && is_parallel(edges[0], edge))
            edges[0] -= edge;
        else
            edges[count++] = edge;
    }
}

/* The stagger puts the extremes up to a cell beyond those of the corners. */
static void find_axial_bounds(lum_solid_grid *grid)
{
    const lum_tile_map *map = &grid->map;
    for (int i = 1; i < 4; i++) {
        const lum_axial corner =
            lum_axial_of(map, (lum_cell){ i & 1 ? (int32_t)map->width : 0, i & 2 ? (int32_t)map->height : 0 });
        grid->low = (lum_axial){ LUM_MIN(grid->low.u, corner.u - 1), LUM_MIN(grid->low.v, corner.v - 1) };
        grid->high = (lum_axial){ LUM_MAX(grid->high.u, corner.u + 1), LUM_MAX(grid->high.v, corner.v + 1) };
    }
}

void lum_solid_grid_finish(lum_solid_grid *grid)
{
    const lum_vec2 size = lum_tile_cell_size(&grid->map);
    grid->least_side = lum_min(size.x * fabsf(grid->scale[0]), size.y * fabsf(grid->scale[1]));
    grid->basis = lum_axial_basis_of(&grid->map);
    for (int i = 0; i < 2; i++) {
        grid->basis.origin[i] *= grid->scale[i];
        grid->basis.u[i] *= grid->scale[i];
        grid->basis.v[i] *= grid->scale[i];
    }
    if (grid->map.orientation == LUM_TILES_HEXAGONAL) {
        find_hexagon(grid);
    } else {
        grid->half_edges[0] = vector_of(grid->basis.u, 0.5);
        grid->half_edges[1] = vector_of(grid->basis.v, 0.5);
    }
    find_axial_bounds(grid);
}

static lum_aabb bounds_of_box(const lum_solid_grid *grid, const lum_mat34 *frame, lum_tile_box box)
{
    const lum_vec3a min = (lum_vec3a){ box.min.x, box.min.y } * grid->scale,
                    max = (lum_vec3a){ box.max.x, box.max.y } * grid->scale;
    const lum_vec3a half = lum_floats_abs(max - min) / 2 + (lum_vec3a){ 0, 0, grid->half_depth };
    return lum_aabb_around(lum_mat34_point(frame, (min + max) / 2), lum_mat34_extent(frame, half));
}

/* The first cell of a map with one shifted row or column is partly outside its extent. */
lum_aabb lum_solid_grid_bounds(const lum_solid_grid *grid)
{
    const lum_vec2 extent = lum_tile_map_extent(&grid->map);
    const lum_cell last = { (int32_t)grid->map.width - 1, (int32_t)grid->map.height - 1 };
    return lum_aabb_union(bounds_of_box(grid, &grid->frame, (lum_tile_box){ { 0, -extent.y }, { extent.x, 0 } }),
                          bounds_of_box(grid, &grid->frame, lum_tile_cell_box(&grid->map, last)));
}

lum_aabb lum_solid_grid_cell_bounds(const lum_solid_grid *grid, const lum_mat34 *pose, lum_cell cell)
{
    const lum_mat34 frame = lum_mat34_combine(pose, &grid->frame);
    return bounds_of_box(grid, &frame, lum_tile_cell_box(&grid->map, cell));
}

static bool is_solid(const lum_solid_grid *grid, lum_cell cell)
{
    return lum_tile_map_contains(&grid->map, cell) && lum_bitset_has(grid->cells, lum_tile_index(&grid->map, cell));
}

bool lum_solid_grid_contains(const lum_solid_grid *grid, const lum_mat34 *pose, lum_vec3a point)
{
    const lum_mat34 frame = lum_mat34_combine(pose, &grid->frame);
    const lum_vec3a local = lum_mat34_unrotate(&frame, point - frame.origin);
    return fabsf(local[2]) < grid->half_depth &&
           is_solid(grid, lum_tile_map_cell_at(&grid->map,
                                               (lum_vec2){ local[0] / grid->scale[0], local[1] / grid->scale[1] }));
}

/* In doubles, since the map's origin may be far from the query's. */
static lum_vec3a center_of(const search *self, axial_range cells)
{
    const lum_axial_basis *basis = &self->grid->basis;
    const double u = (cells.first.u + cells.end.u - 1) / 2.0, v = (cells.first.v + cells.end.v - 1) / 2.0;
    const double x = basis->origin[0] + basis->u[0] * u + basis->v[0] * v,
                 y = basis->origin[1] + basis->u[1] * u + basis->v[1] * v, z = (self->near + self->far) / 2;
    const lum_vec3a *axes = self->frame.axes;
    lum_vec3a center = { 0 };
    for (int i = 0; i < 3; i++)
        center[i] = (float)(self->frame.origin[i] + axes[0][i] * x + axes[1][i] * y + axes[2][i] * z);
    return center;
}

static void visit_piece(const search *self, axial_range cells)
{
    const lum_vec3a *edges = self->grid->half_edges, depth = { 0, 0, (self->far - self->near) / 2 };
    const lum_vec3a u = edges[0] * (float)(cells.end.u - cells.first.u),
                    v = edges[1] * (float)(cells.end.v - cells.first.v);
    lum_convex piece = { .pose = self->frame, .half = lum_floats_abs(u + v) + depth, .kind = LUM_CONVEX_BOX };
    if (self->grid->map.orientation != LUM_TILES_ORTHOGONAL)
        piece = (lum_convex){ .half_edges = { lum_mat34_vector(&self->frame, u), lum_mat34_vector(&self->frame, v),
                                              lum_mat34_vector(&self->frame, edges[2]) },
                              .half_axis = lum_mat34_vector(&self->frame, depth),
                              .kind = LUM_CONVEX_PRISM };
    piece.pose.origin = center_of(self, cells);
    self->visit(self->data, &piece);
}

static uint64_t low_bits(int32_t count)
{
    return count < 64 ? (UINT64_C(1) << count) - 1 : UINT64_MAX;
}

/* A bit for each cell from `first` on, up to `end` along U. */
static uint64_t read_row(const lum_solid_grid *grid, lum_axial first, int32_t end)
{
    const lum_tile_map *map = &grid->map;
    uint64_t bits = 0;
    if (lum_tile_map_is_staggered(map)) {
        for (lum_axial at = { end, first.v }; at.u-- > first.u;)
            bits = 2 * bits + is_solid(grid, lum_cell_of(map, at));
        return bits;
    }
    const lum_cell start = { LUM_MAX(first.u, 0), first.v };
    const int32_t count = LUM_MIN(end, (int32_t)map->width) - start.x;
    if (count <= 0 || !lum_tile_map_contains(map, start))
        return 0;
    const size_t index = lum_tile_index(map, start), shift = index % 64;
    const uint64_t *words = lum_bitset_words(grid->cells) + index / 64;
    bits = words[0] >> shift | (shift + (size_t)count > 64 ? words[1] << (64 - shift) : 0);
    return (bits & low_bits(count)) << (start.x - first.u);
}

/* The widest run of `rows` through a cell, and then as many rows as have all of it. */
static axial_range grow(const uint64_t *rows, int32_t row_count, lum_axial seed)
{
    const uint64_t gaps = ~rows[seed.v], before = gaps & low_bits(seed.u), after = gaps & ~low_bits(seed.u);
    axial_range cells = { { before ? 64 - __builtin_clzll(before) : 0, seed.v },
                          { after ? __builtin_ctzll(after) : 64, seed.v + 1 } };
    const uint64_t run = low_bits(cells.end.u) & ~low_bits(cells.first.u);
    while (cells.first.v > 0 && (rows[cells.first.v - 1] & run) == run)
        cells.first.v--;
    while (cells.end.v < row_count && (rows[cells.end.v] & run) == run)
        cells.end.v++;
    return cells;
}

static void visit_block(const search *self, axial_range block)
{
    const lum_axial base = block.first;
    const int32_t row_count = block.end.v - base.v;
    uint64_t rows[BLOCK], uncovered[BLOCK];
    for (int32_t v = 0; v < row_count; v++)
        uncovered[v] = rows[v] = read_row(self->grid, (lum_axial){ base.u, base.v + v }, block.end.u);
    for (int32_t v = 0; v < row_count; v++) {
        while (uncovered[v]) {
            const lum_axial seed = { __builtin_ctzll(uncovered[v]), v };
            const axial_range cells = self->grid->map.orientation == LUM_TILES_HEXAGONAL
                                          ? (axial_range){ seed, { seed.u + 1, v + 1 } }
                                          : grow(rows, row_count, seed);
            for (int32_t covered = v; covered < cells.end.v; covered++)
                uncovered[covered] &= low_bits(cells.first.u) | ~low_bits(cells.end.u);
            visit_piece(self, (axial_range){ { base.u + cells.first.u, base.v + cells.first.v },
                                             { base.u + cells.end.u, base.v + cells.end.v } });
        }
    }
}

static int32_t floor_within(double value, int32_t low, int32_t high)
{
    return value > low ? (int32_t)floor(LUM_MIN(value, high)) : low;
}

/* Pieces are cut along Z too, since floats cannot give a good normal against a long one; but not so near that a cut
 * would be the shortest way out of one. */
static void visit_stretch(search *self, double early, double late)
{
    const lum_solid_grid *grid = self->grid;
    double low[3], high[3];
    for (int i = 0; i < 3; i++) {
        low[i] = self->from[i] + self->way[i] * (self->way[i] < 0 ? late : early) - self->half[i];
        high[i] = self->from[i] + self->way[i] * (self->way[i] < 0 ? early : late) + self->half[i];
    }
    const axial_range cells = {
        { floor_within(low[0] - 0.5, grid->low.u, grid->high.u),
          floor_within(low[1] - 0.5, grid->low.v, grid->high.v) },
        { floor_within(high[0] + 2.5, grid->low.u, grid->high.u),
          floor_within(high[1] + 2.5, grid->low.v, grid->high.v) },
    };
    const float spare = lum_length(vector_of(grid->basis.u, high[0] - low[0] + 2)) +
                        lum_length(vector_of(grid->basis.v, high[1] - low[1] + 2));
    self->near = lum_max((float)low[2] - spare, -grid->half_depth);
    self->far = lum_min((float)high[2] + spare, grid->half_depth);
    for (int32_t v = cells.first.v; v < cells.end.v && self->near < self->far; v += BLOCK)
        for (int32_t u = cells.first.u; u < cells.end.u; u += BLOCK)
            visit_block(
                self, (axial_range){ { u, v }, { LUM_MIN(u + BLOCK, cells.end.u), LUM_MIN(v + BLOCK, cells.end.v) } });
}

static void take_cast(search *self, const lum_aabb_cast *cast)
{
    const lum_axial_basis *basis = &self->grid->basis;
    const double area = basis->u[0] * basis->v[1] - basis->u[1] * basis->v[0];
    const double rows[3][3] = { { basis->v[1] / area, -basis->v[0] / area, 0 },
                                { -basis->u[1] / area, basis->u[0] / area, 0 },
                                { 0, 0, 1 } };
    const lum_vec3a *axes = self->frame.axes;
    for (int i = 0; i < 3; i++) {
        self->from[i] = -(rows[i][0] * basis->origin[0] + rows[i][1] * basis->origin[1]);
        for (int j = 0; j < 3; j++) {
            const double rate = rows[i][0] * axes[0][j] + rows[i][1] * axes[1][j] + rows[i][2] * axes[2][j];
            self->from[i] += rate * ((double)cast->from[j] - self->frame.origin[j]);
            self->way[i] += rate * cast->way[j];
            self->half[i] += fabs(rate) * cast->half[j];
        }
    }
}

/* Narrows the times to those at which the cast is between `low` and `high` on an axis. */
static void clip(const search *self, int axis, double low, double high, double *early, double *late)
{
    const double way = fabs(self->way[axis]) > 1e-20 ? self->way[axis] : 1e-20;
    const double first = (low - self->half[axis] - self->from[axis]) / way,
                 second = (high + self->half[axis] - self->from[axis]) / way;
    *early = LUM_MAX(*early, LUM_MIN(first, second));
    *late = LUM_MIN(*late, LUM_MAX(first, second));
}

void lum_solid_grid_visit(const lum_solid_grid *grid, const lum_mat34 *pose, const lum_aabb_cast *cast,
                          const float *limit, lum_piece_visitor *visit, void *data)
{
    search self = { grid, lum_mat34_combine(pose, &grid->frame), .visit = visit, .data = data };
    take_cast(&self, cast);
    double early = 0, late = 1;
    clip(&self, 0, grid->low.u, grid->high.u, &early, &late);
    clip(&self, 1, grid->low.v, grid->high.v, &early, &late);
    clip(&self, 2, -grid->half_depth, grid->half_depth, &early, &late);
    const double length = LUM_MAX(LUM_MAX(fabs(self.way[0]), fabs(self.way[1])), 1);
    const double stretch = (STRETCH + LUM_MIN(self.half[0], self.half[1])) / length;
    while (early <= late && early <= *limit) {
        visit_stretch(&self, early, LUM_MIN(early + stretch, late));
        early += stretch;
    }
}
