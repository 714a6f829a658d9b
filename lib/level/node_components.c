/* Works out the components of a node's entity: what the node is, then what its properties say, and last what those
 * leave to be taken from its mesh. */
#include "level/spawn.h"

#include <lumina/animation.h>
#include <lumina/body.h>
#include <lumina/character.h>
#include <lumina/navigation.h>

enum {
    PROPERTY_OWNERS = 4 /* a node's mesh, light and camera, and the node itself */
};

/* Blender exports 683 lux for each watt on a square metre, and pi of those make white look white. */
static const float lux_of_white = 683 * LUM_PI;

static const float least_thickness = 0.01f;

typedef struct property_groups {
    const lum_property_data *of[PROPERTY_OWNERS]; /* each may be NULL, and a later one overrules an earlier */
} property_groups;

static const lum_node_details *details_of(const lum_model_data *model, uint32_t node)
{
    static const lum_node_details none;
    return node != LUM_NO_INDEX && model->nodes[node].details ? model->nodes[node].details : &none;
}

/* The properties of a node with instances go to each of those, since they have its mesh. */
static property_groups groups_of(const lum_model_data *model, uint32_t node)
{
    const lum_node_details *own = details_of(model, node), *above = details_of(model, model->nodes[node].parent);
    const bool is_instance = node - above->first_instance < above->instance_count;
    const lum_property_data *extras = is_instance ? above->extras : own->instance_count ? NULL : own->extras;
    property_groups groups = { { own->instance_count ? NULL : own->mesh_extras, own->light ? own->light->extras : NULL,
                                 own->camera ? own->camera->extras : NULL, extras } };
    for (size_t i = 0; i < PROPERTY_OWNERS; i++)
        groups.of[i] = groups.of[i] && groups.of[i]->kind == LUM_PROPERTY_OBJECT ? groups.of[i] : NULL;
    return groups;
}

/* Exporters write the second of their own accord. */
static bool is_internal(const char *name)
{
    return lum_property_is_hidden(name) || strcmp(name, "targetNames") == 0;
}

static bool is_within_rig(const lum_spawn *spawn, uint32_t node)
{
    return spawn->parts->nodes[node].is_posed && spawn->parts->nodes[node].rig != node;
}

bool lum_spawn_wants_entity(const lum_spawn *spawn, uint32_t node)
{
    const lum_node_details *details = details_of(spawn->model, node);
    if (!is_within_rig(spawn, node) || details->light || details->camera)
        return true;
    const property_groups groups = groups_of(spawn->model, node);
    for (size_t i = 0; i < PROPERTY_OWNERS; i++)
        for (uint32_t k = 0; groups.of[i] && k < groups.of[i]->item_count; k++)
            if (lum_property_component(spawn->world, groups.of[i]->items[k].name))
                return true;
    return false;
}

bool lum_draft_is_free(const lum_draft *draft)
{
    const lum_body *body = lum_draft_find(draft, LUM_BODY);
    return (body && body->kind == LUM_BODY_DYNAMIC) || lum_draft_find(draft, LUM_CHARACTER);
}

/* Returns NULL after lum_fail. */
static void *add(lum_spawn *spawn, lum_component component)
{
    return lum_draft_add(&spawn->draft, lum_world_type(spawn->world, component));
}

static float to_srgb(float linear)
{
    return linear > 0.0031308f ? 1.055f * lum_pow(linear, 1 / 2.4f) - 0.055f : 12.92f * linear;
}

static bool add_light(lum_spawn *spawn, const lum_light_data *data)
{
    lum_light *light = add(spawn, LUM_LIGHT);
    if (!light)
        return false;
    light->kind = data->kind == LUM_PUNCTUAL_DIRECTIONAL ? LUM_LIGHT_SUN
                  : data->kind == LUM_PUNCTUAL_SPOT      ? LUM_LIGHT_SPOT
                                                         : LUM_LIGHT_POINT;
    light->outer_angle = data->outer_cone_angle;
    light->inner_angle = data->inner_cone_angle;
    light->color = (lum_color){ to_srgb(data->color.x), to_srgb(data->color.y), to_srgb(data->color.z), 1 };
    light->intensity = data->intensity / lux_of_white;
    light->range = data->range;
    return true;
}

/* Its priority is below the default, so that it gives way to the game's own. */
static bool add_camera(lum_spawn *spawn, const lum_camera_data *data)
{
    lum_camera *camera = add(spawn, LUM_CAMERA);
    if (camera)
        *camera = (lum_camera){ data->field_of_view, data->height, data->near_plane, data->far_plane, .priority = -1 };
    return camera;
}

static bool add_own_components(lum_spawn *spawn, uint32_t node)
{
    const lum_part_node *part = &spawn->parts->nodes[node];
    const lum_node_details *details = details_of(spawn->model, node);
    lum_transform *transform = add(spawn, LUM_TRANSFORM);
    if (transform)
        *transform = spawn->nodes[node].local;
    return transform && (!part->part || part->rig != node || add(spawn, LUM_MODEL)) &&
           (!details->light || add_light(spawn, details->light)) &&
           (!details->camera || add_camera(spawn, details->camera));
}

static lum_status apply_properties(lum_spawn *spawn, uint32_t node)
{
    const property_groups groups = groups_of(spawn->model, node);
    for (size_t i = 0; i < PROPERTY_OWNERS; i++) {
        for (uint32_t k = 0; groups.of[i] && k < groups.of[i]->item_count; k++) {
            const lum_property_data *property = &groups.of[i]->items[k];
            if (!is_internal(property->name) &&
                lum_property_apply(spawn->world, property, &spawn->source, &spawn->draft) != LUM_OK)
                return lum_error_status();
        }
    }
    return LUM_OK;
}

