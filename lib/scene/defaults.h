/* The defaults of the fields of <lumina/scene.h> that games fade. Each function takes an array of its type, and skips
 * the values that are marked. */
#pragma once

#include <lumina/scene.h>

#include <string.h>

void lum_models_resolve(void *values, size_t count);
void lum_lights_resolve(void *values, size_t count);
void lum_environments_resolve(void *values, size_t count);
void lum_sprites_resolve(void *values, size_t count);
void lum_cameras_2d_resolve(void *values, size_t count);
void lum_skies_resolve(void *values, size_t count);
void lum_particles_resolve(void *values, size_t count);

static inline bool lum_color_is_zero(lum_color color)
{
    uint64_t halves[2];
    memcpy(halves, &color, sizeof halves);
    return !(halves[0] | halves[1]);
}

static inline lum_color lum_color_or_default(lum_color color, lum_color otherwise)
{
    return lum_color_is_zero(color) ? otherwise : color;
}
