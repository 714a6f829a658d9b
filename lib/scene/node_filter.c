/* Names nodes, and shows or hides them. */
#include "scene/node_filter.h"

#include "base/hash.h"
#include "base/sized_struct.h"
#include "scene/node_id.h"
#include "world/access_check.h"
#include "world/entity.h"
#include "world/raw_access.h"

typedef struct request {
    lum_node node;
    bool is_shown;
} request;

lum_node lum_node_named(const char *name)
{
    return name ? lum_node_from_hash(lum_hash_string(name)) : (lum_node){ 0 };
}

static uint32_t count_of(const lum_node_filter *filter)
{
    uint32_t count = 0;
    while (count < LUM_MAX_FILTERED_NODES && filter->nodes[count].id)
        count++;
    return count;
}

uint64_t lum_node_filter_hash(const lum_node_filter *filter)
{
    uint64_t sum = filter->shows_only ? UINT64_MAX / 3 : 0;
    for (uint32_t i = count_of(filter); i--;)
        sum += lum_hash_step(0, filter->nodes[i].id);
    return sum;
}

bool lum_node_filter_apply(const lum_node_filter *filter, const lum_model_data *model, bool *is_listed)
{
    const uint32_t count = count_of(filter);
    uint64_t unmatched = (UINT64_C(1) << count) - 1;
    for (uint32_t i = 0; i < model->node_count; i++) {
        const lum_node node = lum_node_named(model->nodes[i].name);
        is_listed[i] = model->nodes[i].parent != LUM_NO_INDEX && is_listed[model->nodes[i].parent];
        for (uint32_t k = 0; k < count; k++) {
            is_listed[i] |= filter->nodes[k].id == node.id;
            unmatched &= ~((uint64_t)(filter->nodes[k].id == node.id) << k);
        }
    }
    return !unmatched;
}

static lum_status show_now(lum_world *world, lum_entity entity, const lum_type *type, const void *payload)
{
    const request *wanted = payload;
    const lum_node_filter *old = lum_world_value(world, entity, type->id);
    lum_node_filter filter = { .shows_only = old && old->shows_only };
    const uint32_t old_count = old ? count_of(old) : 0;
    const bool lists = wanted->is_shown == filter.shows_only;
    uint32_t count = 0;
    for (uint32_t i = 0; i < old_count; i++)
        if (old->nodes[i].id != wanted->node.id)
            filter.nodes[count++] = old->nodes[i];
    if (lists == (count < old_count) && lum_world_is_alive(world, entity))
        return LUM_OK;
    if (lists && count == LUM_MAX_FILTERED_NODES)
        return lum_fail(LUM_ERROR_LIMIT,
                        "%s already %s %d nodes, which is the limit; list their parent, or change .shows_only",
                        lum_world_label(world, entity).text, filter.shows_only ? "shows" : "hides", (int)count);
    if (lists)
        filter.nodes[count] = wanted->node;
    return lum_entity_set_now(world, entity, type, &filter);
}

lum_status lum_model_show_node(lum_world *world, lum_entity entity, const char *name, bool is_shown)
{
    LUM_REQUIRE_ARGUMENT(name, LUM_ERROR_INVALID);
    lum_caller caller;
    const lum_type *type = lum_caller_enter(&caller, world, __func__)
                               ? lum_caller_type(&caller, LUM_NODE_FILTER, LUM_KIND_COMPONENT)
                               : NULL;
    const request wanted = { lum_node_named(name), is_shown };
    return type ? lum_caller_change(&caller, show_now, entity, type, &wanted, sizeof wanted) : lum_error_status();
}
