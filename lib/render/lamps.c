/* Finds the lamps in view, describes them to the shaders, and lays their shadow maps out in an atlas. */
#include "render/lamps.h"

#include <stdlib.h>

enum {
    MAX_LAMPS = 1 << 16,
    MAX_SHADOW_MAPS = 256,
    BORDER = 3, /* texels around a map, for the filter */
    CUBE_FACES = 6,
};

static const float shadow_near_plane = 0.05f;
static const float widest_single_map = LUM_PI / 3; /* a wider cone gets a cube of them */

static float range_of(const lum_light *light)
{
    return lum_positive_or(light->range, 10 * sqrtf(lum_brightness_of(light->intensity)));
}

/* From its axis to its edge. */
static float angle_of(const lum_light *light)
{
    return light->kind == LUM_LIGHT_SPOT ? lum_clamp(lum_positive_or(light->outer_angle, LUM_PI / 4), 0.001f, LUM_PI)
                                         : LUM_PI;
}

/* A narrow cone's sphere goes through its tip and its rim, and a wider one's lies around the rim. */
static lum_sphere bounds_of(const lum_placed_light *placed)
{
    const float range = range_of(&placed->light), angle = angle_of(&placed->light);
    if (angle >= LUM_PI / 2)
        return (lum_sphere){ placed->pose.position, range };
    const float ahead = angle < LUM_PI / 4 ? range / (2 * cosf(angle)) : range * cosf(angle);
    return (lum_sphere){ lum_vec3_add_scaled(placed->pose.position, lum_basis_of(&placed->pose).back, -ahead),
                         angle < LUM_PI / 4 ? ahead : range * sinf(angle) };
}

/* Infinite if no view has any of it. */
static float distance_from(const lum_views *views, lum_sphere bounds)
{
    float least = INFINITY;
    for (const lum_view *view = views->all; view < views->all + views->count; view++)
        if (!view->camera.is_2d && lum_frustum_touches(&view->frustum, bounds))
            least = fminf(least, lum_vec3_distance(bounds.center, lum_row_axes(view->gpu.position)) - bounds.radius);
    return least;
}

static uint32_t map_count_of(const lum_light *light)
{
    if ((light->flags & (LUM_DRAW_SHADOW | LUM_DRAW_NO_SHADOW)) != LUM_DRAW_SHADOW)
        return 0;
    return angle_of(light) > widest_single_map ? CUBE_FACES : 1;
}

/* Returns how many shadow maps they want. */
static size_t find_lit(lum_lamps *lamps, lum_frame_plan *plan, const lum_views *views)
{
    const lum_vector *lights = &plan->packet->setting.lights;
    size_t map_count = 0;
    for (size_t i = 0; i < LUM_ITEM_COUNT(lights, lum_placed_light); i++) {
        const lum_placed_light *placed = &LUM_ITEMS(lights, lum_placed_light)[i];
        const lum_light *light = &placed->light;
        if (light->flags & LUM_DRAW_HIDDEN || (light->kind != LUM_LIGHT_POINT && light->kind != LUM_LIGHT_SPOT) ||
            lum_brightness_of(light->intensity) == 0)
            continue;
        const lum_sphere bounds = bounds_of(placed);
        const float distance = distance_from(views, bounds);
        lum_lamp *lamp = isfinite(distance) ? lum_plan_push(plan, &lamps->lit, sizeof *lamp) : NULL;
        if (!lamp)
            continue;
        *lamp = (lum_lamp){ bounds, distance, placed };
        map_count += map_count_of(light);
    }
    return map_count;
}

static int by_distance(const void *first, const void *second)
{
    const lum_lamp *a = first, *b = second;
    if (a->distance != b->distance)
        return a->distance < b->distance ? -1 : 1;
    return (a->placed > b->placed) - (a->placed < b->placed);
}

static void describe(const lum_placed_light *placed, lum_vec4 vectors[LUM_LAMP_VECTORS])
{
    const lum_light *light = &placed->light;
    const float range = range_of(light);
    vectors[0] = lum_vec4_from(placed->pose.position, 1 / (range * range));
    vectors[1] = lum_color_linear(light->color, lum_brightness_of(light->intensity));
    vectors[1].w = 0;
    vectors[2] = (lum_vec4){ 0, 0, 0, 1 };
    if (light->kind != LUM_LIGHT_SPOT)
        return;
    const float outer = cosf(angle_of(light)),
                inner = cosf(fminf(lum_positive_or(light->inner_angle, 0), angle_of(light)));
    const float scale = 1 / fmaxf(inner - outer, 0.001f * (1 - outer) + 1e-7f);
    vectors[2] = lum_vec4_from(lum_vec3_scale(lum_basis_of(&placed->pose).back, scale), -outer * scale);
}

