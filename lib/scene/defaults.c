/* Fills in the colours, intensities and exposures that a new value has left out. */
#include "scene/defaults.h"

#include "scene/node_id.h"
#include "world/defaults.h"

static const lum_color white = { 1, 1, 1, 1 };

void lum_models_resolve(void *values, size_t count)
{
    for (lum_model *model = values; count--; model++) {
        if (lum_zeros_mark(&model->zeros)) {
            model->tint = lum_color_or_default(model->tint, white);
            model->node = lum_node_or_none(model->node);
        }
    }
}

void lum_lights_resolve(void *values, size_t count)
{
    for (lum_light *light = values; count--; light++) {
        if (lum_zeros_mark(&light->zeros)) {
            light->color = lum_color_or_default(light->color, white);
            light->intensity = lum_or_default(light->intensity, 1);
        }
    }
}

void lum_environments_resolve(void *values, size_t count)
{
    for (lum_environment *environment = values; count--; environment++) {
        if (lum_zeros_mark(&environment->zeros)) {
            environment->sky = lum_color_or_default(environment->sky, LUM_RGB(0x5b93dd));
            environment->horizon = lum_color_or_default(environment->horizon, LUM_RGB(0xc9def4));
            environment->ground = lum_color_or_default(environment->ground, LUM_RGB(0x7e93b3));
            environment->ambient = lum_color_or_default(environment->ambient, LUM_RGB(0xa2abbb));
            environment->exposure = lum_or_default(environment->exposure, 1);
        }
    }
}

void lum_sprites_resolve(void *values, size_t count)
{
    for (lum_sprite *sprite = values; count--; sprite++) {
        if (LUM_UNLIKELY(!(sprite->flags & LUM_DRAW_LITERAL))) {
            sprite->flags |= LUM_DRAW_LITERAL;
            sprite->tint = lum_color_or_default(sprite->tint, white);
        }
    }
}

void lum_cameras_2d_resolve(void *values, size_t count)
{
    for (lum_camera_2d *camera = values; count--; camera++)
        if (lum_zeros_mark(&camera->zeros))
            camera->background = lum_color_or_default(camera->background, LUM_RGB(0x14171c));
}

void lum_skies_resolve(void *values, size_t count)
{
    for (lum_sky *sky = values; count--; sky++)
        if (lum_zeros_mark(&sky->zeros))
            sky->intensity = lum_or_default(sky->intensity, 1);
}

void lum_particles_resolve(void *values, size_t count)
{
    for (lum_particles *emitter = values; count--; emitter++) {
        if (lum_zeros_mark(&emitter->zeros)) {
            const lum_color color = emitter->color = lum_color_or_default(emitter->color, white);
            emitter->end_color = lum_color_or_default(emitter->end_color, (lum_color){ color.r, color.g, color.b, 0 });
            emitter->size = lum_or_default(emitter->size, 0.1f);
            emitter->end_size = lum_or_default(emitter->end_size, emitter->size);
            emitter->intensity = lum_or_default(emitter->intensity, 1);
        }
    }
}
