/* Parents and children. The links are in each member's LUM_FAMILY, so they are saved like any other state. */
#pragma once

#include "world/world.h"

/* Removes a member and its descendants. */
void lum_family_erase(lum_store *store, lum_entity entity);

/* Makes a member a root, where it stands in the world. */
void lum_family_make_root(lum_world *world, lum_entity entity);

/* The entity after this one in a walk from `root` that visits parents first, or the zero handle. */
lum_entity lum_family_next(const lum_world *world, lum_entity entity, lum_entity root);

/* Brings every LUM_GLOBAL_TRANSFORM up to date. */
lum_status lum_family_propagate(lum_world *world);

/* For a store that has come from outside: whether the links make a forest. */
bool lum_family_is_sound(const lum_store *store);
