/* Converts the statements of one material in an MTL file to glTF's metallic-roughness model. */
#include "drivers/model/obj.h"

#include <string.h>

typedef enum statement {
    DIFFUSE,
    EMISSIVE,
    OPACITY,
    TRANSPARENCY,
    SHININESS,
    ROUGHNESS,
    METALLIC,
    DIFFUSE_MAP,
    EMISSIVE_MAP,
    NORMAL_MAP,
    OPACITY_MAP,
    STATEMENTS
} statement;

static const struct {
    const char *keyword;
    statement statement;
} keywords[] = {
    { "Kd", DIFFUSE },          { "Ke", EMISSIVE },
    { "d", OPACITY },           { "Tr", TRANSPARENCY },
    { "Ns", SHININESS },        { "Pr", ROUGHNESS },
    { "Pm", METALLIC },         { "map_Kd", DIFFUSE_MAP },
    { "map_Ke", EMISSIVE_MAP }, { "map_emissive", EMISSIVE_MAP },
    { "norm", NORMAL_MAP },     { "map_Kn", NORMAL_MAP },
    { "map_d", OPACITY_MAP },
};

/* Finds the rest of each statement's last line, up to the next material. */
static bool find_statements(lum_model_decoder *decoder, lum_slice text, lum_slice lines[STATEMENTS])
{
    for (int i = 0; i < STATEMENTS; i++)
        lines[i] = (lum_slice){ "", 0 };
    for (uint32_t line_number = 0; text.size;) {
        lum_slice line = lum_text_take_line(&text, &line_number);
        const lum_slice keyword = lum_text_take_word(&line);
        if (lum_text_is_keyword(keyword, "newmtl"))
            break;
        for (size_t i = 0; i < LUM_COUNT_OF(keywords); i++)
            if (lum_text_is_keyword(keyword, keywords[i].keyword))
                lines[keywords[i].statement] = line;
        if (!lum_decoder_proceeds_at(decoder, line_number))
            return false;
    }
    return true;
}

static float number_in(lum_slice line, float otherwise)
{
    line = lum_text_before_comment(line);
    lum_text_take_numbers(&line, &otherwise, 1);
    return otherwise;
}

/* One number is a grey. */
static lum_vec3 color_in(lum_slice line, float otherwise)
{
    float v[3] = { otherwise };
    line = lum_text_before_comment(line);
    return lum_text_take_numbers(&line, v, 3) == 3 ? (lum_vec3){ v[0], v[1], v[2] } : (lum_vec3){ v[0], v[0], v[0] };
}

static bool is_any_of(lum_slice word, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (lum_text_is_keyword(word, names[i]))
            return true;
    return false;
}

/* Returns false, and takes nothing, if the line does not begin with an option. */
static bool take_option(lum_slice *line, lum_material_map *map)
{
    static const char *const with_numbers[] = { "-o", "-s", "-t", "-mm" };
    static const char *const with_a_word[] = { "-blendu", "-blendv",  "-bm",     "-boost", "-cc",
                                               "-clamp",  "-imfchan", "-texres", "-type",  "-colorspace" };
    lum_slice rest = *line;
    const lum_slice option = lum_text_take_word(&rest);
    const bool is_scale = lum_text_is_keyword(option, "-s");
    if (is_any_of(option, with_numbers, LUM_COUNT_OF(with_numbers))) {
        float v[3] = { is_scale, is_scale };
        lum_text_take_numbers(&rest, v, lum_text_is_keyword(option, "-mm") ? 2 : 3);
        if (is_scale || lum_text_is_keyword(option, "-o"))
            *(is_scale ? &map->scale : &map->offset) = (lum_vec2){ v[0], v[1] };
    } else if (is_any_of(option, with_a_word, LUM_COUNT_OF(with_a_word))) {
        if (lum_text_is_keyword(lum_text_take_word(&rest), "on") && lum_text_is_keyword(option, "-clamp"))
            map->wrap_u = map->wrap_v = LUM_WRAP_CLAMP;
    } else {
        return false;
    }
    *line = rest;
    return true;
}

/* Returns the path. The options are for a v that runs upward, as the file's texture coordinates do. */
static lum_slice take_options(lum_slice line, lum_material_map *map)
{
    while (take_option(&line, map))
        continue;
    map->offset.y = lum_finite(1 - map->scale.y - map->offset.y, 0);
    return lum_text_as_name(line);
}

static bool read_map(lum_obj_materials *materials, lum_slice line, lum_material_map *map)
{
    lum_model_decoder *decoder = materials->decoder;
    const lum_slice path = take_options(line, map);
    if (!path.size || (map->texture = lum_name_table_find(materials->textures_by_path, path)) != LUM_NO_INDEX)
        return true;
    map->texture = decoder->model->texture_count++;
    return lum_decoder_within(decoder, decoder->model->texture_count, LUM_MAX_MODEL_PARTS, "textures") &&
           (materials->model_textures[map->texture].path = lum_decoder_keep_text(decoder, path)) &&
           lum_name_table_add(decoder, &materials->textures_by_path, path, map->texture);
}

/* An exporter names the colour map again to say that its alpha counts. */
static bool has_cutout(const lum_slice lines[STATEMENTS])
{
    const lum_slice color = take_options(lines[DIFFUSE_MAP], &(lum_material_map){ 0 });
    const lum_slice opacity = take_options(lines[OPACITY_MAP], &(lum_material_map){ 0 });
    return color.size && color.size == opacity.size && memcmp(color.bytes, opacity.bytes, color.size) == 0;
}

/* Blender writes the square of its smoothness, times 1,000, as the specular exponent. A map replaces the colour. */
bool lum_obj_parse_material(lum_obj_materials *materials, lum_slice text, lum_material_data *material)
{
    lum_slice lines[STATEMENTS];
    *material = lum_material_default();
    if (!find_statements(materials->decoder, text, lines) ||
        !read_map(materials, lines[DIFFUSE_MAP], &material->base_color_map) ||
        !read_map(materials, lines[EMISSIVE_MAP], &material->emissive_map) ||
        !read_map(materials, lines[NORMAL_MAP], &material->normal_map))
        return false;
    const lum_vec3 color =
        material->base_color_map.texture != LUM_NO_INDEX ? (lum_vec3){ 1, 1, 1 } : color_in(lines[DIFFUSE], 0.6f);
    const float opacity = number_in(lines[OPACITY], 1 - number_in(lines[TRANSPARENCY], 0));
    material->base_color = (lum_vec4){ color.x, color.y, color.z, opacity };
    material->alpha_mode = opacity < 1 ? LUM_ALPHA_BLEND : has_cutout(lines) ? LUM_ALPHA_MASK : LUM_ALPHA_OPAQUE;
    material->emissive = color_in(lines[EMISSIVE], material->emissive_map.texture != LUM_NO_INDEX);
    material->metallic = number_in(lines[METALLIC], 0);
    material->roughness =
        number_in(lines[ROUGHNESS], 1 - sqrtf(lum_clamp(number_in(lines[SHININESS], 0) / 1000, 0, 1)));
    return true;
}
