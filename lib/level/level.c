/* The calls and the types of scenes, and when each copy of one is brought up to date.
 *
 * A scene's revision is a hash of its files, as the ticks see them. It is state, so loading, a new export, a rewind and
 * a save from before a patch are all one case: the revision differs as a tick begins. */
#include "level/level.h"

#include "base/hash.h"
#include "base/sized_struct.h"
#include "level/spawn.h"
#include "world/access_check.h"
#include "world/builtin.h"
#include "world/entity.h"
#include "world/raw_access.h"

#include <lumina/animation.h>
#include <lumina/log.h>

_Static_assert(sizeof(lum_scene) == 64 && sizeof(lum_scene_node) == 32 && sizeof(lum_scene_spawned) == 32 &&
                   sizeof(lum_map_object) == 64,
               "modules compile these sizes in");

enum {
    MAX_NESTING = 16
};

/* 0 while the model is loading or has failed, which leaves the scene as it is. */
static uint64_t revision_of(const lum_levels *levels, lum_asset asset)
{
    const lum_asset_version *version = asset.id ? lum_assets_find_for_tick(levels->assets, asset) : NULL;
    if (asset.id && lum_version_state(version) != LUM_ASSET_READY)
        return 0;
    return lum_hash_step(asset.id, version ? version->fingerprint : 0) | 1;
}

static lum_status check_nesting(const lum_world *world, lum_entity root, lum_asset asset)
{
    const lum_scene_node *node = lum_world_value(world, root, LUM_SCENE_NODE.id);
    for (int depth = 1; node; depth++, node = lum_world_value(world, node->scene, LUM_SCENE_NODE.id)) {
        const lum_scene *outer = lum_world_value(world, node->scene, LUM_SCENE.id);
        if (outer && outer->asset.id == asset.id)
            return lum_fail(LUM_ERROR_INVALID, "it would be inside itself");
        if (depth == MAX_NESTING)
            return lum_fail(LUM_ERROR_LIMIT, "scenes nest at most %d deep", MAX_NESTING);
    }
    return LUM_OK;
}

/* The revision is taken even if it fails, so that a failure is told once. Skipped properties are logged once for each
 * export, however many copies there are and however often a tick is run again. */
static lum_status update(lum_levels *levels, lum_entity root)
{
    lum_world *world = levels->engine->world;
    const lum_scene *scene = lum_world_value(world, root, LUM_SCENE.id);
    const uint64_t revision = scene ? revision_of(levels, scene->asset) : 0;
    if (!revision || revision == scene->revision)
        return LUM_OK;
    const lum_asset asset = scene->asset;
    ((lum_scene *)lum_world_edit_value(world, root, LUM_SCENE.id))->revision = revision;
    if (!asset.id)
        return lum_scene_update(levels, root, NULL, false);
    lum_asset_version *version = lum_assets_find_for_tick(levels->assets, asset);
    const bool logs = !lum_id_map_find(&levels->reported, revision) &&
                      lum_id_map_add(&levels->reported, revision, levels, "a message");
    if (version->kind != LUM_ASSET_KIND_MODEL && version->kind != LUM_ASSET_KIND_MAP)
        lum_fail(LUM_ERROR_INVALID, "it is not a model or a map");
    else if (check_nesting(world, root, asset) == LUM_OK && lum_scene_update(levels, root, version, logs) == LUM_OK)
        return LUM_OK;
    return lum_fail(lum_error_status(), "cannot spawn \"%s\" at %s: %s", lum_version_name(version),
                    lum_world_label(world, root).text, lum_error_message());
}

static lum_status spawn_now(lum_world *world, lum_entity root, const lum_type *type, const void *scene)
{
    const lum_status status = lum_entity_set_now(world, root, type, scene);
    return status == LUM_OK ? update(lum_subsystem_state(world->engine, &lum_level_subsystem), root) : status;
}

