/* Spawns a scene, or applies a new export to one that is there; the first is the second with no records.
 *
 * It is a three-way merge. Each node's components are drafted from the file and compared with the records of the last
 * export, and only those that differ are written. So what the game has changed since stays, unless the artist has
 * changed it too. Every entity has its handle before any is drafted, since properties refer to each other's. */
#include "level/spawn.h"

#include "base/hash.h"
#include "base/memory.h"
#include "spatial/world_pose.h"
#include "world/entity.h"
#include "world/former_names.h"

#include <stdlib.h>

static const char what[] = "a scene";

static const lum_type *type_of(const lum_spawn *spawn, lum_component component)
{
    return lum_world_type(spawn->world, component);
}

/* The entity of a node in a skeleton is a child of the rig's, whatever bones lie between. */
static void place_node(const lum_spawn *spawn, uint32_t index)
{
    const lum_part_node *part = &spawn->parts->nodes[index];
    const lum_node_data *data = &spawn->model->nodes[index];
    lum_spawned_node *node = &spawn->nodes[index];
    const bool is_own_rig = part->rig == index;
    node->parent = part->is_posed && !is_own_rig ? part->rig : data->parent;
    node->local = part->is_posed && is_own_rig ? LUM_TRANSFORM_IDENTITY : data->transform;
    if (data->parent != LUM_NO_INDEX && spawn->parts->nodes[data->parent].is_posed) {
        const lum_transform *above = data->parent == part->rig ? &spawn->model->nodes[data->parent].transform
                                                               : &spawn->nodes[data->parent].local;
        node->local = lum_transform_combine(above, &node->local);
    }
    node->pose = node->parent == LUM_NO_INDEX ? node->local
                                              : lum_transform_combine(&spawn->nodes[node->parent].pose, &node->local);
}

static lum_status create_entity(const lum_spawn *spawn, uint32_t index)
{
    lum_spawned_node *node = &spawn->nodes[index];
    const lum_scene_node origin = { spawn->root, .node = spawn->parts->nodes[index].id };
    node->former = (lum_record_span){ 0 };
    node->is_new = true;
    if (!(node->entity = lum_entity_create(spawn->world)).id)
        return lum_error_status();
    return lum_entity_set_now(spawn->world, node->entity, type_of(spawn, LUM_SCENE_NODE), &origin);
}

static lum_status find_entities(const lum_spawn *spawn, lum_record_span records)
{
    for (uint32_t i = 0; i < spawn->model->node_count; i++) {
        lum_spawned_node *node = &spawn->nodes[i];
        place_node(spawn, i);
        if (!lum_spawn_wants_entity(spawn, i))
            continue;
        node->former = lum_records_of_node(records, spawn->parts->nodes[i].id);
        if (node->former.count)
            node->entity = node->former.first->entity;
        else if (create_entity(spawn, i) != LUM_OK)
            return lum_error_status();
    }
    return LUM_OK;
}

/* Adds to a node's draft a LUM_FAMILY that has only its parent. One that can have none is placed relative to the root,
 * so that its record does not depend on where that is. */
static lum_status draft(lum_spawn *spawn, uint32_t index)
{
    const uint32_t parent = spawn->nodes[index].parent;
    lum_family *family =
        lum_spawn_draft_node(spawn, index) == LUM_OK ? lum_draft_add(&spawn->draft, type_of(spawn, LUM_FAMILY)) : NULL;
    if (!family)
        return lum_error_status();
    lum_transform *transform = lum_draft_find(&spawn->draft, LUM_TRANSFORM);
    if (!lum_draft_is_free(&spawn->draft))
        family->parent = parent == LUM_NO_INDEX ? spawn->root : spawn->nodes[parent].entity;
    else if (transform && parent != LUM_NO_INDEX)
        *transform = lum_transform_combine(&spawn->nodes[parent].pose, transform);
    return LUM_OK;
}

static bool is_record_of(const lum_scene_record *record, const lum_type *type)
{
    return record->type == type->name_hash || lum_former_is_name(type, record->type, UINT64_MAX);
}

