/* Culls instances against a frustum.
 *
 * A block that lies wholly inside or outside is settled by its own sphere. The rest go four instances at a time. */
#include "render/cull.h"

lum_frustum lum_frustum_of(const lum_projection *to_clip)
{
    const lum_lanes x = lum_lanes_load(&to_clip->rows[0]), y = lum_lanes_load(&to_clip->rows[1]);
    const lum_lanes z = lum_lanes_load(&to_clip->rows[2]), w = lum_lanes_load(&to_clip->rows[3]);
    const lum_lanes sides[] = { w + x, w - x, w + y, w - y, w - z, z };
    lum_frustum frustum;
    for (size_t i = 0; i < LUM_COUNT_OF(sides); i++) {
        const float length = lum_vec3_length(lum_vec3_make(sides[i][0], sides[i][1], sides[i][2]));
        const lum_lanes plane = length > 0 ? sides[i] / length : (lum_lanes){ 0, 0, 0, INFINITY };
        memcpy(&frustum.planes[i], &plane, sizeof plane);
    }
    return frustum;
}

float lum_frustum_depth(const lum_frustum *frustum, lum_vec3 point)
{
    float least = INFINITY;
    for (size_t i = 0; i < LUM_COUNT_OF(frustum->planes); i++) {
        const float depth = lum_row_apply(frustum->planes[i], point);
        least = LUM_MIN(least, depth);
    }
    return least;
}

static lum_sphere sphere_around(lum_bounds box)
{
    return (lum_sphere){ lum_vec3_lerp(box.min, box.max, 0.5f), lum_vec3_distance(box.max, box.min) / 2 };
}

static LUM_INLINE void widen(lum_bounds *box, lum_sphere sphere)
{
    const lum_vec3 c = sphere.center;
    const float r = sphere.radius;
    box->min = lum_vec3_make(LUM_MIN(box->min.x, c.x - r), LUM_MIN(box->min.y, c.y - r), LUM_MIN(box->min.z, c.z - r));
    box->max = lum_vec3_make(LUM_MAX(box->max.x, c.x + r), LUM_MAX(box->max.y, c.y + r), LUM_MAX(box->max.z, c.z + r));
}

static LUM_INLINE void enclose(lum_sphere *outer, lum_sphere inner)
{
    const float reach = lum_vec3_distance(inner.center, outer->center) + inner.radius;
    outer->radius = inner.radius >= 0 && reach > outer->radius ? reach : outer->radius;
}

static const lum_bounds no_box = { { INFINITY, INFINITY, INFINITY }, { -INFINITY, -INFINITY, -INFINITY } };

/* What has no model yet, or no place that is a number, gets a radius that fails every test. */
static LUM_INLINE lum_sphere place_sphere(lum_sphere local, const lum_affine *pose)
{
    const lum_lanes x = lum_lanes_load(&pose->rows[0]), y = lum_lanes_load(&pose->rows[1]),
                    z = lum_lanes_load(&pose->rows[2]);
    const lum_lanes squares = x * x + y * y + z * z;
    const float stretch = sqrtf(LUM_MAX(LUM_MAX(squares[0], squares[1]), squares[2]));
    if (local.radius < 0 || !(squares[0] + squares[1] + squares[2] + squares[3] < 1e30f))
        return (lum_sphere){ .radius = NAN };
    return (lum_sphere){ lum_affine_point(pose, local.center), local.radius * stretch };
}

static lum_sphere sphere_at(const lum_block *block, uint32_t i)
{
    return (lum_sphere){ { block->spheres[0][i], block->spheres[1][i], block->spheres[2][i] }, block->spheres[3][i] };
}

static void measure_block(lum_block *block)
{
    lum_bounds box = no_box;
    for (const lum_run *run = block->runs; run < block->runs + block->run_count; run++) {
        const bool is_animated = lum_draw_batch_is_animated(run->batch);
        lum_sphere local = run->batch->bounds;
        for (uint32_t i = run->first; i < run->first + run->count; i++) {
            if (is_animated)
                local.radius =
                    lum_pose_radius(&LUM_ITEMS(&block->pose_inputs, lum_pose_inputs)[i], &run->batch->source->reach);
            const lum_sphere sphere = place_sphere(local, &block->models[i].pose);
            block->spheres[0][i] = sphere.center.x;
            block->spheres[1][i] = sphere.center.y;
            block->spheres[2][i] = sphere.center.z;
            block->spheres[3][i] = sphere.radius;
            if (sphere.radius >= 0)
                widen(&box, sphere);
        }
    }
    block->bounds = (lum_sphere){ sphere_around(box).center, -1 };
    for (uint32_t i = 0; i < block->count; i++)
        enclose(&block->bounds, sphere_at(block, i));
    block->measured = true;
}

static lum_sphere bounds_of(const lum_draw_batch *batch)
{
    if (lum_draw_batch_is_animated(batch))
        return (lum_sphere){ .radius = batch->source->reach.radius };
    return batch->source->model ? sphere_around(batch->source->model->bounds) : (lum_sphere){ .radius = -1 };
}