lum_entity lum_scene_spawn(lum_engine *engine, lum_asset asset, const lum_transform *transform)
{
    lum_caller caller;
    if (!lum_subsystem_require(engine, &lum_level_subsystem, __func__) ||
        !lum_caller_enter(&caller, engine->world, __func__))
        return (lum_entity){ 0 };
    if (!lum_asset_name(engine, asset)) {
        lum_fail(LUM_ERROR_INVALID, "%s needs a model or a map from lum_asset_load", __func__);
        return (lum_entity){ 0 };
    }
    const lum_entity root = LUM_SPAWN(caller.world, { LUM_TRANSFORM, transform });
    const lum_scene scene = { .asset = asset };
    if (!root.id || lum_caller_change(&caller, spawn_now, root, lum_world_type(caller.world, LUM_SCENE), &scene,
                                      sizeof scene) == LUM_OK)
        return root;
    lum_entity_destroy(caller.world, root);
    return (lum_entity){ 0 };
}

/* What this reads changes only while no system runs. */
lum_entity lum_scene_find(lum_world *world, lum_entity scene, const char *name)
{
    LUM_REQUIRE_ARGUMENT(name, (lum_entity){ 0 });
    lum_caller caller;
    if (!lum_caller_enter(&caller, world, __func__) || !lum_caller_check_entity(&caller, scene))
        return (lum_entity){ 0 };
    const lum_scene *root = lum_world_value(world, lum_world_resolve(world, scene), LUM_SCENE.id);
    const lum_record_span found =
        root ? lum_records_of_node(lum_records_of(world, root), lum_node_named(name)) : (lum_record_span){ 0 };
    return found.count && lum_world_is_alive(world, found.first->entity) ? found.first->entity : (lum_entity){ 0 };
}

/* Spawning moves entities between tables, so the roots are listed first. */
static lum_status list_outdated(lum_levels *levels)
{
    const lum_world *world = levels->engine->world;
    levels->outdated.length = 0;
    for (size_t i = 0; i < lum_world_table_count(world); i++) {
        lum_table *table = lum_world_table_in_order(world, i);
        const lum_scene *scenes = lum_table_values(table, LUM_SCENE);
        uint64_t revision = 0;
        for (uint32_t row = 0; scenes && row < table->count; row++) {
            if (!row || scenes[row].asset.id != scenes[row - 1].asset.id)
                revision = revision_of(levels, scenes[row].asset);
            if (revision && revision != scenes[row].revision &&
                !lum_vector_append(&levels->outdated, &lum_table_entities(table)[row], sizeof(lum_entity), "a scene"))
                return lum_error_status();
        }
    }
    return LUM_OK;
}

static void report(const lum_levels *levels, lum_status status)
{
    if (status == LUM_OK)
        return;
    atomic_fetch_add(&levels->engine->world->failures, 1);
    LUM_LOG_ERROR("level", "%s", lum_error_message());
}

static void begin_tick(void *state)
{
    lum_levels *levels = state;
    report(levels, list_outdated(levels));
    for (size_t i = 0; i < LUM_ITEM_COUNT(&levels->outdated, lum_entity); i++)
        report(levels, update(levels, LUM_ITEMS(&levels->outdated, lum_entity)[i]));
}

/* For the nodes that are no descendants of their root, as dynamic bodies are not. */
static lum_status destroy_orphans(lum_batch *batch)
{
    const lum_scene_node *nodes = lum_batch_read(batch, LUM_SCENE_NODE);
    lum_status status = LUM_OK;
    bool is_orphan = false;
    for (size_t i = 0; status == LUM_OK && i < batch->count; i++) {
        if (!i || nodes[i].scene.id != nodes[i - 1].scene.id)
            is_orphan = !lum_world_is_alive(batch->world, nodes[i].scene);
        if (is_orphan)
            status = lum_entity_destroy(batch->world, batch->entities[i]);
    }
    return status;
}

/* The new code may have the components and the fields that properties were skipped for. */
static void commit_reload(void *state)
{
    lum_levels *levels = state;
    lum_world *world = levels->engine->world;
    for (size_t i = 0; i < lum_world_table_count(world); i++) {
        lum_table *table = lum_world_table_in_order(world, i);
        const lum_scene *scenes = lum_table_values(table, LUM_SCENE);
        for (uint32_t row = 0; scenes && row < table->count; row++)
            if (scenes[row].skipped_count)
                ((lum_scene *)lum_world_edit_value(world, lum_table_entities(table)[row], LUM_SCENE.id))->revision = 0;
    }
}

