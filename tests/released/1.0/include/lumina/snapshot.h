/* Copies of a world's state, in memory and on disk. See lum_snapshot_create(3) and lumina-save(5). */
#ifndef LUMINA_SNAPSHOT_H
#define LUMINA_SNAPSHOT_H

#include <lumina/world.h>

LUM_BEGIN_DECLS

/* It never changes, and is tied to no world or thread. */
typedef struct lum_snapshot lum_snapshot;

/* The world's thread, outside any system. Returns NULL on failure. */
LUM_API lum_snapshot *lum_snapshot_create(lum_world *world);

/* Accepts NULL. */
LUM_API void lum_snapshot_destroy(lum_snapshot *snapshot);

/* Replaces the world's state, matching types and fields by name. On failure the world is as it was. The world's thread,
 * outside any system. */
LUM_API lum_status lum_snapshot_restore(const lum_snapshot *snapshot, lum_world *world);

/* Saving is atomic and durable. Loading refuses a damaged file, and returns NULL on failure. Any thread. May park. */
LUM_API lum_status lum_snapshot_save(const lum_snapshot *snapshot, lum_scheduler *scheduler, const char *path);
LUM_API lum_snapshot *lum_snapshot_load(lum_scheduler *scheduler, const char *path);

LUM_END_DECLS

#endif