static bool was_given(const lum_spawned_node *node, const lum_type *type, uint64_t value)
{
    for (size_t i = 0; i < node->former.count; i++)
        if (node->former.first[i].value == value && is_record_of(&node->former.first[i], type))
            return true;
    return false;
}

static bool has_changed(const lum_spawn *spawn, const lum_spawned_node *node)
{
    size_t count = 0;
    for (size_t i = 0; i < lum_draft_count(&spawn->draft); i++) {
        const lum_draft_entry *entry = lum_draft_at(&spawn->draft, i);
        if (!lum_draft_entry_counts(entry))
            continue;
        count++;
        if (!was_given(node, entry->type, lum_record_hash(entry->type, lum_draft_value(&spawn->draft, entry))))
            return true;
    }
    return count != node->former.count;
}

/* What the game has destroyed comes back only if the artist has changed it. */
static lum_status revive_changed(lum_spawn *spawn)
{
    for (uint32_t i = 0; i < spawn->model->node_count; i++) {
        const lum_spawned_node *node = &spawn->nodes[i];
        if (node->entity.id && !lum_world_is_alive(spawn->world, node->entity) &&
            (draft(spawn, i) != LUM_OK || (has_changed(spawn, node) && create_entity(spawn, i) != LUM_OK)))
            return lum_error_status();
    }
    return LUM_OK;
}

/* A node under one that the game has destroyed goes the same way. */
static lum_status set_parent(const lum_spawn *spawn, lum_entity entity, lum_entity parent)
{
    return parent.id && !lum_world_is_alive(spawn->world, parent) ? lum_entity_destroy(spawn->world, entity)
                                                                  : lum_entity_set_parent(spawn->world, entity, parent);
}

/* A nested scene keeps its records, so that another file, or none, takes the place of what it had. */
static lum_status set_scene(const lum_spawn *spawn, lum_entity entity, lum_asset asset)
{
    const lum_scene *old = lum_world_value(spawn->world, entity, LUM_SCENE.id);
    lum_scene scene = old ? *old : (lum_scene){ 0 };
    scene.asset = asset;
    return lum_entity_set_now(spawn->world, entity, type_of(spawn, LUM_SCENE), &scene);
}

static lum_status set_component(const lum_spawn *spawn, lum_entity entity, const lum_draft_entry *entry)
{
    const lum_type *type = entry->type;
    const void *value = lum_draft_value(&spawn->draft, entry);
    if (lum_draft_make_buffers(&spawn->draft, entry, spawn->world, entity) != LUM_OK)
        return lum_error_status();
    if (type->id == LUM_FAMILY.id)
        return set_parent(spawn, entity, ((const lum_family *)value)->parent);
    if (type->id == LUM_SCENE.id)
        return set_scene(spawn, entity, ((const lum_scene *)value)->asset);
    if (type->id != LUM_TRANSFORM.id || !lum_draft_is_free(&spawn->draft))
        return lum_entity_set_now(spawn->world, entity, type, value);
    const lum_transform in_world = lum_transform_combine(&spawn->root_pose, value);
    return lum_entity_set_now(spawn->world, entity, type, &in_world);
}

static lum_status remove_component(const lum_spawn *spawn, const lum_scene_record *record)
{
    for (size_t id = 0; id < spawn->world->type_end; id++) {
        const lum_type *type = lum_world_type_at(spawn->world, id);
        if (!type || type->kind != LUM_KIND_COMPONENT || !is_record_of(record, type))
            continue;
        if (id == LUM_SCENE.id)
            return set_scene(spawn, record->entity, (lum_asset){ 0 });
        return type->setter ? LUM_OK : lum_entity_remove_now(spawn->world, record->entity, type, NULL);
    }
    return LUM_OK;
}

static bool is_drafted(const lum_draft *draft, const lum_scene_record *record)
{
    for (size_t i = 0; i < lum_draft_count(draft); i++)
        if (lum_draft_entry_counts(lum_draft_at(draft, i)) && is_record_of(record, lum_draft_at(draft, i)->type))
            return true;
    return false;
}

