/* Resolves the names of nodes and files in a scene's properties, and logs the properties that are skipped. */
#include "asset/name.h"
#include "base/hash.h"
#include "level/spawn.h"
#include "world/field_lookup.h"
#include "world/raw_access.h"

#include <lumina/log.h>

#include <stdio.h>
#include <stdlib.h>

enum {
    MOST_LOGGED = 20, /* of each kind */
    LONGEST_CLIMB = 256,
};

typedef struct named_node {
    lum_node name;
    uint32_t index;
} named_node;

typedef struct place {
    char text[320];
} place;

static lum_spawn *spawn_of(lum_property_source *source)
{
    return LUM_CONTAINER_OF(source, lum_spawn, source);
}

static int by_name_and_index(const void *first, const void *second)
{
    const named_node *a = first, *b = second;
    return a->name.id != b->name.id ? (a->name.id > b->name.id) - (a->name.id < b->name.id)
                                    : (a->index > b->index) - (a->index < b->index);
}

static bool sort_names(lum_spawn *spawn)
{
    const uint32_t count = spawn->model->node_count;
    named_node *names = lum_vector_push(&spawn->names, count * sizeof *names, "the names of a scene's nodes");
    if (!names)
        return false;
    for (uint32_t i = 0; i < count; i++)
        names[i] = (named_node){ lum_node_named(spawn->model->nodes[i].name), i };
    qsort(names, count, sizeof *names, by_name_and_index);
    return true;
}

/* 1 more than the index of two nodes' lowest common ancestor, so a nearer one gives more; or 0 if none is in reach. */
static uint32_t kinship(const lum_model_data *model, uint32_t a, uint32_t b)
{
    for (int steps = 0; a != b && steps < LONGEST_CLIMB; steps++) {
        uint32_t *lower = a + 1 > b + 1 ? &a : &b;
        *lower = model->nodes[*lower].parent;
    }
    return a == b ? a + 1 : 0;
}

/* Each instance of one of Blender's collections repeats its names, so the nearest in the tree is the one that is meant.
 * Nodes come depth first, which makes that the last of its name before the current node, or the first after. */
static uint32_t nearest_named(const lum_spawn *spawn, const char *name)
{
    const named_node *names = LUM_ITEMS(&spawn->names, named_node), wanted = { lum_node_named(name), spawn->current };
    const size_t count = spawn->model->node_count;
    size_t next = 0;
    for (size_t end = count; next < end;) {
        const size_t middle = next + (end - next) / 2;
        if (by_name_and_index(&names[middle], &wanted) < 0)
            next = middle + 1;
        else
            end = middle;
    }
    const uint32_t before = next && names[next - 1].name.id == wanted.name.id ? names[next - 1].index : LUM_NO_INDEX;
    const uint32_t after = next < count && names[next].name.id == wanted.name.id ? names[next].index : LUM_NO_INDEX;
    if (before == LUM_NO_INDEX || after == LUM_NO_INDEX)
        return LUM_MIN(before, after);
    return kinship(spawn->model, after, wanted.index) > kinship(spawn->model, before, wanted.index) ? after : before;
}

/* One of the scene's own that still has the name is about to be destroyed. */
static lum_entity find_outside(const lum_spawn *spawn, const char *name)
{
    const lum_entity entity = lum_entity_find(spawn->world, name);
    const lum_scene_node *origin = lum_world_value(spawn->world, entity, LUM_SCENE_NODE.id);
    return origin && origin->scene.id == spawn->root.id ? (lum_entity){ 0 } : entity;
}

static lum_entity find_entity(lum_property_source *source, const char *name)
{
    lum_spawn *spawn = spawn_of(source);
    if (!spawn->names.length && !sort_names(spawn))
        return (lum_entity){ 0 };
    const uint32_t node = nearest_named(spawn, name);
    const lum_entity entity = node == LUM_NO_INDEX ? find_outside(spawn, name) : spawn->nodes[node].entity;
    if (!entity.id && node != LUM_NO_INDEX)
        lum_fail(LUM_ERROR_INVALID, "\"%.100s\" is part of a skeleton, and has no entity", name);
    else if (!entity.id)
        lum_fail(LUM_ERROR_INVALID, "no node and no entity is named \"%.100s\"", name);
    return entity;
}

static bool index_keys(lum_spawn *spawn)
{
    const uint64_t *keys = spawn->map->keys;
    for (uint32_t i = 0; i < spawn->model->node_count; i++) {
        if (!lum_id_map_find(&spawn->by_key, keys[i]) &&
            !lum_id_map_add(&spawn->by_key, keys[i], &spawn->nodes[i], "the IDs of a map's objects")) {
            lum_id_map_free(&spawn->by_key, NULL);
            return false;
        }
    }
    return true;
}

