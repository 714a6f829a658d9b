/* The index from names to entities. */
#pragma once

#include "world/store.h"

/* Builds it from the entities' LUM_NAME. Refuses a name that is not a string, or that two entities have. */
lum_status lum_names_rebuild(lum_store *store);
