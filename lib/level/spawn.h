/* One pass that brings a copy of a scene up to date with its model or its map. spawn.c changes the entities;
 * node_components.c says what each is to have, with map_components.c for a map; and node_references.c resolves the
 * names in properties, and logs those that are skipped. */
#pragma once

#include "asset/map_codec.h"
#include "level/level.h"
#include "level/map_contents.h"
#include "level/properties.h"
#include "level/records.h"
#include "scene/model_parts.h"

#include <lumina/body.h>

typedef struct lum_spawned_node {
    lum_entity entity;      /* none for most of a skeleton */
    uint32_t parent;        /* the node whose entity is above its own, or LUM_NO_INDEX for the root */
    lum_transform local;    /* at rest, relative to that */
    lum_transform pose;     /* the same, relative to the root */
    lum_record_span former; /* what the last export gave the entity */
    bool is_new;
} lum_spawned_node;

typedef struct lum_spawn {
    lum_property_source source;
    lum_levels *levels;
    lum_world *world;
    lum_entity root;
    lum_transform root_pose; /* in the world */
    lum_asset asset;
    const lum_model_data *model;
    const lum_model_parts *parts;
    const lum_map_file *map; /* NULL for a model */
    lum_spawned_node *nodes;
    lum_vector records; /* the new ones */

    /* Of the node that is being worked on. */
    uint32_t current;
    lum_draft draft;
    const char *file; /* where the paths in its properties start */
    lum_vector boxes; /* of lum_shape: the parts of its collider */

    /* node_references.c */
    lum_vector names;  /* of the nodes, sorted; made when first needed */
    lum_id_map by_key; /* of lum_spawned_node, for a map; likewise */
    lum_id_map unknown_names;
    uint32_t skipped_count, invalid_count;
    bool logs;
} lum_spawn;

/* spawn.c. `version` is the model or the map, or NULL to take every node away. The world's thread, while no system
 * runs. */
lum_status lum_scene_update(lum_levels *levels, lum_entity root, lum_asset_version *version, bool logs);

/* node_components.c. The first tells whether a node has an entity, and the second fills the draft. */
bool lum_spawn_wants_entity(const lum_spawn *spawn, uint32_t node);
lum_status lum_spawn_draft_node(lum_spawn *spawn, uint32_t node);

/* Whether the draft's entity moves itself in the world's axes, and so can have no parent. */
bool lum_draft_is_free(const lum_draft *draft);

/* map_components.c. It adds to the draft. */
lum_status lum_spawn_draft_map_node(lum_spawn *spawn, const lum_map_node *node);

/* map_colliders.c. It fills in what the properties have left zero. */
lum_status lum_spawn_fit_to_object(lum_spawn *spawn, const lum_map_outline *outline, lum_collider *collider);

/* node_references.c */
extern const lum_property_source lum_node_references, lum_map_references;
void lum_spawn_log_total(const lum_spawn *spawn);