static lum_entity find_numbered(lum_property_source *source, double number)
{
    lum_spawn *spawn = spawn_of(source);
    if (!spawn->by_key.count && !index_keys(spawn))
        return (lum_entity){ 0 };
    const bool is_id = number > 0 && number <= UINT32_MAX && number == (uint32_t)number;
    const lum_spawned_node *node =
        is_id ? lum_id_map_find(&spawn->by_key, LUM_MAP_OBJECT_KEY | (uint32_t)number) : NULL;
    if (!node)
        lum_fail(LUM_ERROR_INVALID, "no object has the ID %.12g", number);
    return node ? node->entity : (lum_entity){ 0 };
}

/* Every path of Tiled's starts from the file's own folder, and Blender begins one with // to say so. */
static lum_asset load_asset(lum_property_source *source, const char *path)
{
    const lum_spawn *spawn = spawn_of(source);
    char name[LUM_NAME_SIZE];
    const bool is_blenders = strncmp(path, "//", 2) == 0;
    const bool is_relative = spawn->map || is_blenders || strncmp(path, "./", 2) == 0 || strncmp(path, "../", 3) == 0;
    if (is_relative && !lum_name_spell(name, spawn->file, path + (is_blenders ? 2 : 0), 0)) {
        lum_fail(LUM_ERROR_INVALID, "\"%.100s\" cannot be the path of an asset", path);
        return (lum_asset){ 0 };
    }
    return lum_asset_load_with(spawn->levels->engine, is_relative ? name : path, LUM_ASSET_CONFINED);
}

static place place_of(const lum_spawn *spawn)
{
    place where;
    const char *file = lum_version_name(spawn->parts->version), *name = spawn->model->nodes[spawn->current].name;
    const lum_map_outline *object = spawn->map ? spawn->map->contents->nodes[spawn->current].object : NULL;
    if (object)
        snprintf(where.text, sizeof where.text, "object %u%s%.80s%s of \"%.200s\"", object->component.id,
                 *name ? " \"" : "", name, *name ? "\"" : "", file);
    else if (spawn->map && spawn->current == spawn->map->data.layer_count + spawn->map->data.object_count)
        snprintf(where.text, sizeof where.text, "\"%.200s\"", file);
    else if (*name || spawn->map)
        snprintf(where.text, sizeof where.text, "%s \"%.100s\" of \"%.200s\"", spawn->map ? "layer" : "node", name,
                 file);
    else
        snprintf(where.text, sizeof where.text, "node %u of \"%.200s\"", spawn->current, file);
    return where;
}

/* An add-on leaves the same name on every object, so each is logged only for its first. */
static void skip_unknown(lum_property_source *source, const char *name)
{
    lum_spawn *spawn = spawn_of(source);
    const int length = (int)LUM_MIN(strcspn(name, "."), LUM_MAX_NAME_LENGTH);
    const uint64_t key = lum_hash_bytes(name, (size_t)length);
    spawn->skipped_count++;
    if (!spawn->logs || spawn->unknown_names.count == MOST_LOGGED || lum_id_map_find(&spawn->unknown_names, key) ||
        !lum_id_map_add(&spawn->unknown_names, key, spawn, "a message"))
        return;
    lum_guess guess = lum_type_guess(spawn->world, name, LUM_KIND_COMPONENT, false);
    LUM_LOG_WARNING("level", "%s: \"%.100s\" is skipped: there is no component \"%.*s\"%s", place_of(spawn).text, name,
                    length, name, lum_guess_hint(&guess, ""));
}

static void skip_invalid(lum_property_source *source, const char *path)
{
    lum_spawn *spawn = spawn_of(source);
    const char *cause = lum_error_message();
    spawn->skipped_count++;
    if (spawn->logs && spawn->invalid_count++ < MOST_LOGGED)
        LUM_LOG_ERROR("level", "%s: \"%.100s\" is skipped: %s", place_of(spawn).text, path, cause);
}

const lum_property_source lum_node_references = { find_entity, load_asset, NULL, skip_unknown, skip_invalid, false };
const lum_property_source lum_map_references = { find_entity,  load_asset,   find_numbered,
                                                 skip_unknown, skip_invalid, true };

void lum_spawn_log_total(const lum_spawn *spawn)
{
    if (spawn->logs && spawn->skipped_count > spawn->unknown_names.count + LUM_MIN(spawn->invalid_count, MOST_LOGGED))
        LUM_LOG_WARNING("level", "\"%s\" has %u properties that are skipped, in all",
                        lum_version_name(spawn->parts->version), spawn->skipped_count);
}