/* A transform means something else under another parent, so it is written whenever that is. */
static lum_status write_components(lum_spawn *spawn, uint32_t index)
{
    const lum_spawned_node *node = &spawn->nodes[index];
    const lum_type *family = type_of(spawn, LUM_FAMILY);
    const bool has_new_parent =
        !was_given(node, family, lum_record_hash(family, lum_draft_find(&spawn->draft, LUM_FAMILY)));
    for (size_t i = 0; i < lum_draft_count(&spawn->draft); i++) {
        const lum_draft_entry *entry = lum_draft_at(&spawn->draft, i);
        const char *value = lum_draft_value(&spawn->draft, entry);
        if (!lum_draft_entry_counts(entry))
            continue;
        const lum_scene_record record = { spawn->parts->nodes[index].id, node->entity, entry->type->name_hash,
                                          lum_record_hash(entry->type, value) };
        const bool is_due =
            !was_given(node, entry->type, record.value) || (has_new_parent && entry->type->id == LUM_TRANSFORM.id);
        if (!lum_vector_append(&spawn->records, &record, sizeof record, what) ||
            (is_due && lum_world_is_alive(spawn->world, node->entity) &&
             set_component(spawn, node->entity, entry) != LUM_OK))
            return lum_error_status();
    }
    return LUM_OK;
}

static lum_status update_entities(lum_spawn *spawn)
{
    for (uint32_t i = 0; i < spawn->model->node_count; i++) {
        const lum_spawned_node *node = &spawn->nodes[i];
        if (node->entity.id && (draft(spawn, i) != LUM_OK || write_components(spawn, i) != LUM_OK))
            return lum_error_status();
        for (size_t k = 0; k < node->former.count && lum_world_is_alive(spawn->world, node->entity); k++)
            if (!is_drafted(&spawn->draft, &node->former.first[k]) &&
                remove_component(spawn, &node->former.first[k]) != LUM_OK)
                return lum_error_status();
    }
    return LUM_OK;
}

/* After the nodes that stay have been given their new parents. */
static void destroy_removed(const lum_spawn *spawn, lum_record_span records)
{
    for (size_t i = 0; i < records.count; i++) {
        const lum_part_node *node = lum_id_map_find(&spawn->parts->by_id, records.first[i].node.id);
        if (!node || spawn->nodes[node - spawn->parts->nodes].entity.id != records.first[i].entity.id)
            lum_entity_destroy_now(spawn->world, records.first[i].entity, NULL, NULL);
    }
}

/* The world would work it out only at the tick's end, and a game asks where its spawn points are before that. */
static void set_global_transform(lum_world *world, lum_entity entity)
{
    const lum_family *family = lum_world_value(world, entity, LUM_FAMILY.id);
    const lum_transform *local = lum_world_value(world, entity, LUM_TRANSFORM.id);
    const lum_transform *above = family ? lum_world_value(world, family->parent, LUM_GLOBAL_TRANSFORM.id) : NULL;
    if (above)
        *(lum_transform *)lum_world_edit_value(world, entity, LUM_GLOBAL_TRANSFORM.id) =
            lum_transform_combine(above, local ? local : &LUM_TRANSFORM_IDENTITY);
}

/* An entity goes without a name that is too long, or is another's already. */
static lum_status finish_new_entities(const lum_spawn *spawn)
{
    lum_transform *root_pose = lum_world_edit_value(spawn->world, spawn->root, LUM_GLOBAL_TRANSFORM.id);
    if (root_pose)
        *root_pose = spawn->root_pose;
    for (uint32_t i = 0; i < spawn->model->node_count; i++) {
        const lum_entity entity = spawn->nodes[i].entity;
        const char *name = spawn->model->nodes[i].name;
        if (!spawn->nodes[i].is_new || !lum_world_is_alive(spawn->world, entity))
            continue;
        set_global_transform(spawn->world, entity);
        if (*name && strlen(name) < sizeof(lum_name) && !lum_entity_find(spawn->world, name).id &&
            lum_entity_set_name(spawn->world, entity, name) != LUM_OK)
            return lum_error_status();
    }
    return LUM_OK;
}

