/* Remembers each ancestor's own transform and parent, since a changed chunk says only that one may have moved, and a
 * walk of its descendants may be long. In a round each is posed once and walked once, so a chain costs its length. */
#include "physics/ancestors.h"

#include "base/memory.h"
#include "world/checkpoint.h"
#include "world/raw_access.h"

#include <stdlib.h>

typedef struct relation {
    lum_entity parent;
    lum_transform local;
} relation;

typedef struct ancestor {
    lum_entity entity;
    relation seen;                /* by the last scan */
    lum_transform pose;           /* in the world */
    uint64_t posed_in, walked_in; /* rounds */
    struct ancestor *next_to_pose, *next_to_walk;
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

static relation look_at(const lum_world *world, lum_entity entity)
{
    const lum_transform *local = lum_world_value(world, entity, LUM_TRANSFORM.id);
    return (relation){ family_of(world, entity)->parent, local ? *local : LUM_TRANSFORM_IDENTITY };
}

/* Returns NULL after lum_fail. */
static ancestor *obtain(lum_ancestors *ancestors, const lum_world *world, lum_entity entity)
{
    ancestor *found = lum_id_map_find(&ancestors->by_id, entity.id);
    if (found)
        return found;
    found = lum_allocate(1, sizeof *found, what);
    if (!found || !lum_id_map_add(&ancestors->by_id, entity.id, found, what)) {
        free(found);
        return NULL;
    }
    *found = (ancestor){ entity, .seen = look_at(world, entity) };
    return found;
}

/* Transforms are combined from the top down, as the world does it: with uneven scales the order matters. */
lum_status lum_ancestors_apply(lum_ancestors *ancestors, const lum_world *world, lum_entity parent, lum_transform *pose)
{
    static const lum_component watched[] = { LUM_FAMILY, LUM_TRANSFORM, { 0 } };
    ancestors->tracker.watched = watched;
    const lum_transform *above = NULL;
    ancestor *waiting = NULL;
    for (; parent.id; parent = family_of(world, parent)->parent) {
        ancestor *each = obtain(ancestors, world, parent);
        if (!each)
            return lum_error_status();
        if (each->posed_in == ancestors->round) {
            above = &each->pose;
            break;
        }
        each->next_to_pose = waiting;
        waiting = each;
    }
    for (; waiting; waiting = waiting->next_to_pose) {
        const lum_transform local = look_at(world, waiting->entity).local;
        waiting->pose = above ? lum_transform_combine(above, &local) : local;
        waiting->posed_in = ancestors->round;
        above = &waiting->pose;
    }
    if (above)
        *pose = lum_transform_combine(above, pose);
    return LUM_OK;
}

/* Accepts NULL, and one that has been pushed in this round. */
static void push(const scan *self, ancestor **stack, ancestor *pushed)
{
    if (!pushed || pushed->walked_in == self->ancestors->round)
        return;
    pushed->walked_in = self->ancestors->round;
    pushed->next_to_walk = *stack;
    *stack = pushed;
}

/* A child that is not known as an ancestor has no collider below it. */
static lum_status visit_descendants(const scan *self, ancestor *root)
{
    ancestor *stack = NULL;
    for (push(self, &stack, root); stack;) {
        lum_entity child = family_of(self->world, stack->entity)->first_child;
        for (stack = stack->next_to_walk; child.id; child = family_of(self->world, child)->next_sibling) {
            if (self->visit(self->data, child) != LUM_OK)
                return lum_error_status();
            push(self, &stack, lum_id_map_find(&self->ancestors->by_id, child.id));
        }
    }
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
    const relation now = look_at(self->world, entity);
    if (memcmp((const void *)&known->seen, (const void *)&now, offsetof(relation, local.reserved)) == 0)
        return LUM_OK;
    known->seen = now;
    return visit_descendants(self, known);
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
