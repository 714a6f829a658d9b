/* Divides a model into parts, in a few passes over its nodes, skins and tracks.
 *
 * The joints of a skin, and the nodes between them and their lowest common ancestor, are bones. A rig is a node that
 * has bones for children and is not posed itself; bones without any parent make the first of them a rig. Nodes that
 * only draw the same meshes share one part, whose id comes from the meshes' name, so they are drawn in one batch. */
#include "scene/model_parts.h"

#include "asset/map_codec.h"
#include "base/hash.h"
#include "base/memory.h"
#include "scene/part_builder.h"

#include <stdlib.h>

static const char what[] = "the parts of a model";

typedef struct node_facts {
    lum_part_builder *builder; /* of its own part */
    uint32_t namesakes;        /* that have asked for an id which it holds */
    uint32_t marked_up_to;     /* 1 more than the highest ancestor such that all below are bones; or 0 */
    bool is_moved;             /* by a track */
} node_facts;

typedef struct division {
    const lum_model_data *model;
    lum_model_parts *parts;
    lum_part_node *nodes;
    node_facts *facts;
    uint32_t *slots;            /* each node's index in the part of its `rig` */
    uint32_t *skin_slots;       /* the same for each skin */
    lum_part_builder **by_mesh; /* the shared parts, by their first mesh */
} division;

/* Gives a node `wanted`, or if that is taken one that follows from it and from `context`. */
static bool claim(const division *work, uint32_t index, lum_node wanted, lum_node context, lum_node *id)
{
    lum_id_map *by_id = &work->parts->by_id;
    *id = lum_id_map_find(by_id, wanted.id) ? lum_node_from_hash(lum_hash_step(wanted.id, context.id)) : wanted;
    for (const lum_part_node *holder; (holder = lum_id_map_find(by_id, id->id));)
        *id = lum_node_from_hash(lum_hash_step(id->id, ++work->facts[holder - work->nodes].namesakes));
    return lum_id_map_add(by_id, id->id, &work->nodes[index], what);
}

/* A map has keys for its nodes, which tell namesakes apart better than their order does. */
static bool name_nodes(const division *work)
{
    const lum_asset_version *version = work->parts->version;
    for (uint32_t i = 0; i < work->model->node_count; i++) {
        const lum_node_data *node = &work->model->nodes[i];
        const lum_node parent = node->parent == LUM_NO_INDEX ? (lum_node){ 0 } : work->nodes[node->parent].id;
        const uint64_t key = version->kind == LUM_ASSET_KIND_MAP ? version->map->keys[i] : 0;
        const lum_node context = key ? lum_node_from_hash(lum_hash_step(0, key)) : parent;
        if (!claim(work, i, key && !*node->name ? context : lum_node_named(node->name), context, &work->nodes[i].id))
            return false;
    }
    return true;
}

/* Climbs from two nodes to their lowest common ancestor, which it returns, and makes bones of those that it leaves. A
 * node that has been left before leads straight to where that climb ended, so no path is walked twice. */
static uint32_t join_bones(const division *work, uint32_t a, uint32_t b)
{
    const uint32_t starts[] = { a, b };
    while (a != b) {
        uint32_t *lower = a + 1 > b + 1 ? &a : &b;
        const node_facts *left = &work->facts[*lower];
        work->nodes[*lower].is_posed = true;
        *lower = left->marked_up_to ? left->marked_up_to - 1 : work->model->nodes[*lower].parent;
    }
    for (size_t i = 0; i < LUM_COUNT_OF(starts); i++) {
        for (uint32_t at = starts[i], next; at != a; at = next) {
            node_facts *left = &work->facts[at];
            next = left->marked_up_to ? left->marked_up_to - 1 : work->model->nodes[at].parent;
            left->marked_up_to = a + 1;
        }
    }
    return a;
}

static void find_bones(const division *work)
{
    const lum_model_data *model = work->model;
    for (const lum_skin_data *skin = model->skins; skin && skin < model->skins + model->skin_count; skin++) {
        for (uint32_t i = 0, top = 0; i < skin->joint_count; i++) {
            work->nodes[skin->joints[i].node].is_posed = true;
            top = i ? join_bones(work, top, skin->joints[i].node) : skin->joints[i].node;
        }
    }
}

static uint32_t rig_of_skin(const division *work, uint32_t skin)
{
    const lum_skin_data *data = skin == LUM_NO_INDEX ? NULL : &work->model->skins[skin];
    return data && data->joint_count ? work->nodes[data->joints[0].node].rig : LUM_NO_INDEX;
}

