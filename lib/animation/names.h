/* Finding a model's clips and nodes by name. Names match in any case, and one that is exact wins. They are looked up at
 * each use, since the model may have been reloaded or replaced. Any thread. */
#pragma once

#include <lumina/media.h>
#include <lumina/status.h>

#include <strings.h>

enum {
    LUM_NAME_SIZE = 64 /* of a name in a component, which need not end in a zero */
};

static inline bool lum_names_match(const char *a, const char *b, size_t size)
{
    return (*a | ' ') == (*b | ' ') && strncasecmp(a, b, size) == 0;
}

/* Fills all `size` bytes. It and the last two fail with a message that goes on from an entity's name. */
lum_status lum_name_copy(char *to, size_t size, const char *name, const char *what);

/* These give LUM_NO_INDEX for what the model lacks. `index` is tried first, and is the answer if the name is empty. */
uint32_t lum_clip_find(const lum_model_data *model, const char *name, uint32_t index);
uint32_t lum_node_find(const lum_model_data *model, const char *name);

lum_status lum_clip_refuse(const lum_model_data *model, const char *name, uint32_t index);
lum_status lum_node_require(const lum_model_data *model, const char *name, uint32_t *node);