static lum_status declare_types(lum_world *world)
{
    const lum_builtin builtins[] = {
        { LUM_SCENE_RECORDS,
          LUM_BUILTIN(lum_scene_record, LUM_KIND_BUFFER, NULL, LUM_FIELD(lum_scene_record, node),
                      LUM_FIELD(lum_scene_record, entity), LUM_FIELD(lum_scene_record, type),
                      LUM_FIELD(lum_scene_record, value)),
          NULL },
        { LUM_SCENE,
          LUM_BUILTIN(lum_scene, LUM_KIND_COMPONENT, NULL, LUM_FIELD(lum_scene, asset), LUM_FIELD(lum_scene, revision),
                      LUM_FIELD(lum_scene, records), LUM_FIELD(lum_scene, tile_types),
                      LUM_FIELD(lum_scene, tile_types_hash), LUM_FIELD(lum_scene, skipped_count),
                      LUM_FIELD(lum_scene, reserved)),
          "lum_scene_spawn" },
        { LUM_SCENE_NODE,
          LUM_BUILTIN(lum_scene_node, LUM_KIND_COMPONENT, NULL, LUM_FIELD(lum_scene_node, scene),
                      LUM_FIELD(lum_scene_node, node), LUM_FIELD(lum_scene_node, reserved)),
          "lum_scene_spawn" },
        { LUM_MAP_POINTS,
          LUM_BUILTIN_NAMED(lum_vec2, "lum_map_point", LUM_KIND_BUFFER, NULL, LUM_FIELD(lum_vec2, x),
                            LUM_FIELD(lum_vec2, y)),
          NULL },
        { LUM_MAP_OBJECT,
          LUM_BUILTIN(lum_map_object, LUM_KIND_COMPONENT, NULL, LUM_FIELD_AS(lum_map_object, shape, LUM_TYPE_UINT32),
                      LUM_FIELD(lum_map_object, id), LUM_FIELD(lum_map_object, center), LUM_FIELD(lum_map_object, size),
                      LUM_FIELD(lum_map_object, points), LUM_FIELD(lum_map_object, text),
                      LUM_FIELD(lum_map_object, tile), LUM_FIELD(lum_map_object, reserved),
                      LUM_ENUM_NAMES(shape, "rectangle|ellipse|capsule|point|polygon|polyline|tile|text")),
          NULL },
        { LUM_SCENE_SPAWNED,
          LUM_BUILTIN(lum_scene_spawned, LUM_KIND_EVENT, NULL, LUM_FIELD(lum_scene_spawned, scene),
                      LUM_FIELD(lum_scene_spawned, asset), LUM_FIELD(lum_scene_spawned, skipped_count),
                      LUM_FIELD(lum_scene_spawned, is_update), LUM_FIELD(lum_scene_spawned, unused),
                      LUM_FIELD(lum_scene_spawned, reserved)),
          NULL },
    };
    return lum_world_declare_each(world, builtins, LUM_COUNT_OF(builtins));
}

static lum_status create(void *state, lum_engine *engine)
{
    lum_levels *levels = state;
    *levels = (lum_levels){ engine, .assets = lum_subsystem_state(engine, &lum_assets_subsystem) };
    if (declare_types(engine->world) != LUM_OK ||
        lum_system_add(engine->world,
                       LUM_SYSTEM(.name = "lum_moved_nodes", .run = lum_moved_nodes_run, .data = levels->assets,
                                  .stage = LUM_STAGE_ANIMATION, .reads = { LUM_MODEL, LUM_ANIMATOR, LUM_FAMILY },
                                  .writes = { LUM_TRANSFORM }, .with = { LUM_SCENE_NODE },
                                  .optional = { LUM_BLENDS, LUM_LAYERS })) != LUM_OK)
        return lum_error_status();
    return lum_system_add(engine->world,
                          LUM_SYSTEM(.name = "lum_scene_nodes", .run = destroy_orphans, .stage = LUM_STAGE_LIFECYCLE,
                                     .reads = { LUM_SCENE_NODE }, .without = { LUM_PERSISTENT }));
}

static void destroy(void *state)
{
    lum_levels *levels = state;
    lum_id_map_free(&levels->reported, NULL);
    lum_vector_free(&levels->outdated);
}

const lum_subsystem lum_level_subsystem = {
    .name = "the spawning of scenes",
    .size = sizeof(lum_levels),
    .create = create,
    .destroy = destroy,
    .begin_tick = begin_tick,
    .commit_reload = commit_reload,
};