static void find_rigs(const division *work)
{
    const lum_model_data *model = work->model;
    uint32_t rootless = LUM_NO_INDEX;
    for (uint32_t i = 0; i < model->node_count; i++) {
        lum_part_node *node = &work->nodes[i];
        const uint32_t parent = model->nodes[i].parent;
        node->is_posed |= parent != LUM_NO_INDEX && work->nodes[parent].is_posed;
        if (node->is_posed && parent == LUM_NO_INDEX)
            rootless = LUM_MIN(rootless, i);
        node->rig = !node->is_posed ? i : parent == LUM_NO_INDEX ? rootless : work->nodes[parent].rig;
        work->nodes[node->rig].is_rig |= node->is_posed;
    }
    for (uint32_t i = 0; i < model->node_count; i++) {
        const uint32_t rig = rig_of_skin(work, model->nodes[i].skin);
        if (rig != LUM_NO_INDEX && !work->nodes[i].is_posed && !work->nodes[i].is_rig)
            work->nodes[i].rig = rig;
    }
}

static void find_moved(const division *work)
{
    const lum_model_data *model = work->model;
    for (const lum_animation_data *clip = model->animations; clip && clip < model->animations + model->animation_count;
         clip++)
        for (uint32_t i = 0; i < clip->track_count; i++)
            work->facts[clip->tracks[i].node].is_moved = true;
}

/* Returns NULL after lum_fail. */
static lum_part_builder *add_builder(const division *work, uint32_t index)
{
    lum_part_builder *builder = lum_part_builder_create(work->model);
    if (builder && !lum_vector_append(&work->parts->builders, &builder, sizeof builder, what)) {
        lum_part_builder_destroy(builder);
        return NULL;
    }
    if (builder)
        builder->part.id = work->nodes[index].id;
    return builder;
}

/* A node's meshes in its own axes, and as they are bound if they have a skin. */
static lum_node_data alone(lum_node_data node)
{
    node.transform = LUM_TRANSFORM_IDENTITY;
    node.parent = node.skin = LUM_NO_INDEX;
    return node;
}

static lum_part_builder *share_part(const division *work, uint32_t index)
{
    const lum_node_data *node = &work->model->nodes[index];
    lum_part_builder *builder = work->by_mesh[node->first_mesh];
    if (builder && LUM_ITEMS(&builder->nodes, lum_node_data)->mesh_count == node->mesh_count)
        return builder;
    const lum_node wanted = lum_node_from_hash(~lum_hash_string(work->model->meshes[node->first_mesh].name));
    if (!(builder = add_builder(work, index)) || !lum_part_add_node(builder, work->model, alone(*node)) ||
        !claim(work, index, wanted, (lum_node){ 0 }, &builder->part.id))
        return NULL;
    return work->by_mesh[node->first_mesh] = builder;
}

static lum_part_builder *single_part(const division *work, uint32_t index, bool moves)
{
    const lum_node_data *node = &work->model->nodes[index];
    const lum_node_data moved = { "", node->transform, .parent = LUM_NO_INDEX, .skin = LUM_NO_INDEX };
    lum_part_builder *builder = add_builder(work, index);
    if (!builder || !lum_part_add_node(builder, work->model, alone(*node)) ||
        (moves && !lum_part_add_node(builder, work->model, moved)))
        return NULL;
    builder->part.moved_node = moves ? 1 : LUM_NO_INDEX;
    return builder;
}

static bool open_parts(const division *work)
{
    for (uint32_t i = 0; i < work->model->node_count; i++) {
        const lum_node_data *node = &work->model->nodes[i];
        const bool moves = work->facts[i].is_moved && work->nodes[i].rig == i;
        lum_part_builder **builder = &work->facts[i].builder;
        if (work->nodes[i].is_rig)
            *builder = add_builder(work, i);
        else if (moves || node->weight_count)
            *builder = single_part(work, i, moves);
        else if (node->mesh_count)
            *builder = share_part(work, i);
        else
            continue;
        if (!*builder)
            return false;
        work->nodes[i].part = &(*builder)->part;
    }
    return true;
}

static bool add_to_rig(const division *work, uint32_t index)
{
    lum_node_data node = work->model->nodes[index];
    const uint32_t rig = work->nodes[index].rig;
    const bool has_parent = index != rig && node.parent != LUM_NO_INDEX && work->nodes[node.parent].rig == rig;
    node.parent = has_parent ? work->slots[node.parent] : LUM_NO_INDEX;
    node.skin = rig_of_skin(work, node.skin) == rig ? work->skin_slots[node.skin] : LUM_NO_INDEX;
    if (index == rig && !work->nodes[index].is_posed)
        node.transform = LUM_TRANSFORM_IDENTITY;
    work->slots[index] = work->facts[rig].builder->part.model.node_count;
    return lum_part_add_node(work->facts[rig].builder, work->model, node);
}

