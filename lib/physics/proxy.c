/* Makes and frees proxies, and keeps them in their trees and lists. */
#include "physics/proxy.h"

#include "base/memory.h"

#include <stdlib.h>

typedef struct enlisting {
    lum_proxy_store *proxies;
    lum_aabb box;
    lum_proxy_list list;
} enlisting;

lum_placement lum_placement_of(const lum_geometry *geometry, lum_pose pose)
{
    lum_placement placement = { .frame = lum_mat34_make(lum_vec3a_from(pose.position), pose.rotation) };
    placement.frame.origin = lum_mat34_point(&placement.frame, geometry->center);
    placement.box = lum_aabb_grow(lum_geometry_bounds(geometry, &placement.frame), 0.55f * LUM_CONTACT_MARGIN);
    return placement;
}

lum_proxy *lum_proxy_obtain(lum_proxy_store *proxies, lum_entity entity)
{
    lum_proxy *proxy = lum_proxy_find(proxies, entity);
    if (proxy)
        return proxy;
    proxy = lum_allocate(1, sizeof *proxy, "a body");
    if (!proxy || !lum_id_map_add(&proxies->by_id, entity.id, proxy, "a body")) {
        free(proxy);
        return NULL;
    }
    proxy->entity = entity;
    return proxy;
}

static void destroy(void *proxy)
{
    lum_vector_free(&((lum_proxy *)proxy)->pairs);
    free(proxy);
}

void lum_proxy_release_if_unused(lum_proxy_store *proxies, lum_proxy *proxy)
{
    if (proxy->has_collider || proxy->pairs.length || !lum_list_empty(&proxy->joints))
        return;
    for (lum_proxy_list list = 0; list < LUM_LIST_COUNT; list++)
        lum_proxy_delist(proxies, proxy, list);
    lum_id_map_remove(&proxies->by_id, proxy->entity.id);
    destroy(proxy);
}

void lum_proxy_enlist(lum_proxy_store *proxies, lum_proxy *proxy, lum_proxy_list list)
{
    if (!proxy || proxy->lists & 1u << list)
        return;
    proxy->lists |= 1u << list;
    lum_list_append(&proxies->lists[list], &proxy->links[list]);
    proxies->awake_version += list == LUM_LIST_AWAKE;
}

void lum_proxy_delist(lum_proxy_store *proxies, lum_proxy *proxy, lum_proxy_list list)
{
    if (!proxy || !(proxy->lists & 1u << list))
        return;
    proxy->lists &= ~(1u << list);
    lum_list_remove(&proxies->lists[list], &proxy->links[list]);
    proxies->awake_version += list == LUM_LIST_AWAKE;
}

static lum_proxy_set set_for(const lum_proxy *proxy)
{
    const lum_body *state = &proxy->state;
    if (!proxy->shape)
        return LUM_SET_NONE;
    if (state->kind == LUM_BODY_DYNAMIC)
        return state->is_asleep && !(state->flags & LUM_BODY_NEVER_SLEEPS) && !proxy->is_trigger ? LUM_SET_ASLEEP
                                                                                                 : LUM_SET_AWAKE;
    return proxy->is_trigger ? LUM_SET_TRIGGER : state->kind == LUM_BODY_STATIC ? LUM_SET_STATIC : LUM_SET_KINEMATIC;
}

lum_status lum_proxy_refile(lum_proxy_store *proxies, lum_proxy *proxy, lum_vec3a last_move)
{
    const lum_proxy_set set = set_for(proxy);
    const bool stands_still = set == LUM_SET_ASLEEP || (set == LUM_SET_STATIC && lum_dot(last_move, last_move) == 0);
    (set == LUM_SET_AWAKE ? lum_proxy_enlist : lum_proxy_delist)(proxies, proxy, LUM_LIST_AWAKE);
    if (proxy->pairs.length || set == LUM_SET_KINEMATIC || set == LUM_SET_ASLEEP)
        lum_proxy_enlist(proxies, proxy, LUM_LIST_DIRTY);
    if (proxy->leaf && set == proxy->set && !stands_still) {
        lum_tree_move(&proxies->trees[set], proxy->leaf, proxy->placement.box, last_move);
        lum_tree_set_filter(&proxies->trees[set], proxy->leaf, proxy->filter);
        return LUM_OK;
    }
    if (proxy->leaf)
        lum_tree_remove(&proxies->trees[proxy->set], proxy->leaf);
    proxy->set = set;
    proxy->leaf =
        set == LUM_SET_NONE ? 0 : lum_tree_insert(&proxies->trees[set], proxy->placement.box, proxy->filter, proxy);
    return proxy->leaf || set == LUM_SET_NONE ? LUM_OK : LUM_ERROR_NO_MEMORY;
}

static void enlist_if_within(void *data, void *item)
{
    const enlisting *self = data;
    lum_proxy *proxy = item;
    if (lum_aabb_overlaps(proxy->placement.box, self->box))
        lum_proxy_enlist(self->proxies, proxy, self->list);
}

void lum_proxy_store_enlist_within(lum_proxy_store *proxies, lum_proxy_set set, lum_aabb box, lum_layer_filter filter,
                                   lum_proxy_list list)
{
    lum_tree_query(&proxies->trees[set], box, filter, enlist_if_within, &(enlisting){ proxies, box, list });
}

void lum_proxy_store_dirty_within(lum_proxy_store *proxies, lum_aabb box)
{
    lum_proxy_store_enlist_within(proxies, LUM_SET_KINEMATIC, box, LUM_ALL_LAYERS, LUM_LIST_DIRTY);
    lum_proxy_store_enlist_within(proxies, LUM_SET_ASLEEP, box, LUM_ALL_LAYERS, LUM_LIST_DIRTY);
}

lum_status lum_proxy_store_compact(lum_proxy_store *proxies)
{
    lum_aabb_tree *tree = &proxies->trees[LUM_SET_AWAKE];
    if (!lum_tree_is_sparse(tree))
        return LUM_OK;
    lum_tree_free(tree);
    LUM_FOR_EACH_PROXY(proxy, proxies, LUM_LIST_AWAKE)
        if (!(proxy->leaf = lum_tree_insert(tree, proxy->placement.box, proxy->filter, proxy)))
            return LUM_ERROR_NO_MEMORY;
    return LUM_OK;
}

void lum_proxy_store_free(lum_proxy_store *proxies)
{
    lum_id_map_free(&proxies->by_id, destroy);
    for (lum_proxy_set set = 0; set < LUM_SET_COUNT; set++)
        lum_tree_free(&proxies->trees[set]);
}
