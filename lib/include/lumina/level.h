/* Spawning a glTF scene or a Tiled map as a level. See lum_scene_spawn(3), lumina-levels(7) and lumina-tiled(7). */
#ifndef LUMINA_LEVEL_H
#define LUMINA_LEVEL_H

#include <lumina/scene.h>

LUM_BEGIN_DECLS

#define LUM_SCENE_NODE LUM_HANDLE_(lum_component, 55)    /* lum_scene_node; read only */
#define LUM_SCENE_SPAWNED LUM_HANDLE_(lum_component, 56) /* the event lum_scene_spawned */
#define LUM_MAP_OBJECT LUM_HANDLE_(lum_component, 92)    /* lum_map_object */
#define LUM_MAP_POINTS LUM_HANDLE_(lum_component, 93)    /* the type of buffers of lum_vec2 */

/* The root of one copy of a scene. */
typedef struct lum_scene {
    lum_asset asset;

    /* The library's: which export it was last spawned from, or 0, and what that gave each node. */
    uint64_t revision;
    lum_buffer records;

    lum_buffer tile_types;    /* of LUM_TILE_TYPES, which a map's layers share */
    uint64_t tile_types_hash; /* the library's: of what the export had */

    uint32_t skipped_count; /* of that export's properties */
    uint32_t reserved[5];
} lum_scene;

/* An entity that stands for a node. It is destroyed with the root, even if it is no descendant of that. */
typedef struct lum_scene_node {
    lum_entity scene;
    lum_node node;
    uint64_t reserved[2];
} lum_scene_node;

typedef enum lum_map_shape {
    LUM_MAP_RECTANGLE = 0,
    LUM_MAP_ELLIPSE = 1,
    LUM_MAP_CAPSULE = 2,
    LUM_MAP_POINT = 3,
    LUM_MAP_POLYGON = 4,
    LUM_MAP_POLYLINE = 5,
    LUM_MAP_TILE = 6,
    LUM_MAP_TEXT = 7,
} lum_map_shape;

/* An object of a Tiled map, in the axes of its entity. */
typedef struct lum_map_object {
    lum_map_shape shape;
    uint32_t id;           /* Tiled's */
    lum_vec2 center, size; /* of the box around it */
    lum_buffer points;     /* of LUM_MAP_POINTS, for a polygon or a polyline */
    lum_buffer text;       /* of LUM_BYTES, for a text: UTF-8 with its terminator */
    uint32_t tile;         /* a lum_tile, for a tile */
    uint32_t reserved[5];
} lum_map_object;

typedef struct lum_scene_spawned {
    lum_entity scene;
    lum_asset asset;
    uint32_t skipped_count; /* of properties that name no component or field, or whose values do not fit */
    bool is_update;         /* a new export has been applied to entities that were there */
    uint8_t unused[3];
    uint32_t reserved[2];
} lum_scene_spawned;

/* Makes a root at `transform`, which may be NULL, and beneath it an entity for each node. Those come with the root if
 * the asset is ready, and otherwise before the systems of the first tick that sees it ready. Returns the root, or the
 * zero handle on failure. It may be called wherever lum_entity_create may, and is deferred as that is. Never parks. */
LUM_API lum_entity lum_scene_spawn(lum_engine *engine, lum_asset asset, const lum_transform *transform);

/* The entity of the first node of that name in one copy of a scene, whether or not the entity has the name. Returns the
 * zero handle if there is none, or it is dead. Any system may ask. Never parks. */
LUM_API lum_entity lum_scene_find(lum_world *world, lum_entity scene, const char *name);

LUM_END_DECLS

#endif