/* Returns whether any batch's bounds have changed, as they do when a model has loaded. */
static bool find_sources(lum_proxies *models, lum_gpu_resources *library)
{
    bool changed = false;
    LUM_LIST_FOR_EACH(link, &models->batches) {
        lum_draw_batch *batch = LUM_LOOK_OF(link);
        batch->source = lum_gpu_resources_find_part(library, batch->key.source, batch->key.node);
        if (!batch->source->model)
            lum_source_complain(batch->source, "a model");
        const lum_sphere bounds = bounds_of(batch);
        changed |= batch->is_measured && (bounds.radius != batch->bounds.radius ||
                                          lum_vec3_distance(bounds.center, batch->bounds.center) > 0);
        batch->bounds = bounds;
        batch->is_measured = true;
    }
    return changed;
}

lum_sphere lum_models_measure(lum_proxies *models, lum_gpu_resources *library)
{
    const bool changed = find_sources(models, library);
    lum_bounds box = no_box;
    for (size_t slot = 0; slot < lum_proxies_slot_count(models); slot++) {
        lum_block *block = lum_proxies_block(models, slot);
        if (block && (changed || !block->measured))
            measure_block(block);
        if (block && block->bounds.radius >= 0)
            widen(&box, block->bounds);
    }
    lum_sphere all = { sphere_around(box).center, -1 };
    for (size_t slot = 0; slot < lum_proxies_slot_count(models); slot++)
        if (lum_proxies_block(models, slot))
            enclose(&all, lum_proxies_block(models, slot)->bounds);
    return all;
}

/* Only the planes that cut through the block need trying. Returns -1 if it is outside one. */
static int cutting_planes(const lum_frustum *frustum, lum_sphere bounds, lum_vec4 *planes)
{
    int count = 0;
    for (size_t i = 0; i < LUM_COUNT_OF(frustum->planes); i++) {
        const float depth = lum_row_apply(frustum->planes[i], bounds.center);
        if (!(depth >= -bounds.radius))
            return -1;
        if (depth < bounds.radius)
            planes[count++] = frustum->planes[i];
    }
    return count;
}

static void test_block(const lum_block *block, const lum_vec4 *planes, int plane_count, int32_t *inside)
{
    for (uint32_t i = 0; i < block->count; i += 4) {
        const lum_lanes x = lum_lanes_load(&block->spheres[0][i]), y = lum_lanes_load(&block->spheres[1][i]);
        const lum_lanes z = lum_lanes_load(&block->spheres[2][i]), radius = lum_lanes_load(&block->spheres[3][i]);
        lum_lane_flags passed = radius >= 0;
        for (const lum_vec4 *plane = planes; plane < planes + plane_count; plane++)
            passed &= x * plane->x + y * plane->y + z * plane->z + radius >= -plane->w;
        memcpy(inside + i, &passed, sizeof passed);
    }
}

static void cull_block(const lum_block *block, uint32_t base, const lum_frustum *frustum, bool for_sun)
{
    lum_vec4 planes[LUM_COUNT_OF(frustum->planes)];
    int32_t inside[LUM_CHUNK_ROWS];
    const int plane_count = block->bounds.radius >= 0 ? cutting_planes(frustum, block->bounds, planes) : -1;
    if (plane_count < 0)
        return;
    test_block(block, planes, plane_count, inside);
    for (const lum_run *run = block->runs; run < block->runs + block->run_count; run++) {
        lum_vector *list = for_sun ? &run->batch->casting : &run->batch->seen;
        if (for_sun && run->key.flags & LUM_DRAW_NO_SHADOW)
            continue;
        uint32_t *next = (uint32_t *)(void *)(list->bytes + list->length);
        for (uint32_t i = run->first, end = i + run->count; i < end; i++) {
            *next = base + i;
            next -= inside[i]; /* NOLINT(clang-analyzer-core.uninitialized.Assign): the runs lie within the count */
        }
        list->length = (size_t)((char *)next - list->bytes);
    }
}

lum_status lum_models_cull(lum_proxies *models, const lum_frustum *camera, const lum_frustum *sun)
{
    LUM_LIST_FOR_EACH(link, &models->batches) {
        lum_draw_batch *batch = LUM_LOOK_OF(link);
        batch->seen.length = batch->casting.length = 0;
        if (!lum_vector_reserve(&batch->seen, batch->count * sizeof(uint32_t), "the visible models") ||
            !lum_vector_reserve(&batch->casting, batch->count * sizeof(uint32_t), "the visible models"))
            return lum_error_status();
    }
    for (uint32_t slot = 0; slot < lum_proxies_slot_count(models); slot++) {
        const lum_block *block = lum_proxies_block(models, slot);
        if (block)
            cull_block(block, slot * LUM_CHUNK_ROWS, camera, false);
        if (block && sun)
            cull_block(block, slot * LUM_CHUNK_ROWS, sun, true);
    }
    return LUM_OK;
}
