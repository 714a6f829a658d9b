/* Creates and destroys textures, meshes and materials. They check and copy on the caller's thread, whether or not
 * anything is drawn. */
#include "asset/decode.h"
#include "base/hash.h"
#include "base/memory.h"
#include "base/sized_struct.h"
#include "render/draw_list.h"
#include "render/gpu_resources.h"
#include "render/mesh.h"
#include "scene/defaults.h"
#include "subsystem/engine_state.h"
#include "world/defaults.h"

#include <stdlib.h>

static const char *const kind_names[] = { "texture", "mesh", "material" };

static lum_status apply_made(lum_engine *engine, const lum_effect *effect)
{
    return lum_draw_list_add_made(lum_engine_draw_list(engine, __func__), *(const lum_made *)effect->arguments);
}

static void discard_made(const lum_effect *effect)
{
    free(((const lum_made *)effect->arguments)->value);
}

/* Takes `made.value` over, whatever happens. */
static lum_status emit(lum_engine *engine, lum_made made)
{
    return lum_effect_emit(engine, &(lum_effect){ apply_made, discard_made, LUM_EFFECT_ARGUMENTS(made) });
}

/* Returns the id, or 0 after lum_fail. A NULL `value` is the caller's failure to make it. */
static uint64_t create(lum_engine *engine, lum_made_kind kind, const char *name, void *value, const char *function)
{
    lum_draw_list *draw_list = NULL;
    if (!name || !*name)
        lum_fail(LUM_ERROR_INVALID, "a %s needs a .name", kind_names[kind]);
    else if (!value)
        lum_fail(lum_error_status(), "cannot make %s \"%s\": %s", kind_names[kind], name, lum_error_message());
    else
        draw_list = lum_engine_draw_list(engine, function);
    if (!draw_list) {
        free(value);
        return 0;
    }

    /* Saves hold these, so this can never change. */
    const uint64_t id = lum_hash_step(lum_hash_string(name), kind) | LUM_MADE_MARK;
    return emit(engine, (lum_made){ id, kind, value }) == LUM_OK ? id : 0;
}

static lum_status destroy(lum_engine *engine, uint64_t id, const char *function)
{
    if (!lum_engine_draw_list(engine, function))
        return lum_error_status();
    return lum_source_is_made(id) ? emit(engine, (lum_made){ .id = id }) : LUM_OK;
}

lum_texture lum_texture_create(lum_engine *engine, const lum_texture_desc *desc)
{
    lum_texture_desc own;
    if (LUM_DESCRIPTOR_READ(&own, desc) != LUM_OK)
        return (lum_texture){ 0 };
    return (lum_texture){ create(engine, LUM_MADE_TEXTURE, own.name, lum_image_copy(own.image), __func__) };
}

lum_mesh lum_mesh_create(lum_engine *engine, const lum_mesh_desc *desc)
{
    lum_mesh_desc own;
    if (LUM_DESCRIPTOR_READ(&own, desc) != LUM_OK)
        return (lum_mesh){ 0 };
    return (lum_mesh){ create(engine, LUM_MADE_MESH, own.name, lum_mesh_build(&own), __func__) };
}

static lum_status check_material(const lum_material_desc *desc)
{
    if (!(desc->metallic >= 0 && desc->metallic <= 1 && desc->roughness >= 0 && desc->roughness <= 1))
        return lum_fail(LUM_ERROR_INVALID, ".metallic is %g and .roughness %g; each must be from 0 to 1",
                        desc->metallic, desc->roughness);
    if (!isfinite(desc->color.a + desc->emissive.a + desc->repeat.x + desc->repeat.y))
        return lum_fail(LUM_ERROR_INVALID, "an alpha or its .repeat is not a number");
    if ((unsigned)desc->filter > LUM_FILTER_NEAREST || (unsigned)desc->alpha_mode > LUM_ALPHA_BLEND ||
        desc->flags & ~(uint32_t)(LUM_MATERIAL_DOUBLE_SIDED | LUM_MATERIAL_UNLIT))
        return lum_fail(LUM_ERROR_INVALID, "its .filter, .alpha_mode or .flags is unknown");
    return LUM_OK;
}

static lum_material_map map_of(const lum_material_desc *desc, lum_map_slot slot, lum_map given, lum_made_material *made)
{
    made->sources[slot] = given.image.id ? given.image.id : given.texture.id;
    return (lum_material_map){ .texture = made->sources[slot] ? slot : LUM_NO_INDEX,
                               .filter = desc->filter,
                               .scale = { desc->repeat.x != 0 ? desc->repeat.x : 1,
                                          desc->repeat.y != 0 ? desc->repeat.y : 1 } };
}

static lum_made_material *build_material(const lum_material_desc *desc)
{
    lum_made_material *made = check_material(desc) == LUM_OK ? lum_allocate(1, sizeof *made, "a material") : NULL;
    if (!made)
        return NULL;
    lum_material_data *data = &made->data;
    *data = lum_material_plain();
    data->base_color_map = map_of(desc, LUM_MAP_COLOR, desc->color_map, made);
    data->emissive_map = map_of(desc, LUM_MAP_EMISSIVE, desc->emissive_map, made);
    data->metallic_roughness_map = map_of(desc, LUM_MAP_METALLIC_ROUGHNESS, desc->metallic_roughness_map, made);
    data->normal_map = map_of(desc, LUM_MAP_NORMAL, desc->normal_map, made);
    data->occlusion_map = map_of(desc, LUM_MAP_OCCLUSION, desc->occlusion_map, made);

    const lum_vec4 glow = lum_color_linear(desc->emissive, 1);
    data->emissive = lum_vec3_scale(lum_row_axes(glow), fmaxf(glow.w, 0));
    data->base_color = lum_color_linear(desc->color, 1);
    data->metallic = desc->metallic;
    data->roughness = desc->roughness;
    data->alpha_mode = desc->alpha_mode;
    data->flags = desc->flags;
    return made;
}

static void resolve_material(lum_material_desc *desc)
{
    const bool glows = desc->emissive_map.image.id || desc->emissive_map.texture.id;
    desc->color = lum_color_or_default(desc->color, LUM_RGB(0xffffff));
    desc->emissive = lum_color_or_default(desc->emissive, LUM_RGB(glows ? 0xffffff : 0));
    desc->roughness = lum_or_default(desc->roughness, 1);
}

lum_material lum_material_create(lum_engine *engine, const lum_material_desc *desc)
{
    lum_material_desc own;
    if (LUM_DESCRIPTOR_READ(&own, desc) != LUM_OK || lum_zeros_check(own.zeros, __func__) != LUM_OK)
        return (lum_material){ 0 };
    if (!own.zeros)
        resolve_material(&own);
    return (lum_material){ create(engine, LUM_MADE_MATERIAL, own.name, build_material(&own), __func__) };
}

lum_status lum_texture_destroy(lum_engine *engine, lum_texture texture)
{
    return destroy(engine, texture.id, __func__);
}

lum_status lum_mesh_destroy(lum_engine *engine, lum_mesh mesh)
{
    return destroy(engine, mesh.id, __func__);
}

lum_status lum_material_destroy(lum_engine *engine, lum_material material)
{
    return destroy(engine, material.id, __func__);
}