/* A skin's index is given out before its joints can be, since nodes and skins refer to each other. */
static bool fill_rigs(const division *work)
{
    const lum_model_data *model = work->model;
    for (uint32_t i = 0; i < model->skin_count; i++)
        if (model->skins[i].joint_count)
            work->skin_slots[i] = work->facts[rig_of_skin(work, i)].builder->part.model.skin_count++;
    for (uint32_t i = 0; i < model->node_count; i++)
        if (work->nodes[work->nodes[i].rig].is_rig && !add_to_rig(work, i))
            return false;
    for (uint32_t i = 0; i < model->skin_count; i++)
        if (model->skins[i].joint_count &&
            !lum_part_add_skin(work->facts[rig_of_skin(work, i)].builder, &model->skins[i], work->slots))
            return false;
    return true;
}

/* The entity of a rig is the game's to move, so tracks on the rig's own node are left out. */
static bool share_out_tracks(const division *work, const lum_animation_data *clip)
{
    for (uint32_t i = 0; i < clip->track_count; i++) {
        lum_track_data track = clip->tracks[i];
        const lum_part_node *node = &work->nodes[track.node];
        lum_part_builder *builder = work->facts[node->rig].builder;
        if (node->is_rig && !node->is_posed)
            continue;
        track.node = work->nodes[node->rig].is_rig ? work->slots[track.node] : builder->part.moved_node;
        if (!lum_part_add_track(builder, clip, track))
            return false;
    }
    for (uint32_t i = 0; i < clip->weight_track_count; i++) {
        lum_weight_track_data track = clip->weight_tracks[i];
        lum_part_builder *builder = work->facts[work->nodes[track.node].rig].builder;
        track.node = work->slots[track.node];
        if (!lum_part_add_weight_track(builder, clip, track))
            return false;
    }
    return true;
}

static bool divide(const division *work)
{
    find_bones(work);
    find_rigs(work);
    find_moved(work);
    if (!name_nodes(work) || !open_parts(work) || !fill_rigs(work))
        return false;
    for (uint32_t i = 0; i < work->model->animation_count; i++)
        if (!share_out_tracks(work, &work->model->animations[i]))
            return false;
    for (size_t i = 0; i < LUM_ITEM_COUNT(&work->parts->builders, lum_part_builder *); i++)
        if (!lum_part_finish(LUM_ITEMS(&work->parts->builders, lum_part_builder *)[i]))
            return false;
    return true;
}

static void destroy(lum_model_parts *parts)
{
    for (size_t i = 0; i < LUM_ITEM_COUNT(&parts->builders, lum_part_builder *); i++) {
        lum_part_builder *builder = LUM_ITEMS(&parts->builders, lum_part_builder *)[i];
        if (builder->part.derived)
            parts->version->destroy_derived(builder->part.derived);
        lum_part_builder_destroy(builder);
    }
    lum_vector_free(&parts->builders);
    lum_id_map_free(&parts->by_id, NULL);
    free(parts->nodes);
    free(parts);
}

/* Returns NULL after lum_fail. */
static lum_model_parts *create(const lum_asset_version *version)
{
    const lum_model_data *model = version->model;
    division work = { model, .parts = lum_allocate(1, sizeof *work.parts, what) };
    if (!work.parts)
        return NULL;
    work.parts->version = version;
    const bool is_made = (work.nodes = work.parts->nodes = lum_allocate(model->node_count, sizeof *work.nodes, what)) &&
                         (work.facts = lum_allocate(model->node_count, sizeof *work.facts, what)) &&
                         (work.slots = lum_allocate(model->node_count, sizeof *work.slots, what)) &&
                         (work.skin_slots = lum_allocate(model->skin_count, sizeof *work.skin_slots, what)) &&
                         (work.by_mesh = lum_allocate(model->mesh_count, sizeof(lum_part_builder *), what)) &&
                         divide(&work);
    free(work.facts);
    free(work.slots);
    free(work.skin_slots);
    free((void *)work.by_mesh);
    if (is_made)
        return work.parts;
    destroy(work.parts);
    return NULL;
}

/* Of two threads that divide one model at once, the second throws its work away. */
const lum_model_parts *lum_model_parts_of(lum_asset_version *version)
{
    lum_model_parts *known = atomic_load(&version->parts), *made = known ? NULL : create(version);
    if (!made)
        return known;
    if (!atomic_compare_exchange_strong(&version->parts, &known, made)) {
        destroy(made);
        return known;
    }
    version->destroy_parts = destroy;
    return made;
}

const lum_model_data *lum_model_select(lum_asset_version *version, lum_node node)
{
    if (!node.id)
        return version->model;
    const lum_model_parts *parts = lum_model_parts_of(version);
    const lum_model_part *part = parts ? lum_model_parts_find(parts, node) : NULL;
    return part ? &part->model : NULL;
}
