/* Remembers each ancestor's own transform and parent, since a changed chunk says only that one may have moved, and a
 * walk of its descendants may be long. */
#include "physics/ancestors.h"

#include "base/memory.h"
#include "spatial/world_pose.h"
#include "world/checkpoint.h"

#include <stdlib.h>

typedef struct ancestor {
    lum_entity parent;
    lum_transform local;
} ancestor;

typedef struct scan {
    lum_ancestors *ancestors;
    const lum_world *world;
    lum_change_visitor *visit;
    void *data;
} scan;

static const char what[] = "a collider's ancestors";

static const lum_family *family_of(const lum_world *world, lum_entity entity)
{
    return lum_world_value(world, entity, LUM_FAMILY.id);
}

static ancestor look_at(const lum_world *world, lum_entity entity)
{
    const lum_transform *local = lum_world_value(world, entity, LUM_TRANSFORM.id);
    return (ancestor){ family_of(world, entity)->parent, local ? *local : LUM_TRANSFORM_IDENTITY };
}

lum_status lum_ancestors_add(lum_ancestors *ancestors, const lum_world *world, lum_entity parent)
{
    static const lum_component watched[] = { LUM_FAMILY, LUM_TRANSFORM, { 0 } };
    ancestors->tracker.watched = watched;
    for (int depth = 0; parent.id && depth < LUM_POSE_ANCESTORS; depth++, parent = family_of(world, parent)->parent) {
        if (lum_id_map_find(&ancestors->by_id, parent.id))
            continue;
        ancestor *added = lum_allocate(1, sizeof *added, what);
        if (!added || !lum_id_map_add(&ancestors->by_id, parent.id, added, what)) {
            free(added);
            return lum_error_status();
        }
        *added = look_at(world, parent);
    }
    return LUM_OK;
}

static lum_status visit_descendants(const scan *self, lum_entity entity, int depth)
{
    for (lum_entity child = family_of(self->world, entity)->first_child; child.id && depth < LUM_POSE_ANCESTORS;
         child = family_of(self->world, child)->next_sibling)
        if (self->visit(self->data, child) != LUM_OK || visit_descendants(self, child, depth + 1) != LUM_OK)
            return lum_error_status();
    return LUM_OK;
}

static lum_status update(void *data, lum_entity entity)
{
    const scan *self = data;
    ancestor *known = lum_id_map_find(&self->ancestors->by_id, entity.id);
    if (!known)
        return LUM_OK;
    if (!family_of(self->world, entity)) {
        lum_id_map_remove(&self->ancestors->by_id, entity.id);
        free(known);
        return LUM_OK;
    }
    const ancestor now = look_at(self->world, entity);
    if (memcmp((const void *)known, (const void *)&now, offsetof(ancestor, local.reserved)) == 0)
        return LUM_OK;
    *known = now;
    return visit_descendants(self, entity, 0);
}

bool lum_ancestors_have_changes(const lum_ancestors *ancestors, const lum_world *world)
{
    return ancestors->by_id.count && lum_tracker_has_changes(&ancestors->tracker, world, ancestors->version);
}

lum_status lum_ancestors_scan(lum_ancestors *ancestors, lum_world *world, lum_change_visitor *visit, void *data)
{
    if (!ancestors->tracker.watched)
        return LUM_OK;
    const uint64_t since = ancestors->version;
    ancestors->version = lum_world_version_advance(world);
    return lum_tracker_scan(&ancestors->tracker, world, since, update, &(scan){ ancestors, world, visit, data });
}

void lum_ancestors_free(lum_ancestors *ancestors)
{
    lum_id_map_free(&ancestors->by_id, free);
    lum_tracker_free(&ancestors->tracker);
}
