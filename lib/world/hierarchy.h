/* Parents and children. The links are in each member's LUM_FAMILY, so they are saved like any other state. */
#pragma once

#include "world/world.h"

/* Removes a member and its descendants. */
void lum_family_erase(lum_store *store, lum_entity entity);

/* Makes a member a root. */
void lum_family_detach(lum_store *store, lum_entity entity);

/* Brings every LUM_GLOBAL_TRANSFORM up to date. */
lum_status lum_family_propagate(lum_world *world);

/* For a store that has come from outside: whether the links make a forest. */
bool lum_family_is_sound(const lum_store *store);
