/* A model divided into the parts that single entities draw, collide with and animate.
 *
 * A part is itself a model, which shares the meshes, materials and textures of the whole, so code that takes a model
 * takes a part too. Most are the meshes of one node, in that node's axes. A rig is the node above a skeleton, such as
 * Blender's armature, with the bones, all that hangs from them, and the meshes that they skin. */
#pragma once

#include "asset/version.h"
#include "base/id_map.h"
#include "scene/node_id.h"

#include <lumina/scene.h>

typedef struct lum_model_part {
    lum_model_data model;
    lum_node id;
    uint32_t moved_node; /* one without meshes, on which the clips move the part as a whole; or LUM_NO_INDEX */
    void *derived;       /* as the version's; the main thread's once that is live */
} lum_model_part;

typedef struct lum_part_node {
    lum_node id;          /* lum_node_named of its name, unless an earlier node has that too */
    lum_model_part *part; /* what that id stands for in a lum_model; or NULL */
    uint32_t rig;         /* the node whose part draws it: itself, unless it is skinned or posed */
    bool is_posed;        /* it is a bone, or hangs from one */
    bool is_rig;
} lum_part_node;

typedef struct lum_model_parts {
    const lum_asset_version *version;
    lum_part_node *nodes; /* for each of the model's */
    lum_id_map by_id;     /* of those; the first that has a part also comes under that part's id */
    lum_vector builders;  /* of pointers */
} lum_model_parts;

/* Divides a model, the first time. They last as long as the version. Any thread. Returns NULL after lum_fail. */
const lum_model_parts *lum_model_parts_of(lum_asset_version *version);

/* NULL if there is no such node, or it has nothing to draw or to play. */
static inline lum_model_part *lum_model_parts_find(const lum_model_parts *parts, lum_node node)
{
    const lum_part_node *found = lum_id_map_find(&parts->by_id, node.id);
    return found ? found->part : NULL;
}

/* What the .node of a lum_model selects from a model: with zero, the whole. NULL if nothing. Any thread. */
const lum_model_data *lum_model_select(lum_asset_version *version, lum_node node);
