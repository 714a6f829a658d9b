/* Bare Detour, on a mesh that Lumina has built. */
#pragma once

#include <lumina/math.h>

LUM_BEGIN_DECLS

/* `mesh` is a dtNavMesh, and is the same in every call. Returns the sum of the paths' lengths, or a negative number if
 * one is not found whole. */
double detour_find_paths(const void *mesh, const lum_vec3 (*ends)[2], size_t count);

LUM_END_DECLS