/* A few maps can be finer. The atlas is at most 4,096 texels a side, and changes its size in steps. */
static void size_atlas(lum_lamps *lamps, size_t map_count)
{
    lamps->side = map_count <= 4 ? 1024 : map_count <= 64 ? 512 : 256;
    for (lamps->columns = lamps->rows = 1; (size_t)lamps->columns * lamps->rows < map_count;)
        *(lamps->columns == lamps->rows ? &lamps->columns : &lamps->rows) *= 2;
}

/* From a row of clip space to one of the atlas, before the division by w. */
static lum_vec4 atlas_row(lum_vec4 row, lum_vec4 w, size_t place, uint32_t places)
{
    const lum_lanes sum = (lum_lanes_load(&row) / 2 + lum_lanes_load(&w) * ((float)place + 0.5f)) / (float)places;
    return (lum_vec4){ sum[0], sum[1], sum[2], sum[3] };
}

static void add_shadow(lum_lamps *lamps, lum_frame_plan *plan, lum_visibility *visibility, size_t index)
{
    static const lum_vec3 backs[CUBE_FACES] = { { -1, 0, 0 }, { 1, 0, 0 },  { 0, -1, 0 },
                                                { 0, 1, 0 },  { 0, 0, -1 }, { 0, 0, 1 } };
    const lum_placed_light *placed = LUM_ITEMS(&lamps->lit, lum_lamp)[index].placed;
    const uint32_t count = map_count_of(&placed->light);
    const size_t first_map = LUM_ITEM_COUNT(&lamps->shadow_maps, lum_shadow_map),
                 first = LUM_ITEM_COUNT(&lamps->buffer, lum_vec4);
    lum_shadow_map *maps = lum_plan_push(plan, &lamps->shadow_maps, count * sizeof *maps);
    lum_vec4 *vectors = maps ? lum_plan_push(plan, &lamps->buffer, (1 + 3 * count) * sizeof *vectors) : NULL;
    if (!vectors)
        return;
    const float slope =
        (count > 1 ? 1 : tanf(angle_of(&placed->light))) * (float)lamps->side / (float)(lamps->side - 2 * BORDER);
    LUM_ITEMS(&lamps->buffer, lum_vec4)[LUM_LAMP_VECTORS * index + 1].w = (float)first;
    *vectors++ = (lum_vec4){ 2 * slope / (float)lamps->side, shadow_near_plane, count > 1, 0 };
    for (uint32_t i = 0; i < count; i++) {
        const lum_basis eye =
            count > 1 ? lum_basis_facing(placed->pose.position, backs[i]) : lum_basis_of(&placed->pose);
        const lum_projection to_clip = lum_perspective(&eye, slope, slope, shadow_near_plane, INFINITY);
        const lum_projection in_range =
            lum_perspective(&eye, slope, slope, shadow_near_plane, range_of(&placed->light) + 2 * shadow_near_plane);
        maps[i] = (lum_shadow_map){ to_clip, lum_visibility_add(visibility, plan, &in_range, 0) };
        *vectors++ = atlas_row(to_clip.rows[0], to_clip.rows[3], (first_map + i) % lamps->columns, lamps->columns);
        *vectors++ = atlas_row(to_clip.rows[1], to_clip.rows[3], (first_map + i) / lamps->columns, lamps->rows);
        *vectors++ = to_clip.rows[3];
    }
}

void lum_lamps_gather(lum_lamps *lamps, lum_frame_plan *plan, lum_visibility *visibility, const lum_views *views)
{
    lamps->lit.length = lamps->shadow_maps.length = lamps->buffer.length = 0;
    const size_t map_count = find_lit(lamps, plan, views), found = LUM_ITEM_COUNT(&lamps->lit, lum_lamp);
    const size_t count = plan->statistics->lights = LUM_MIN(found, MAX_LAMPS);
    lum_lamp *lit = LUM_ITEMS(&lamps->lit, lum_lamp);
    if (found > count || map_count > MAX_SHADOW_MAPS) {
        lum_plan_warn(plan, found > count ? LUM_TOO_MANY_LAMPS : LUM_TOO_MANY_SHADOWS);
        qsort(lit, found, sizeof *lit, by_distance);
    }
    lum_vec4 *vectors = count ? lum_plan_push(plan, &lamps->buffer, count * LUM_LAMP_VECTORS * sizeof *vectors) : NULL;
    lamps->lit.length = vectors ? count * sizeof *lit : 0;
    for (size_t i = 0; vectors && i < count; i++)
        describe(lit[i].placed, vectors + i * LUM_LAMP_VECTORS);

    size_t room = vectors ? LUM_MIN(map_count, MAX_SHADOW_MAPS) : 0;
    size_atlas(lamps, room);
    for (size_t i = 0; room && i < count; i++) {
        const uint32_t wanted = map_count_of(&lit[i].placed->light);
        if (!wanted || wanted > room)
            continue;
        add_shadow(lamps, plan, visibility, i);
        room -= wanted;
    }
}

void lum_lamps_free(lum_lamps *lamps)
{
    lum_vector_free(&lamps->lit);
    lum_vector_free(&lamps->shadow_maps);
    lum_vector_free(&lamps->buffer);
}
