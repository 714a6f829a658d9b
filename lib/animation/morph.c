/* Keeps the morph weights that a game has set, and finds their targets by name. */
#include "animation/morph.h"

#include "animation/animation.h"
#include "animation/names.h"
#include "animation/playhead.h"
#include "world/entity.h"
#include "world/raw_access.h"

#define NAME_SIZE sizeof((lum_morphs *)0)->names[0]

typedef struct request {
    char name[NAME_SIZE];
    float weight;
} request;

/* LUM_NO_INDEX unless the whole name is a number. */
static uint32_t index_in(const char *name)
{
    uint32_t index = 0, digits = 0;
    for (; digits < 9 && name[digits] >= '0' && name[digits] <= '9'; digits++)
        index = 10 * index + (uint32_t)(name[digits] - '0');
    return digits && !name[digits] ? index : LUM_NO_INDEX;
}

/* Among the node's own. */
static uint32_t find_target(const lum_model_data *model, const lum_node_data *node, const char *name)
{
    if (!node->weight_count || !node->mesh_count)
        return LUM_NO_INDEX;
    for (uint32_t i = 0; i < node->weight_count; i++)
        if (lum_names_match(model->meshes[node->first_mesh].targets[i].name, name, NAME_SIZE))
            return i;
    return index_in(name) < node->weight_count ? index_in(name) : LUM_NO_INDEX;
}

void lum_morphs_apply(const lum_morphs *morphs, const lum_model_data *model, float *weights)
{
    const uint32_t count = lum_morph_count(morphs);
    for (uint32_t n = 0; n < model->node_count; n++) {
        const lum_node_data *node = &model->nodes[n];
        for (uint32_t i = 0; node->weight_count && i < count; i++) {
            const uint32_t target = find_target(model, node, morphs->names[i]);
            if (target != LUM_NO_INDEX)
                weights[node->first_weight + target] = morphs->weights[i];
        }
    }
}

static lum_status check_weight(const char *name, float weight)
{
    if (fabsf(weight) <= 1000)
        return LUM_OK;
    return lum_fail(LUM_ERROR_INVALID,
                    "the weight of its morph target \"%.47s\" is %g; the limits are -1,000 and 1,000", name, weight);
}

static lum_status check_morph(const lum_model_data *model, const char *name, float weight)
{
    for (uint32_t i = 0; i < model->node_count; i++)
        if (find_target(model, &model->nodes[i], name) != LUM_NO_INDEX)
            return check_weight(name, weight);
    return lum_fail(LUM_ERROR_INVALID, "its model has no morph target \"%.47s\"", name);
}

lum_status lum_morphs_check(lum_batch *batch)
{
    const lum_morphs *morphs = lum_batch_read(batch, LUM_MORPHS);
    const lum_model *models = lum_batch_read(batch, LUM_MODEL);
    lum_status status = LUM_OK;
    for (size_t i = 0; i < batch->count; i++) {
        const lum_model_data *model = lum_model_for_tick(batch->data, &models[i]);
        for (uint32_t k = model ? lum_morph_count(&morphs[i]) : 0; k--;)
            if (check_morph(model, morphs[i].names[k], morphs[i].weights[k]) != LUM_OK)
                status = lum_animation_refuse(batch->world, batch->entities[i]);
    }
    return status;
}

/* Where that name is in the list, or else the list's end. */
static uint32_t place_of(const lum_morphs *morphs, const char *name)
{
    uint32_t place = 0;
    while (place < LUM_MAX_MORPHS && *morphs->names[place] && !lum_names_match(morphs->names[place], name, NAME_SIZE))
        place++;
    return place;
}

static lum_status set_now(lum_world *world, lum_entity entity, const lum_type *none, const void *payload)
{
    (void)none;
    const request *wanted = payload;
    lum_morphs *morphs = lum_animation_obtain(world, entity, LUM_MORPHS);
    if (!morphs)
        return lum_error_status();
    const uint32_t place = place_of(morphs, wanted->name);
    if (place == LUM_MAX_MORPHS)
        return lum_fail(LUM_ERROR_LIMIT, "%s has the weights of %d morph targets set, which is the limit; clear one",
                        lum_world_label(world, entity).text, LUM_MAX_MORPHS);
    memcpy(morphs->names[place], wanted->name, NAME_SIZE);
    morphs->weights[place] = wanted->weight;
    return LUM_OK;
}

static lum_status clear_now(lum_world *world, lum_entity entity, const lum_type *type, const void *payload)
{
    const request *wanted = payload;
    lum_morphs *morphs = lum_world_edit_value(world, entity, LUM_MORPHS.id);
    const uint32_t count = morphs ? lum_morph_count(morphs) : 0, place = morphs ? place_of(morphs, wanted->name) : 0;
    if (!*wanted->name || (count == 1 && place == 0))
        return lum_entity_remove_now(world, entity, type, NULL);
    if (place < count) {
        memmove(morphs->names[place], morphs->names[count - 1], NAME_SIZE);
        memset(morphs->names[count - 1], 0, NAME_SIZE);
        morphs->weights[place] = morphs->weights[count - 1];
        morphs->weights[count - 1] = 0;
    }
    return LUM_OK;
}

lum_status lum_morph_set_weight(lum_engine *engine, lum_entity entity, const char *name, float weight)
{
    lum_caller caller;
    request wanted = { .weight = weight };
    if (!lum_animation_enter(&caller, engine, __func__))
        return lum_error_status();
    if (lum_name_copy(wanted.name, NAME_SIZE, name, "a morph target") != LUM_OK || check_weight(name, weight) != LUM_OK)
        return lum_animation_refuse(caller.world, entity);
    return lum_caller_change(&caller, set_now, entity, NULL, &wanted, sizeof wanted);
}

lum_status lum_morph_clear_weight(lum_engine *engine, lum_entity entity, const char *name)
{
    lum_caller caller;
    request wanted = { 0 };
    if (!lum_animation_enter(&caller, engine, __func__))
        return lum_error_status();
    if (name && lum_name_copy(wanted.name, NAME_SIZE, name, "a morph target") != LUM_OK)
        return lum_animation_refuse(caller.world, entity);
    return lum_caller_change(&caller, clear_now, entity, lum_world_type(caller.world, LUM_MORPHS), &wanted,
                             sizeof wanted);
}
