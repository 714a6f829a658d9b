/* The built-in components of <lumina/scene.h>. */
#include "scene/types.h"

#include "scene/defaults.h"
#include "world/builtin.h"
#include "world/defaults.h"

_Static_assert(sizeof(lum_model) == 64 && sizeof(lum_camera) == 64 && sizeof(lum_light) == 64 &&
                   sizeof(lum_environment) == 128 && sizeof(lum_sprite) == 64 && sizeof(lum_camera_2d) == 64 &&
                   sizeof(lum_node_filter) == 512 && sizeof(lum_viewport) == 64 && sizeof(lum_sky) == 64 &&
                   sizeof(lum_render_layers) == 16 && sizeof(lum_sprite_material) == 16 &&
                   sizeof(lum_post_effect) == 32 && sizeof(lum_particles) == 192,
               "modules compile these sizes in");

#define COMPONENT(type, ...) LUM_BUILTIN(type, LUM_KIND_COMPONENT, NULL, __VA_ARGS__)

static lum_status declare_models_and_sprites(lum_world *world)
{
    const lum_builtin builtins[] = {
        { LUM_MODEL,
          COMPONENT(lum_model, LUM_FIELD(lum_model, asset), LUM_FIELD(lum_model, mesh), LUM_FIELD(lum_model, material),
                    LUM_FIELD(lum_model, tint), LUM_FIELD(lum_model, flags), LUM_FIELD(lum_model, zeros),
                    LUM_FIELD(lum_model, node), LUM_FIELD(lum_model, reserved),
                    LUM_ENUM_NAMES(mesh, "none|cube|sphere|plane|cylinder|cone|capsule"), LUM_DRAW_FLAG_NAMES,
                    LUM_NODE_NAMES(node)),
          NULL },
        { LUM_NODE_FILTER,
          COMPONENT(lum_node_filter, LUM_FIELD(lum_node_filter, nodes), LUM_FIELD(lum_node_filter, shows_only),
                    LUM_FIELD(lum_node_filter, unused), LUM_FIELD(lum_node_filter, reserved), LUM_NODE_NAMES(nodes)),
          NULL },
        { LUM_CAMERA,
          COMPONENT(lum_camera, LUM_FIELD(lum_camera, field_of_view), LUM_FIELD(lum_camera, height),
                    LUM_FIELD(lum_camera, near_plane), LUM_FIELD(lum_camera, far_plane),
                    LUM_FIELD(lum_camera, priority), LUM_FIELD(lum_camera, flags), LUM_FIELD(lum_camera, reserved),
                    LUM_DRAW_FLAG_NAMES),
          NULL },
        { LUM_LIGHT,
          COMPONENT(lum_light, LUM_FIELD_AS(lum_light, kind, LUM_TYPE_UINT32), LUM_FIELD(lum_light, color),
                    LUM_FIELD(lum_light, intensity), LUM_FIELD(lum_light, range), LUM_FIELD(lum_light, flags),
                    LUM_FIELD(lum_light, zeros), LUM_FIELD(lum_light, outer_angle), LUM_FIELD(lum_light, inner_angle),
                    LUM_FIELD(lum_light, reserved), LUM_ENUM_NAMES(kind, "sun|point|spot"), LUM_DRAW_FLAG_NAMES),
          NULL },
        { LUM_ENVIRONMENT,
          COMPONENT(lum_environment, LUM_FIELD(lum_environment, sky), LUM_FIELD(lum_environment, horizon),
                    LUM_FIELD(lum_environment, ground), LUM_FIELD(lum_environment, ambient),
                    LUM_FIELD(lum_environment, fog_distance), LUM_FIELD(lum_environment, exposure),
                    LUM_FIELD(lum_environment, shadow_distance), LUM_FIELD(lum_environment, zeros),
                    LUM_FIELD(lum_environment, bloom), LUM_FIELD_AS(lum_environment, tone_mapping, LUM_TYPE_UINT32),
                    LUM_FIELD(lum_environment, reserved), LUM_ENUM_NAMES(tone_mapping, "neutral|filmic|none")),
          NULL },
        { LUM_SPRITE,
          COMPONENT(lum_sprite, LUM_FIELD(lum_sprite, image), LUM_FIELD(lum_sprite, texture),
                    LUM_FIELD(lum_sprite, tint), LUM_FIELD_AS(lum_sprite, region, LUM_TYPE_UINT16),
                    LUM_FIELD(lum_sprite, size), LUM_FIELD(lum_sprite, pivot), LUM_FIELD(lum_sprite, layer),
                    LUM_FIELD(lum_sprite, flags), LUM_DRAW_FLAG_NAMES),
          NULL },
        { LUM_CAMERA_2D,
          COMPONENT(lum_camera_2d, LUM_FIELD(lum_camera_2d, zoom), LUM_FIELD(lum_camera_2d, height),
                    LUM_FIELD(lum_camera_2d, background), LUM_FIELD(lum_camera_2d, priority),
                    LUM_FIELD(lum_camera_2d, flags), LUM_FIELD(lum_camera_2d, zeros), LUM_FIELD(lum_camera_2d, width),
                    LUM_FIELD(lum_camera_2d, pixels_per_unit), LUM_FIELD(lum_camera_2d, reserved), LUM_DRAW_FLAG_NAMES),
          NULL },
    };
    return lum_world_declare_each(world, builtins, LUM_COUNT_OF(builtins));
}

