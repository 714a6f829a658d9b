/* Finds, for each lamp and each slice that it reaches, the tiles around its cross-section there.
 *
 * The slices span only the depths that have lamps, and more lamps get a finer grid. If the lists would be too long, as
 * they are when thousands of lamps each fill the view, the grid is made coarser. So no lamp is ever left out. */
#include "render/light_clusters.h"

enum {
    MOST_LISTED = 1 << 19,
    SLICES = 16,
};

/* The clusters of one slice that one lamp reaches; the ends are one past the last. */
typedef struct box {
    uint32_t lamp;
    uint8_t slice, left, right, top, bottom;
} box;

typedef struct grid {
    const lum_view *view;
    uint32_t counts[3];
    float scale, bias;
    float depths[SLICES + 1]; /* between the slices */
} grid;

/* Returns how many lamps the view has. */
static size_t measure_depths(const lum_lamps *lamps, const lum_view *view, float *nearest, float *farthest)
{
    const lum_vec4 terms = view->gpu.depth_terms;
    size_t count = 0;
    *nearest = INFINITY;
    *farthest = 0;
    for (size_t i = 0; i < LUM_ITEM_COUNT(&lamps->lit, lum_lamp); i++) {
        const lum_sphere bounds = LUM_ITEMS(&lamps->lit, lum_lamp)[i].bounds;
        if (!lum_frustum_touches(&view->frustum, bounds))
            continue;
        const float depth = lum_row_apply(view->gpu.forward, bounds.center);
        *nearest = fminf(*nearest, depth - bounds.radius);
        *farthest = fmaxf(*farthest, depth + bounds.radius);
        count++;
    }
    *nearest = fmaxf(*nearest, (terms.x + terms.y) / (terms.z + terms.w));
    *farthest = fminf(fmaxf(*farthest, *nearest * 1.01f), 1e30f);
    return count;
}

/* Fineness is from 0, for one cluster, to 6. */
static grid make_grid(const lum_view *view, uint32_t fineness, float nearest, float farthest)
{
    const uint32_t columns = 1u << fineness, slices = LUM_MIN(columns, SLICES);
    const float rows = lum_clamp(roundf((float)columns * view->gpu.size.y / view->gpu.size.x), 1, (float)columns);
    grid made = { view, { columns, (uint32_t)rows, slices }, .scale = (float)slices / log2f(farthest / nearest) };
    made.bias = -log2f(nearest) * made.scale;
    for (uint32_t i = 0; i <= slices; i++)
        made.depths[i] = exp2f(((float)i - made.bias) / made.scale);
    return made;
}

/* Of what is within `radius` of a centre along one axis of the view, and between two depths. */
static void find_tiles(const grid *cells, int axis, lum_sphere section, lum_vec2 depths, uint8_t *first, uint8_t *end)
{
    const lum_vec4 row = cells->view->to_clip.rows[axis];
    const float middle = lum_row_apply(row, section.center),
                reach = section.radius * lum_vec3_length(lum_row_axes(row));
    const float count = (float)cells->counts[axis];
    float low = middle - reach, high = middle + reach;
    if (cells->view->gpu.eye.w > 0) {
        low /= low < 0 ? depths.x : depths.y;
        high /= high > 0 ? depths.x : depths.y;
    }
    *first = (uint8_t)fminf(fmaxf(floorf((low + 1) / 2 * count), 0), count);
    *end = (uint8_t)fmaxf(fminf(floorf((high + 1) / 2 * count) + 1, count), *first);
}

static uint32_t slice_at(const grid *cells, float depth)
{
    const float slice = log2f(fmaxf(depth, 1e-9f)) * cells->scale + cells->bias;
    return (uint32_t)fminf(fmaxf(slice, 0), (float)(cells->counts[2] - 1));
}

