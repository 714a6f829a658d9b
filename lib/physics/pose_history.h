/* Lag compensation: the recent poses of the colliders that have LUM_LAG_COMPENSATED, which are that component's value.
 */
#pragma once

#include "physics/query.h"
#include "world/world.h"

#include <lumina/cast.h>

lum_status lum_pose_histories_declare(lum_world *world);

/* As a tick ends, once the proxies are up to date. */
void lum_pose_histories_record(lum_world *world, const lum_proxy_store *proxies);

/* Visits each of those colliders that passes a query's filter, was there its `rewind` ago, and may then have been
 * within the bounds of a cast, with the placement that it had. Any system. */
typedef void lum_placed_visitor(void *data, const lum_proxy *proxy, const lum_placement *placement);
void lum_pose_histories_visit(const lum_collider_query *query, const lum_aabb_cast *bounds, lum_placed_visitor *visit,
                              void *data);
