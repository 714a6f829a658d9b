/* Converts what a level needs of a glTF besides its meshes: extras, lights and cameras. */
#include "drivers/model/gltf.h"

static bool read_property(lum_model_decoder *decoder, json_t *json, lum_property_data *property);

static bool read_items(lum_model_decoder *decoder, json_t *json, lum_property_data *property)
{
    lum_property_data *items = lum_decoder_keep(decoder, property->item_count, sizeof *items);
    void *member = json_object_iter(json);
    property->items = items;
    for (uint32_t i = 0; items && i < property->item_count; i++) {
        const char *key = member ? json_object_iter_key(member) : "";
        if (!(items[i].name = lum_decoder_keep_text(decoder, (lum_slice){ key, strlen(key) })) ||
            !read_property(decoder, member ? json_object_iter_value(member) : json_array_get(json, i), &items[i]))
            return false;
        member = json_object_iter_next(json, member);
    }
    return items;
}

static bool read_property(lum_model_decoder *decoder, json_t *json, lum_property_data *property)
{
    static const lum_property_kind kinds[] = {
        [JSON_OBJECT] = LUM_PROPERTY_OBJECT,  [JSON_ARRAY] = LUM_PROPERTY_ARRAY, [JSON_STRING] = LUM_PROPERTY_TEXT,
        [JSON_INTEGER] = LUM_PROPERTY_NUMBER, [JSON_REAL] = LUM_PROPERTY_NUMBER, [JSON_TRUE] = LUM_PROPERTY_BOOL,
        [JSON_FALSE] = LUM_PROPERTY_BOOL,     [JSON_NULL] = LUM_PROPERTY_NULL,
    };
    property->kind = kinds[json_typeof(json)];
    property->number = json_is_true(json) ? 1 : json_number_value(json);
    property->item_count = (uint32_t)(json_array_size(json) + json_object_size(json));
    return (property->text = lum_json_keep(decoder, json)) &&
           (!property->item_count || read_items(decoder, json, property));
}

bool lum_gltf_read_extras(const lum_gltf *gltf, const json_t *object, const lum_property_data **extras)
{
    json_t *json = json_object_get(object, "extras");
    *extras = NULL;
    if (!json)
        return true;
    lum_property_data *property = lum_decoder_keep(gltf->decoder, 1, sizeof *property);
    if (!property)
        return false;
    property->name = "";
    *extras = property;
    return read_property(gltf->decoder, json, property);
}

const json_t *lum_gltf_light_list(const lum_gltf *gltf)
{
    return json_object_get(lum_json_extension(gltf->root, "KHR_lights_punctual"), "lights");
}

static bool read_light(const lum_gltf *gltf, uint32_t index)
{
    static const char *const kinds[] = { "directional", "point", "spot" };
    const json_t *json = json_array_get(lum_gltf_light_list(gltf), index), *spot = json_object_get(json, "spot");
    const size_t kind = lum_json_choice(json, "type", kinds, LUM_COUNT_OF(kinds));
    if (kind == LUM_COUNT_OF(kinds))
        return LUM_WARN(gltf->decoder, "light %u is missing, or is of an unknown type", index);
    if (gltf->lights[index])
        return true;
    lum_light_data *light = lum_decoder_keep(gltf->decoder, 1, sizeof *light);
    if (!light)
        return false;
    *light = (lum_light_data){ .size = sizeof *light,
                               .kind = (lum_punctual_kind)kind,
                               .color = lum_json_vec3(json, "color", 1),
                               .intensity = lum_json_float(json, "intensity", 1),
                               .range = lum_max(lum_json_float(json, "range", 0), 0) };
    if (light->kind == LUM_PUNCTUAL_SPOT) {
        light->inner_cone_angle = lum_json_float(spot, "innerConeAngle", 0);
        light->outer_cone_angle = lum_json_float(spot, "outerConeAngle", (float)M_PI_4);
    }
    gltf->lights[index] = light;
    return (light->name = lum_json_keep_name(gltf->decoder, json)) && lum_gltf_read_extras(gltf, json, &light->extras);
}

static lum_camera_data projection_of(const json_t *json)
{
    const bool is_orthographic = strcmp(lum_json_text(json, "type"), "orthographic") == 0;
    const json_t *lens = json_object_get(json, is_orthographic ? "orthographic" : "perspective");
    lum_camera_data camera = { .size = sizeof camera,
                               .near_plane = lum_json_float(lens, "znear", 0),
                               .far_plane = lum_json_float(lens, "zfar", 0) };
    if (is_orthographic) {
        const float half_height = fabsf(lum_json_float(lens, "ymag", 0));
        camera.height = lum_finite(2 * half_height, 0);
        camera.aspect_ratio =
            camera.height > 0 ? lum_finite(fabsf(lum_json_float(lens, "xmag", 0)) / half_height, 0) : 0;
    } else {
        camera.field_of_view = lum_json_float(lens, "yfov", 0);
        camera.aspect_ratio = lum_json_float(lens, "aspectRatio", 0);
    }
    return camera;
}

static bool read_camera(const lum_gltf *gltf, uint32_t index)
{
    const json_t *json = lum_gltf_item(gltf, "cameras", index);
    const lum_camera_data projection = projection_of(json);
    if (!(projection.field_of_view > 0 || projection.height > 0))
        return LUM_WARN(gltf->decoder, "camera %u is missing, or has no \"yfov\" or \"ymag\"", index);
    if (gltf->cameras[index])
        return true;
    lum_camera_data *camera = lum_decoder_keep(gltf->decoder, 1, sizeof *camera);
    if (!camera)
        return false;
    *camera = projection;
    gltf->cameras[index] = camera;
    return (camera->name = lum_json_keep_name(gltf->decoder, json)) &&
           lum_gltf_read_extras(gltf, json, &camera->extras);
}

/* A damaged light or camera is a warning, since the meshes are usable without it. */
bool lum_gltf_read_details(const lum_gltf *gltf, const json_t *node, lum_node_details *details)
{
    const uint32_t light = lum_json_index(lum_json_extension(node, "KHR_lights_punctual"), "light");
    const uint32_t camera = lum_json_index(node, "camera");
    if ((light != LUM_NO_INDEX && !read_light(gltf, light)) || (camera != LUM_NO_INDEX && !read_camera(gltf, camera)))
        return false;
    details->light = light < json_array_size(lum_gltf_light_list(gltf)) ? gltf->lights[light] : NULL;
    details->camera = camera < lum_gltf_count(gltf, "cameras") ? gltf->cameras[camera] : NULL;
    return lum_gltf_read_extras(gltf, node, &details->extras);
}