/* Their buffer keeps its handle, so a change to a tile set leaves the layers as the game has them. */
static lum_status update_tile_types(const lum_spawn *spawn)
{
    const lum_map_contents *map = spawn->map->contents;
    const lum_draft_buffer types = { .element = type_of(spawn, LUM_TILE_TYPES), map->types, map->type_count };
    const uint64_t hash = lum_hash_bytes(map->types, map->type_count * sizeof *map->types);
    lum_scene *scene = lum_world_edit_value(spawn->world, spawn->root, LUM_SCENE.id);
    if (hash != scene->tile_types_hash &&
        lum_draft_store_buffer(&types, spawn->world, spawn->root, &scene->tile_types) != LUM_OK)
        return lum_error_status();
    scene->tile_types_hash = hash;
    return LUM_OK;
}

static lum_status merge(lum_spawn *spawn, lum_record_span records, bool logs)
{
    if ((spawn->map && update_tile_types(spawn) != LUM_OK) || find_entities(spawn, records) != LUM_OK ||
        revive_changed(spawn) != LUM_OK)
        return lum_error_status();
    spawn->skipped_count = 0;
    spawn->logs = logs;
    if (update_entities(spawn) != LUM_OK)
        return lum_error_status();
    lum_spawn_log_total(spawn);
    destroy_removed(spawn, records);
    if (!lum_world_is_alive(spawn->world, spawn->root))
        return lum_fail(LUM_ERROR_INVALID, "its root had been made a child of one of its own nodes");
    if (finish_new_entities(spawn) != LUM_OK)
        return lum_error_status();
    ((lum_scene *)lum_world_edit_value(spawn->world, spawn->root, LUM_SCENE.id))->skipped_count = spawn->skipped_count;
    return lum_records_store(spawn->world, spawn->root, &spawn->records);
}

/* After a failure no record leads to the new entities, so they go again. */
static void end_spawn(lum_spawn *spawn, lum_status status)
{
    for (uint32_t i = 0; status != LUM_OK && i < spawn->model->node_count; i++)
        if (spawn->nodes[i].is_new)
            lum_entity_destroy_now(spawn->world, spawn->nodes[i].entity, NULL, NULL);
    free(spawn->nodes);
    lum_vector_free(&spawn->records);
    lum_draft_free(&spawn->draft);
    lum_vector_free(&spawn->boxes);
    lum_vector_free(&spawn->names);
    lum_id_map_free(&spawn->by_key, NULL);
    lum_id_map_free(&spawn->unknown_names, NULL);
}

static lum_transform pose_in_world(const lum_world *world, lum_entity entity)
{
    const lum_transform *local = lum_world_value(world, entity, LUM_TRANSFORM.id);
    const lum_family *family = lum_world_value(world, entity, LUM_FAMILY.id);
    return lum_pose_of(world, local ? local : &LUM_TRANSFORM_IDENTITY, family ? family : &(lum_family){ 0 });
}

lum_status lum_scene_update(lum_levels *levels, lum_entity root, lum_asset_version *version, bool logs)
{
    static const lum_model_data no_model;
    static const lum_model_parts no_parts;
    lum_world *world = levels->engine->world;
    const lum_scene scene = *(const lum_scene *)lum_world_value(world, root, LUM_SCENE.id);
    const lum_map_file *map = version && version->kind == LUM_ASSET_KIND_MAP ? version->map : NULL;
    lum_spawn spawn = { map ? lum_map_references : lum_node_references,
                        levels,
                        world,
                        root,
                        pose_in_world(world, root),
                        scene.asset,
                        .model = version ? version->model : &no_model,
                        .parts = version ? lum_model_parts_of(version) : &no_parts,
                        .map = map };
    if (!spawn.parts || !(spawn.nodes = lum_allocate(spawn.model->node_count, sizeof *spawn.nodes, what)))
        return lum_error_status();
    const lum_status status = merge(&spawn, lum_records_of(world, &scene), logs);
    end_spawn(&spawn, status);
    if (status != LUM_OK)
        return status;
    const lum_scene_spawned event = { root, scene.asset, spawn.skipped_count, .is_update = scene.records.id != 0 };
    return lum_event_emit_now(world, (lum_entity){ 0 }, type_of(&spawn, LUM_SCENE_SPAWNED), &event);
}
