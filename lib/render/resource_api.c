/* Creates and destroys textures, meshes and materials. They check and copy on the caller's thread, whether or not
 * anything is drawn. */
#include "asset/decode.h"
#include "base/hash.h"
#include "base/memory.h"
#include "base/sized_struct.h"
#include "render/draw_list.h"
#include "render/gpu_resources.h"
#include "render/mesh.h"
#include "render/shader_source.h"
#include "render/window.h"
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

/* A render texture is an image with no pixels. */
static lum_image_data *build_texture(const lum_texture_desc *desc)
{
    if (!desc->width && !desc->height)
        return lum_image_copy(desc->image);
    if (desc->image || desc->width - 1 >= LUM_MAX_WINDOW_SIDE || desc->height - 1 >= LUM_MAX_WINDOW_SIDE) {
        lum_fail(LUM_ERROR_INVALID, "a render texture has no .image, and a .width and a .height from 1 to %d",
                 LUM_MAX_WINDOW_SIDE);
        return NULL;
    }
    lum_image_data *image = lum_allocate(1, sizeof *image, "a texture");
    if (image)
        *image = *LUM_IMAGE_DATA(.width = desc->width, .height = desc->height);
    return image;
}

lum_texture lum_texture_create(lum_engine *engine, const lum_texture_desc *desc)
{
    lum_texture_desc own;
    if (LUM_DESCRIPTOR_READ(&own, desc) != LUM_OK)
        return (lum_texture){ 0 };
    return (lum_texture){ create(engine, LUM_MADE_TEXTURE, own.name, build_texture(&own), __func__) };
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
    if (!(desc->bounds_margin >= 0 && desc->bounds_margin < INFINITY))
        return lum_fail(LUM_ERROR_INVALID, "its .bounds_margin is negative, or not a number");
    if (desc->values && !desc->parameters.id)
        return lum_fail(LUM_ERROR_INVALID, "it has .values, but no type for them in .parameters");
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

/* `type` may be NULL. */
static lum_made_material *build_shading(const lum_material_desc *desc, const lum_type *type, const lum_vector *glsl)
{
    const lum_parameter_layout layout = type ? lum_parameter_layout_of(type) : (lum_parameter_layout){ 0 };
    lum_made_material *made =
        lum_allocate(1, sizeof *made + layout.word_count * sizeof *made->values + glsl->length + 1, "a material");
    if (!made)
        return NULL;
    *made = (lum_made_material){ .shader = desc->shader.id,
                                 .bounds_margin = desc->bounds_margin,
                                 .parameter_type = type ? type->name_hash : 0,
                                 .layout = layout,
                                 .declarations_hash = lum_hash_bytes(glsl->bytes, glsl->length) };
    made->declarations = memcpy(made->values + layout.word_count, glsl->bytes, glsl->length);
    if (type)
        lum_parameters_pack(type, desc->values ? desc->values : type->initial, made->values);
    for (size_t i = 0; i < LUM_MAX_SHADER_MAPS; i++) {
        made->shader_maps[i] = desc->shader_maps[i];
        made->shader_maps[i].name = NULL;
    }
    return made;
}

static lum_made_material *allocate_material(const lum_world *world, const lum_material_desc *desc)
{
    const lum_type *type = lum_world_type(world, desc->parameters);
    if (desc->parameters.id && !type) {
        lum_fail(LUM_ERROR_INVALID, "its .parameters is no type of this world");
        return NULL;
    }
    lum_vector glsl = { 0 };
    lum_made_material *made =
        lum_parameters_declare(type, desc->shader_maps, &glsl) == LUM_OK ? build_shading(desc, type, &glsl) : NULL;
    lum_vector_free(&glsl);
    return made;
}

static lum_made_material *build_material(const lum_world *world, const lum_material_desc *desc)
{
    lum_made_material *made = check_material(desc) == LUM_OK ? allocate_material(world, desc) : NULL;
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

static bool is_only_shader(const lum_material_desc *desc)
{
    const lum_map maps[] = { desc->color_map, desc->emissive_map, desc->metallic_roughness_map, desc->normal_map,
                             desc->occlusion_map };
    for (size_t i = 0; i < LUM_COUNT_OF(maps); i++)
        if (maps[i].image.id || maps[i].texture.id)
            return false;
    return desc->shader.id && !desc->zeros && lum_color_is_zero(desc->color) && lum_color_is_zero(desc->emissive) &&
           desc->metallic == 0 && desc->roughness == 0;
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
    if (!lum_engine_draw_list(engine, __func__) || LUM_DESCRIPTOR_READ(&own, desc) != LUM_OK ||
        lum_zeros_check(own.zeros, __func__) != LUM_OK)
        return (lum_material){ 0 };
    const bool keeps_looks = is_only_shader(&own);
    if (!own.zeros)
        resolve_material(&own);
    lum_made_material *made = build_material(engine->world, &own);
    if (made)
        made->is_only_shader = keeps_looks;
    return (lum_material){ create(engine, LUM_MADE_MATERIAL, own.name, made, __func__) };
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
