/* Works out the components of a Tiled map's layer or object: what it is, and then what its class and properties say. */
#include "level/spawn.h"
#include "world/field_lookup.h"
#include "world/raw_access.h"

#include <lumina/body.h>

#include <stdio.h>

/* Returns NULL after lum_fail. */
static void *add(lum_spawn *spawn, lum_component component, const void *value)
{
    const lum_type *type = lum_world_type(spawn->world, component);
    void *drafted = lum_draft_add(&spawn->draft, type);
    return drafted ? memcpy(drafted, value, type->size) : NULL;
}

static bool add_buffer(lum_spawn *spawn, lum_buffer *field, lum_component element, const void *values, size_t count)
{
    return lum_draft_add_buffer(&spawn->draft, field, lum_world_type(spawn->world, element), values, count);
}

static bool add_grid(lum_spawn *spawn, const lum_map_grid *grid)
{
    lum_tile_map *map = add(spawn, LUM_TILE_MAP, &grid->component);
    if (!map)
        return false;
    map->types = ((const lum_scene *)lum_world_value(spawn->world, spawn->root, LUM_SCENE.id))->tile_types;
    return add_buffer(spawn, &map->tiles, LUM_TILES, grid->tiles, (size_t)map->width * map->height) &&
           (!grid->types || add_buffer(spawn, &map->types, LUM_TILE_TYPES, grid->types, grid->type_count));
}

static bool add_object(lum_spawn *spawn, const lum_map_outline *outline)
{
    lum_map_object *object = add(spawn, LUM_MAP_OBJECT, &outline->component);
    return object &&
           (!outline->points ||
            add_buffer(spawn, &object->points, LUM_MAP_POINTS, outline->points, outline->point_count)) &&
           (!outline->text || add_buffer(spawn, &object->text, LUM_BYTES, outline->text, strlen(outline->text) + 1));
}

/* What a collider is if the node gets one, unless its properties say otherwise. */
static bool prepare_collider(lum_spawn *spawn, const lum_map_node *node)
{
    const lum_map_object *object = node->object ? &node->object->component : NULL;
    const lum_draft_entry *entry = lum_draft_open(&spawn->draft, lum_world_type(spawn->world, LUM_COLLIDER));
    if (!entry)
        return false;
    lum_shape *shape = &((lum_collider *)(void *)lum_draft_value(&spawn->draft, entry))->shape;
    if (!object) {
        shape->kind = node->grid ? LUM_SHAPE_TILES : LUM_SHAPE_BOX;
        return true;
    }
    shape->position = lum_vec3_make(object->center.x, object->center.y, 0);
    if (object->shape == LUM_MAP_POLYGON || object->shape == LUM_MAP_POLYLINE)
        shape->kind = LUM_SHAPE_COMPOUND;
    else if (object->shape == LUM_MAP_ELLIPSE || object->shape == LUM_MAP_CAPSULE)
        shape->kind = object->size.x == object->size.y ? LUM_SHAPE_SPHERE : LUM_SHAPE_CAPSULE;
    return true;
}

/* Tiled's editor gives an object the members of its class as properties, so a field of the class comes first. */
static lum_status apply(lum_spawn *spawn, const lum_type *class_type, const lum_property_data *property)
{
    char name[LUM_MAX_NAME_LENGTH + LUM_MAX_PATH_LENGTH + 64];
    lum_property_data member = *property;
    if (class_type && (!lum_property_component(spawn->world, property->name) ||
                       lum_field_look_up(class_type, property->name, &(lum_leaf){ 0 }) ||
                       lum_field_first_within(class_type, property->name))) {
        snprintf(name, sizeof name, "%s.%s", class_type->name, property->name);
        member.name = name;
    }
    return lum_property_apply(spawn->world, &member, &spawn->source, &spawn->draft);
}

static lum_status apply_properties(lum_spawn *spawn, const lum_map_node *node)
{
    const lum_property_data class_name = { node->class_name, "", .number = 1, .kind = LUM_PROPERTY_BOOL };
    const lum_type *class_type =
        lum_type_look_up(spawn->world, node->class_name, strlen(node->class_name), LUM_KIND_COMPONENT);
    if (*node->class_name && !lum_property_is_hidden(node->class_name) &&
        lum_property_apply(spawn->world, &class_name, &spawn->source, &spawn->draft) != LUM_OK)
        return lum_error_status();
    for (const lum_map_property *next = node->properties; next && next < node->properties + node->property_count;
         next++) {
        spawn->file = next->file;
        if (!lum_property_is_hidden(next->value.name) && apply(spawn, class_type, &next->value) != LUM_OK)
            return lum_error_status();
    }
    return LUM_OK;
}

lum_status lum_spawn_draft_map_node(lum_spawn *spawn, const lum_map_node *node)
{
    if ((node->sprite && !add(spawn, LUM_SPRITE, node->sprite)) || (node->grid && !add_grid(spawn, node->grid)) ||
        (node->object && !add_object(spawn, node->object)) || !prepare_collider(spawn, node))
        return lum_error_status();
    return apply_properties(spawn, node);
}
