/* Saved games, by slot. See lum_engine_save(3). */
#ifndef LUMINA_SAVE_H
#define LUMINA_SAVE_H

#include <lumina/clock.h>
#include <lumina/component.h>
#include <lumina/media.h>

LUM_BEGIN_DECLS

#define LUM_SAVE_EVENT LUM_HANDLE_(lum_component, 120) /* the event lum_save_event */

/* Saving to this slot adds an autosave, and loading it takes the newest that can be loaded. */
#define LUM_AUTOSAVE "autosave"

typedef enum lum_save_event_kind {
    LUM_SAVE_WRITTEN = 0,
    LUM_SAVE_LOADED = 1,
    LUM_SAVE_DELETED = 2,
} lum_save_event_kind;

/* How a request has ended. */
typedef struct lum_save_event {
    char slot[64];
    lum_save_event_kind kind;
    lum_status status; /* the log has the cause of a failure */
    uint32_t reserved[2];
} lum_save_event;

/* Each makes a request, which is taken up in order once the tick has ended. `slot` has 1 to 63 bytes, and is copied.
 * Any thread, job or system; none parks. */
LUM_API lum_status lum_engine_save(lum_engine *engine, const char *slot);
LUM_API lum_status lum_engine_load(lum_engine *engine, const char *slot);
LUM_API lum_status lum_engine_delete_save(lum_engine *engine, const char *slot);

/* These come in arrays, so their size is fixed for good. */
typedef struct lum_save_info {
    char slot[64];
    lum_time modified; /* since 1970, UTC */
    uint64_t length;   /* of the file */
    uint64_t reserved[6];
} lum_save_info;

/* Stores the `capacity` newest, newest first; `count` gets how many there are in all. Any thread, but not `start` or a
 * system of a tick, which must not depend on the disk. */
LUM_API lum_status lum_engine_list_saves(lum_engine *engine, lum_save_info *saves, size_t capacity, size_t *count);

/* Gives the saves from the end of this tick on a title of up to 255 bytes and a picture, which is scaled down to fit
 * 256 by 256 pixels. Both are copied, and either may be NULL. A save that is loaded brings its own. Any thread, job or
 * system; never parks. */
LUM_API lum_status lum_engine_set_save_preview(lum_engine *engine, const char *title, const lum_image_data *picture);

typedef struct lum_save_preview {
    size_t size;
    const char *title;             /* "" if it has none */
    const lum_image_data *picture; /* or NULL */
    uint64_t tick;
    double tick_rate;
} lum_save_preview;

/* Reads only the start of the slot's file, so its cost does not grow with the world. The caller frees the result.
 * Returns NULL on failure. From where lum_engine_list_saves may be called. May park. */
LUM_API const lum_save_preview *lum_engine_read_save_preview(lum_engine *engine, const char *slot);

/* Accepts NULL. Any thread. */
LUM_API void lum_save_preview_destroy(const lum_save_preview *preview);

LUM_END_DECLS

#endif