/* Returns how many clusters it is in. */
static size_t add_boxes(const grid *cells, lum_frame_plan *plan, uint32_t lamp, lum_sphere bounds, lum_vector *boxes)
{
    const float depth = lum_row_apply(cells->view->gpu.forward, bounds.center), radius = bounds.radius;
    const uint32_t last = slice_at(cells, depth + radius);
    size_t count = 0;
    for (uint32_t slice = slice_at(cells, depth - radius); slice <= last; slice++) {
        const lum_vec2 depths = { fmaxf(cells->depths[slice], depth - radius),
                                  fminf(cells->depths[slice + 1], depth + radius) };
        const float apart = fmaxf(fmaxf(depths.x - depth, depth - depths.y), 0);
        const lum_sphere section = { bounds.center, sqrtf(fmaxf(radius * radius - apart * apart, 0)) };
        box *own = lum_plan_push(plan, boxes, sizeof *own);
        if (!own)
            break;
        *own = (box){ lamp, .slice = (uint8_t)slice };
        find_tiles(cells, 0, section, depths, &own->left, &own->right);
        find_tiles(cells, 1, section, depths, &own->top, &own->bottom);
        count += (size_t)(own->right - own->left) * (size_t)(own->bottom - own->top);
    }
    return count;
}

/* Stops once there are too many. */
static size_t find_boxes(const grid *cells, const lum_lamps *lamps, lum_frame_plan *plan, lum_vector *boxes)
{
    size_t count = 0;
    boxes->length = 0;
    for (uint32_t i = 0; count <= MOST_LISTED && i < LUM_ITEM_COUNT(&lamps->lit, lum_lamp); i++) {
        const lum_sphere bounds = LUM_ITEMS(&lamps->lit, lum_lamp)[i].bounds;
        if (lum_frustum_touches(&cells->view->frustum, bounds))
            count += add_boxes(cells, plan, i, bounds, boxes);
    }
    return count;
}

/* With no `words` it counts each cluster's lamps. With them, it fills each list from its end back to its beginning. */
static void visit_boxes(const grid *cells, const lum_vector *boxes, uint32_t *bounds, uint32_t *words)
{
    for (size_t i = LUM_ITEM_COUNT(boxes, box); i--;) {
        const box own = LUM_ITEMS(boxes, box)[i];
        for (uint32_t y = own.top; y < own.bottom; y++) {
            uint32_t *row = bounds + ((size_t)own.slice * cells->counts[1] + y) * cells->counts[0];
            for (uint32_t x = own.left; x < own.right; x++) {
                if (words)
                    words[--row[x]] = own.lamp * LUM_LAMP_VECTORS;
                else
                    row[x]++;
            }
        }
    }
}

void lum_light_clusters_build(lum_lamps *lamps, lum_frame_plan *plan, lum_view *view, lum_vector *boxes)
{
    float nearest, farthest;
    const size_t count = measure_depths(lamps, view, &nearest, &farthest);
    if (!count)
        return;
    uint32_t fineness = count <= 16 ? 4 : count <= 256 ? 5 : 6;
    grid cells;
    size_t listed;
    do {
        cells = make_grid(view, fineness, nearest, farthest);
        listed = find_boxes(&cells, lamps, plan, boxes);
    } while (listed > MOST_LISTED && fineness--);

    const size_t first = LUM_ITEM_COUNT(&lamps->buffer, uint32_t);
    const size_t cluster_count = (size_t)cells.counts[0] * cells.counts[1] * cells.counts[2];
    uint32_t *bounds = lum_plan_push(plan, &lamps->buffer, (cluster_count + 1 + listed) * sizeof *bounds);
    if (!bounds)
        return;
    memset(bounds, 0, (cluster_count + 1) * sizeof *bounds);
    visit_boxes(&cells, boxes, bounds, NULL);
    for (size_t i = 0, end = first + cluster_count + 1; i <= cluster_count; i++)
        bounds[i] = (uint32_t)(end += bounds[i]);
    visit_boxes(&cells, boxes, bounds, bounds - first);

    memcpy(view->gpu.cluster_counts, cells.counts, sizeof cells.counts);
    view->gpu.first_cluster = (uint32_t)first;
    view->gpu.slice_scale = cells.scale;
    view->gpu.slice_bias = cells.bias;
    view->features |= LUM_HAS_LAMPS | (lamps->shadow_maps.length ? LUM_HAS_LAMP_SHADOWS : 0);
}