/* A property may have put another model in the place of the node's own. */
static void complete_model(const lum_spawn *spawn, const lum_model_part *part, lum_model *model)
{
    if (model->asset.id || model->mesh.id || (!part && !model->node.id))
        return;
    model->asset = spawn->asset;
    model->node = model->node.id ? model->node : part->id;
}

static void give_triangles(const lum_spawn *spawn, const lum_model_part *part, lum_shape *shape)
{
    const lum_model *model = lum_draft_find(&spawn->draft, LUM_MODEL);
    const bool is_drawn = model && model->asset.id;
    if (shape->model.id || (!is_drawn && !part && !shape->node.id))
        return;
    shape->model = is_drawn ? model->asset : spawn->asset;
    if (!shape->node.id)
        shape->node = is_drawn ? model->node : part->id;
}

static float at_least_thick(float size, float scale)
{
    return scale != 0 ? lum_max(size, least_thickness / fabsf(scale)) : size;
}

/* Only what is still zero is filled in. A capsule takes the narrower way across, since arms stick out. */
static void fit_to_bounds(lum_bounds bounds, lum_vec3 scale, lum_shape *shape)
{
    const lum_vec3 span = lum_vec3_subtract(bounds.max, bounds.min);
    const lum_vec3 size = { at_least_thick(span.x, scale.x), at_least_thick(span.y, scale.y),
                            at_least_thick(span.z, scale.z) };
    const bool is_box = shape->kind == LUM_SHAPE_BOX, is_capsule = shape->kind == LUM_SHAPE_CAPSULE;
    if (is_box ? lum_vec3_length(shape->size) > 0 : shape->radius != 0 && (!is_capsule || shape->height != 0))
        return;
    if (is_box)
        shape->size = size;
    else if (shape->radius == 0)
        shape->radius =
            (is_capsule ? lum_min(lum_min(size.x, size.z), size.y) : lum_max(lum_max(size.x, size.z), size.y)) / 2;
    if (is_capsule && shape->height == 0)
        shape->height = size.y;
    if (lum_vec3_length(shape->position) == 0)
        shape->position = lum_vec3_lerp(bounds.min, bounds.max, 0.5f);
}

/* A node with no mesh is as large as Blender draws an empty. A model that a property names has not loaded yet, so its
 * capsule is a person's. */
static void complete_shape(const lum_spawn *spawn, uint32_t node, lum_shape *shape)
{
    static const lum_bounds of_empty = { { -1, -1, -1 }, { 1, 1, 1 } };
    static const lum_bounds of_person = { { -0.4f, 0, -0.4f }, { 0.4f, 1.8f, 0.4f } };
    const lum_model *model = lum_draft_find(&spawn->draft, LUM_MODEL);
    const bool is_person = shape->kind == LUM_SHAPE_CAPSULE && model && model->asset.id;
    const lum_model_part *part = spawn->parts->nodes[node].part;
    const bool has_mesh = part && (part->model.triangle_count || spawn->model->nodes[node].mesh_count);
    if (shape->kind == LUM_SHAPE_HULL || shape->kind == LUM_SHAPE_MESH)
        give_triangles(spawn, part, shape);
    else if (shape->kind != LUM_SHAPE_COMPOUND && shape->kind != LUM_SHAPE_TILES)
        fit_to_bounds(has_mesh    ? part->model.bounds
                      : is_person ? of_person
                                  : of_empty,
                      spawn->nodes[node].pose.scale, shape);
}

static bool attach_to_rig(lum_spawn *spawn, uint32_t node)
{
    const char *name = spawn->model->nodes[node].name;
    if (!*name || strlen(name) >= sizeof((lum_attachment){ 0 }).node) {
        lum_fail(LUM_ERROR_LIMIT, "to follow a skeleton, a node needs a name of 1 to 63 bytes");
        spawn->source.skip_invalid(&spawn->source, "attachment");
        return true;
    }
    lum_attachment *attachment = add(spawn, LUM_ATTACHMENT);
    if (attachment)
        memcpy(attachment->node, name, strlen(name) + 1);
    return attachment;
}

lum_status lum_spawn_draft_node(lum_spawn *spawn, uint32_t node)
{
    const lum_map_node *of_map = spawn->map ? &spawn->map->contents->nodes[node] : NULL;
    spawn->current = node;
    spawn->file = lum_version_name(spawn->parts->version);
    lum_draft_clear(&spawn->draft);
    if (!add_own_components(spawn, node) ||
        (of_map ? lum_spawn_draft_map_node(spawn, of_map) : apply_properties(spawn, node)) != LUM_OK)
        return lum_error_status();
    lum_model *model = lum_draft_find(&spawn->draft, LUM_MODEL);
    lum_collider *collider = lum_draft_find(&spawn->draft, LUM_COLLIDER);
    lum_nav_agent *agent = lum_draft_find(&spawn->draft, LUM_NAV_AGENT);
    if (agent)
        agent->flags |= LUM_NAV_FACES_PLUS_Z;
    if (model)
        complete_model(spawn, spawn->parts->nodes[node].part, model);
    if (!model && lum_draft_find(&spawn->draft, LUM_ANIMATOR)) {
        lum_fail(LUM_ERROR_INVALID, "the node has no model to animate; give it one with the property \"model\"");
        spawn->source.skip_invalid(&spawn->source, "animator");
    }
    if (collider && of_map && of_map->object && lum_spawn_fit_to_object(spawn, of_map->object, collider) != LUM_OK)
        return lum_error_status();
    if (collider)
        complete_shape(spawn, node, &collider->shape);
    if (is_within_rig(spawn, node) && !lum_draft_is_free(&spawn->draft) && !attach_to_rig(spawn, node))
        return lum_error_status();
    return LUM_OK;
}
