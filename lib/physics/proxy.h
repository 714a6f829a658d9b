/* Proxies: what physics has last seen of each entity's components, and the trees and lists that find them.
 *
 * A step reads nothing else. It changes only `step_index` and `broken_in`, so a frame may cast while it runs. */
#pragma once

#include "base/id_map.h"
#include "base/list.h"
#include "collision/aabb_tree.h"
#include "physics/pair.h"
#include "physics/shapes.h"

#include <lumina/joint.h>

/* Each has its own tree, so that a search need not pass what it has no use for. */
typedef enum lum_proxy_set {
    LUM_SET_NONE, /* it has no collider, is refused, or waits for its model */
    LUM_SET_STATIC,
    LUM_SET_KINEMATIC, /* characters too */
    LUM_SET_TRIGGER,   /* unless it is dynamic, and then it is always awake */
    LUM_SET_ASLEEP,
    LUM_SET_AWAKE,
    LUM_SET_COUNT
} lum_proxy_set;

typedef enum lum_proxy_list {
    LUM_LIST_AWAKE,
    LUM_LIST_DIRTY,   /* not awake, but its pairs may be out of date; to check those that are not changes nothing */
    LUM_LIST_MOVING,  /* its kinematic velocity or its `has_jumped` may have to be written */
    LUM_LIST_SOURCED, /* its shape is made from a model or a buffer */
    LUM_LIST_TILED,   /* its shape is LUM_SHAPE_TILES, and so it is not on the last */
    LUM_LIST_TO_WAKE, /* these two are emptied as a sync ends */
    LUM_LIST_TO_BIND,
    LUM_LIST_COUNT
} lum_proxy_list;

typedef struct lum_pose {
    lum_vec3 position;
    lum_quat rotation; /* of length 1 */
} lum_pose;

typedef struct lum_placement {
    lum_aabb box;    /* with more than half the contact margin to spare */
    lum_mat34 frame; /* at the centre of mass */
} lum_placement;

/* Where a kinematic body's velocities were last worked out, and what they came to. */
typedef struct lum_anchor {
    lum_pose pose;
    lum_vec3 velocity, spin;
} lum_anchor;

/* It lasts for as long as its entity has a collider, is named by a joint, or owns a pair. */
typedef struct lum_proxy {
    lum_placement placement;
    lum_entity entity;
    lum_shared_shape *shape; /* NULL in LUM_SET_NONE */
    lum_proxy_set set;
    lum_tree_leaf leaf;
    lum_layer_filter filter;
    uint32_t step_index; /* see lum_step_body_of */
    bool is_trigger, has_collider, has_state, is_character, has_parent;

    lum_vector pairs; /* of lum_pair_entry */
    lum_list joints;  /* of lum_joint_end */

    lum_transform pose; /* in the world */
    lum_body state;     /* made up, for an entity that has none */
    lum_collider collider;

    lum_anchor anchor;
    uint64_t slept_in; /* the number of the sync that found it put to sleep */
    uint64_t flaw;     /* a hash of why it was last refused */
    uint32_t lists;    /* a bit for each that it is in */
    lum_link links[LUM_LIST_COUNT];
} lum_proxy;

typedef struct lum_joint_end {
    struct lum_joint_proxy *joint;
    lum_proxy *proxy; /* NULL for the world, or while the joint is refused */
    lum_link link;
} lum_joint_end;

typedef struct lum_joint_proxy {
    lum_entity entity;
    lum_joint value;
    lum_joint_end ends[2];
    uint64_t broken_in; /* the number of the step that has broken it */
    uint64_t flaw;
} lum_joint_proxy;

/* All zeroes is empty. */
typedef struct lum_proxy_store {
    lum_id_map by_id;
    lum_aabb_tree trees[LUM_SET_COUNT];
    lum_list lists[LUM_LIST_COUNT];
    uint64_t awake_version; /* grows as the list of those awake changes */
} lum_proxy_store;

/* The body may take `proxy` off the list, or free it. */
#define LUM_FOR_EACH_PROXY(proxy, proxies, list)                                                \
    for (lum_proxy * (proxy) = lum_proxy_at((proxies)->lists[list].first, list), *proxy##_next; \
         (proxy) && (proxy##_next = lum_proxy_at((proxy)->links[list].next, list), true); (proxy) = proxy##_next)

static inline lum_proxy *lum_proxy_at(lum_link *link, lum_proxy_list list)
{
    return link ? LUM_CONTAINER_OF(link - list, lum_proxy, links) : NULL;
}

static inline lum_joint_proxy *lum_joint_at(lum_link *link)
{
    return LUM_CONTAINER_OF(link, lum_joint_end, link)->joint;
}

static inline lum_proxy *lum_proxy_find(const lum_proxy_store *proxies, lum_entity entity)
{
    return lum_id_map_find(&proxies->by_id, entity.id);
}

/* These two accept NULL. */
static inline bool lum_proxy_collides(const lum_proxy *proxy)
{
    return proxy && proxy->set != LUM_SET_NONE;
}

static inline bool lum_proxy_is_dynamic(const lum_proxy *proxy)
{
    return proxy && proxy->set >= LUM_SET_ASLEEP;
}

static inline lum_pose lum_proxy_pose(const lum_proxy *proxy)
{
    return (lum_pose){ proxy->pose.position, lum_quat_normalize(proxy->pose.rotation) };
}

static inline const lum_geometry *lum_proxy_geometry(const lum_proxy *proxy)
{
    return &proxy->shape->geometry;
}

/* Whether both of its ends take part, and one can move. */
static inline bool lum_joint_has_bodies(const lum_joint_proxy *joint)
{
    const lum_proxy *body = joint->ends[0].proxy, *other = joint->ends[1].proxy;
    return lum_proxy_collides(body) && (!other || lum_proxy_collides(other)) &&
           (lum_proxy_is_dynamic(body) || lum_proxy_is_dynamic(other));
}

lum_placement lum_placement_of(const lum_geometry *geometry, lum_pose pose);

/* Finds it, or makes one in LUM_SET_NONE. Returns NULL after lum_fail. */
lum_proxy *lum_proxy_obtain(lum_proxy_store *proxies, lum_entity entity);
void lum_proxy_release_if_unused(lum_proxy_store *proxies, lum_proxy *proxy);

/* Each accepts NULL, and a proxy that already is on the list or off it. */
void lum_proxy_enlist(lum_proxy_store *proxies, lum_proxy *proxy, lum_proxy_list list);
void lum_proxy_delist(lum_proxy_store *proxies, lum_proxy *proxy, lum_proxy_list list);

/* Puts it in the set that its shape and its state call for, with its placement as it stands. It becomes dirty. */
lum_status lum_proxy_refile(lum_proxy_store *proxies, lum_proxy *proxy, lum_vec3a last_move);

/* Puts on a list the members of a set whose boxes overlap this one, and which pass the filter. */
void lum_proxy_store_enlist_within(lum_proxy_store *proxies, lum_proxy_set set, lum_aabb box, lum_layer_filter filter,
                                   lum_proxy_list list);

/* For a trigger that comes, goes or changes there. */
void lum_proxy_store_dirty_within(lum_proxy_store *proxies, lum_aabb box);

/* Makes the tree of those awake anew if most have left it, since each step copies it. */
lum_status lum_proxy_store_compact(lum_proxy_store *proxies);

/* The shapes are the caller's to free. */
void lum_proxy_store_free(lum_proxy_store *proxies);
