/* Copies what is too rare to be tracked by chunks. Defaults are resolved again, since a value may have been assigned
 * through a pointer from an earlier frame. */
#include "render/settings_copy.h"

#include "scene/defaults.h"
#include "tile/tile_maps.h"
#include "world/raw_access.h"

static const char what[] = "what is to be drawn";

static bool add_camera(lum_view_settings *setting, const lum_rows *rows, uint32_t row, lum_placed_camera placed)
{
    const lum_viewport *viewports = lum_table_values(rows->table, LUM_VIEWPORT);
    if (placed.flags & LUM_DRAW_HIDDEN)
        return true;
    if (viewports)
        placed.viewport = viewports[row];
    if (placed.is_2d)
        lum_cameras_2d_resolve(&placed.camera_2d, 1);
    placed.pose = lum_rows_drawn_pose(rows, row, placed.flags);
    placed.rank = (uint32_t)LUM_ITEM_COUNT(&setting->cameras, lum_placed_camera);
    return lum_vector_append(&setting->cameras, &placed, sizeof placed, what);
}

static bool copy_cameras(lum_view_settings *setting, const lum_rows *rows)
{
    const lum_camera *cameras = lum_table_values(rows->table, LUM_CAMERA);
    const lum_camera_2d *flat = lum_table_values(rows->table, LUM_CAMERA_2D);
    bool is_whole = true;
    for (uint32_t i = 0; is_whole && cameras && i < rows->count; i++)
        is_whole =
            add_camera(setting, rows, i,
                       (lum_placed_camera){ .camera = cameras[i], .priority = cameras[i].priority, cameras[i].flags });
    for (uint32_t i = 0; is_whole && flat && i < rows->count; i++)
        is_whole =
            add_camera(setting, rows, i,
                       (lum_placed_camera){ true, .camera_2d = flat[i], .priority = flat[i].priority, flat[i].flags });
    return is_whole;
}

static bool copy_lights(lum_view_settings *setting, const lum_rows *rows, size_t *sun_count)
{
    const lum_light *lights = lum_table_values(rows->table, LUM_LIGHT);
    for (uint32_t i = 0; lights && i < rows->count; i++) {
        lum_placed_light *placed = LUM_PUSH(&setting->lights, lum_placed_light, what);
        if (!placed)
            return false;
        *placed = (lum_placed_light){ lights[i], lum_rows_drawn_pose(rows, i, lights[i].flags) };
        lum_lights_resolve(&placed->light, 1);
        *sun_count += lights[i].kind == LUM_LIGHT_SUN && !(lights[i].flags & LUM_DRAW_HIDDEN);
    }
    return true;
}

static bool copy_traits(lum_view_settings *setting, const lum_rows *rows, uint32_t row, lum_entity_traits *traits)
{
    lum_vector *sections = &setting->parameter_sections;
    const size_t first = sections->length;
    if (!lum_parameters_copy(sections, rows->parameter_types, &(lum_parameter_rows){ rows->table, row, 1, NULL }))
        return false;
    *traits = (lum_entity_traits){ lum_layers_of(lum_table_values(rows->table, LUM_RENDER_LAYERS), row),
                                   (uint32_t)first, (uint32_t)(sections->length - first) };
    return true;
}

static bool copy_emitters(lum_view_settings *setting, const lum_rows *rows, bool is_local)
{
    const lum_particles *emitters = lum_table_values(rows->table, LUM_PARTICLES);
    for (uint32_t i = 0; emitters && i < rows->count; i++) {
        lum_placed_emitter placed = { emitters[i], .pose = lum_rows_drawn_pose(rows, i, emitters[i].flags),
                                      lum_table_entities(rows->table)[i], is_local };
        lum_particles_resolve(&placed.settings, 1);
        if (!copy_traits(setting, rows, i, &placed.traits) ||
            !lum_vector_append(&setting->emitters, &placed, sizeof placed, what))
            return false;
    }
    return true;
}

static bool copy_tile_maps(lum_view_settings *setting, const lum_rows *rows)
{
    const lum_tile_map *maps = lum_table_values(rows->table, LUM_TILE_MAP);
    for (uint32_t i = 0; maps && i < rows->count; i++) {
        if (maps[i].flags & LUM_DRAW_HIDDEN || !maps[i].width || !maps[i].height)
            continue;
        lum_placed_map *placed = LUM_PUSH(&setting->tile_maps, lum_placed_map, what);
        if (!placed)
            return false;
        *placed =
            (lum_placed_map){ maps[i], lum_rows_drawn_pose(rows, i, maps[i].flags), lum_table_entities(rows->table)[i],
                              lum_layers_of(lum_table_values(rows->table, LUM_RENDER_LAYERS), i) };
        lum_tile_maps_resolve(&placed->map, 1);
    }
    return true;
}

static bool copy_effects(lum_view_settings *setting, const lum_rows *rows)
{
    const lum_post_effect *effects = lum_table_values(rows->table, LUM_POST_EFFECT);
    for (uint32_t i = 0; effects && i < rows->count; i++) {
        lum_placed_effect placed = { .effect = effects[i] };
        if (!(effects[i].flags & LUM_DRAW_HIDDEN) &&
            (!copy_traits(setting, rows, i, &placed.traits) ||
             !lum_vector_append(&setting->effects, &placed, sizeof placed, what)))
            return false;
    }
    return true;
}

static bool copy_world(lum_view_settings *setting, lum_rows rows, bool is_local)
{
    size_t sun_count = 0;
    for (size_t i = 0; i < lum_world_table_count(rows.world); i++) {
        rows.table = lum_world_table_in_order(rows.world, i);
        if (!(rows.count = rows.table->count))
            continue;
        if (!copy_effects(setting, &rows) ||
            (lum_pose_column(rows.table) &&
             !(copy_cameras(setting, &rows) && copy_lights(setting, &rows, &sun_count) &&
               copy_emitters(setting, &rows, is_local) && copy_tile_maps(setting, &rows))))
            return false;
    }
    setting->has_spare_sun |= sun_count > 1;
    return true;
}

static void copy_environment(lum_view_settings *setting, const lum_world *world)
{
    for (size_t i = 0; i < lum_world_table_count(world); i++) {
        lum_table *table = lum_world_table_in_order(world, i);
        const lum_environment *environment = lum_table_values(table, LUM_ENVIRONMENT);
        const lum_sky *skies = lum_table_values(table, LUM_SKY);
        if (environment && table->count)
            setting->environment = *environment;
        for (uint32_t row = skies ? table->count : 0; row--;)
            if (!(skies[row].flags & LUM_DRAW_HIDDEN))
                setting->sky = skies[row];
    }
}

/* The local world wins a tie: the first of equal cameras and suns is used, and the last environment and sky. */
lum_status lum_copy_setting(lum_view_settings *setting, lum_rows rows)
{
    const lum_rows local = { rows.world->local, rows.history, .share = 1, .parameter_types = rows.parameter_types };
    if (!copy_world(setting, local, true) || !copy_world(setting, rows, false))
        return lum_error_status();
    copy_environment(setting, rows.world);
    copy_environment(setting, local.world);
    lum_environments_resolve(&setting->environment, 1);
    lum_skies_resolve(&setting->sky, 1);
    return LUM_OK;
}
