/* Changes to entities, made at once, for the parts of the world that build on them. */
#pragma once

#include "world/world.h"

/* Each is a lum_apply. */
lum_status lum_entity_set_now(lum_world *world, lum_entity entity, const lum_type *type, const void *value);
lum_status lum_entity_remove_now(lum_world *world, lum_entity entity, const lum_type *type, const void *unused);
lum_status lum_entity_destroy_now(lum_world *world, lum_entity entity, const lum_type *none, const void *unused);

/* Fails with LUM_ERROR_NOT_FOUND: cannot `action` `thing`, because the entity is dead. */
lum_status lum_entity_refuse_dead(lum_entity entity, const char *action, const char *thing);