static lum_status declare_views_and_effects(lum_world *world)
{
    const lum_builtin builtins[] = {
        { LUM_VIEWPORT,
          COMPONENT(lum_viewport, LUM_FIELD(lum_viewport, x), LUM_FIELD(lum_viewport, y),
                    LUM_FIELD(lum_viewport, width), LUM_FIELD(lum_viewport, height), LUM_FIELD(lum_viewport, target),
                    LUM_FIELD(lum_viewport, layers), LUM_FIELD(lum_viewport, order), LUM_FIELD(lum_viewport, reserved)),
          NULL },
        { LUM_SKY,
          COMPONENT(lum_sky, LUM_FIELD(lum_sky, image), LUM_FIELD(lum_sky, intensity), LUM_FIELD(lum_sky, rotation),
                    LUM_FIELD(lum_sky, flags), LUM_FIELD(lum_sky, zeros), LUM_FIELD(lum_sky, reserved),
                    LUM_DRAW_FLAG_NAMES),
          NULL },
        { LUM_RENDER_LAYERS,
          COMPONENT(lum_render_layers, LUM_FIELD(lum_render_layers, mask), LUM_FIELD(lum_render_layers, reserved)),
          NULL },
        { LUM_SPRITE_MATERIAL,
          COMPONENT(lum_sprite_material, LUM_FIELD(lum_sprite_material, material),
                    LUM_FIELD(lum_sprite_material, reserved)),
          NULL },
        { LUM_POST_EFFECT,
          COMPONENT(lum_post_effect, LUM_FIELD(lum_post_effect, material),
                    LUM_FIELD_AS(lum_post_effect, stage, LUM_TYPE_UINT32), LUM_FIELD(lum_post_effect, order),
                    LUM_FIELD(lum_post_effect, flags), LUM_FIELD(lum_post_effect, reserved),
                    LUM_ENUM_NAMES(stage, "hdr|display"), LUM_DRAW_FLAG_NAMES),
          NULL },
        { LUM_PARTICLES,
          COMPONENT(
              lum_particles, LUM_FIELD(lum_particles, image), LUM_FIELD(lum_particles, texture),
              LUM_FIELD(lum_particles, material), LUM_FIELD(lum_particles, rate), LUM_FIELD(lum_particles, burst),
              LUM_FIELD(lum_particles, lifetime), LUM_FIELD(lum_particles, speed), LUM_FIELD(lum_particles, spread),
              LUM_FIELD(lum_particles, extent), LUM_FIELD(lum_particles, acceleration), LUM_FIELD(lum_particles, drag),
              LUM_FIELD(lum_particles, size), LUM_FIELD(lum_particles, end_size), LUM_FIELD(lum_particles, color),
              LUM_FIELD(lum_particles, end_color), LUM_FIELD(lum_particles, intensity), LUM_FIELD(lum_particles, spin),
              LUM_FIELD(lum_particles, variation), LUM_FIELD(lum_particles, layer), LUM_FIELD(lum_particles, flags),
              LUM_FIELD(lum_particles, zeros), LUM_FIELD(lum_particles, reserved), LUM_DRAW_FLAG_NAMES),
          NULL },
    };
    return lum_world_declare_each(world, builtins, LUM_COUNT_OF(builtins));
}

lum_status lum_scene_types_declare(lum_world *world)
{
    if (declare_models_and_sprites(world) != LUM_OK || declare_views_and_effects(world) != LUM_OK)
        return lum_error_status();
    lum_defaults_attach(world, LUM_SKY, lum_skies_resolve);
    lum_defaults_attach(world, LUM_PARTICLES, lum_particles_resolve);
    lum_defaults_attach(world, LUM_MODEL, lum_models_resolve);
    lum_defaults_attach(world, LUM_LIGHT, lum_lights_resolve);
    lum_defaults_attach(world, LUM_ENVIRONMENT, lum_environments_resolve);
    lum_defaults_attach(world, LUM_SPRITE, lum_sprites_resolve);
    lum_defaults_attach(world, LUM_CAMERA_2D, lum_cameras_2d_resolve);
    return LUM_OK;
}

static lum_status create(void *no_state, lum_engine *engine)
{
    (void)no_state;
    return lum_scene_types_declare(engine->world);
}

const lum_subsystem lum_scene_subsystem = { .name = "the scene", .create = create };
