/* Scans the chunks that have changed for NaN. */
#include "timeline/nan_watch.h"

#include "timeline/field_path.h"
#include "world/checkpoint.h"
#include "world/nan.h"
#include "world/state_walk.h"

typedef struct scan {
    lum_nan_watch *watch;
    const lum_world *world;
    lum_text *path;
    bool is_first, has_found, has_failed;
} scan;

static void describe(const scan *self, const lum_value_run *run, size_t row, const lum_leaf *leaf, uint32_t element)
{
    lum_value_run_describe(run, row, self->world, self->path);
    lum_text_add_string(self->path, ".");
    lum_text_add_terminal(self->path, leaf->path, strlen(leaf->path));
    lum_field_describe_element(self->path, leaf, element);
}

/* Returns whether to go on. */
static bool note(scan *self, const lum_value_run *run, size_t row, const lum_leaf *leaf, uint32_t element)
{
    const uint64_t key = lum_hash_step(lum_value_run_key(run, row), leaf->path_hash + element);
    if (lum_id_map_find(&self->watch->known, key))
        return true;
    if (!self->has_found)
        describe(self, run, row, leaf, element);
    self->has_found = true;
    self->has_failed = self->is_first && !lum_id_map_add(&self->watch->known, key, self->watch, "--until nan");
    return self->is_first && !self->has_failed;
}

static bool scan_run(void *data, const lum_value_run *run)
{
    for (size_t i = 0; i < lum_type_leaf_count(run->type); i++) {
        const lum_leaf *leaf = lum_type_leaf(run->type, i);
        const size_t size = lum_scalar_size(leaf->scalar);
        if (leaf->scalar != LUM_TYPE_FLOAT && leaf->scalar != LUM_TYPE_DOUBLE)
            continue;
        for (size_t row = 0; row < run->count; row++) {
            const char *first = run->values + row * run->type->size + leaf->offset;
            for (uint32_t element = 0; element < leaf->count; element++)
                if (lum_scalar_is_nan(leaf->scalar, first + element * size) && !note(data, run, row, leaf, element))
                    return false;
        }
    }
    return true;
}

static scan scan_changes(lum_nan_watch *watch, lum_world *world, lum_text *path)
{
    scan self = { watch, world, path, .is_first = !watch->version };
    lum_world_walk(world, watch->version, scan_run, &self);
    watch->version = lum_world_version_advance(world);
    return self;
}

lum_status lum_nan_watch_begin(lum_nan_watch *watch, lum_world *world, lum_text *path)
{
    return scan_changes(watch, world, path).has_failed ? lum_error_status() : LUM_OK;
}

bool lum_nan_watch_find(lum_nan_watch *watch, lum_world *world, lum_text *path)
{
    return scan_changes(watch, world, path).has_found;
}

void lum_nan_watch_free(lum_nan_watch *watch)
{
    lum_id_map_free(&watch->known, NULL);
}
